import pytest

from itemlint.tasks.text.meta_options import meta_kind
from itemlint.tasks.text.normalize import normalize, tidy, words


def test_look_alikes_and_spacing_are_evened_out():
    assert tidy(" It’s\u00a0 −３\u200b\n") == "It's -3"
    assert normalize("Straße") == "strasse"
    assert words("A_b, c-3!") == ["a", "b", "c", "3"]


@pytest.mark.parametrize(
    ("choice", "kind"),
    [
        ("All of the above.", "all"),
        (" all of these options are correct", "all"),
        ("None of the other choices", "none"),
        ("Neither of these", "none"),
        ("Both (a) and (c)", "combination"),
        ("A, B, and D only", "combination"),
        ("All mammals", None),
        ("None", None),
        ("Vitamins A and D", None),
    ],
)
def test_meta_options(choice, kind):
    assert meta_kind(choice) == kind
