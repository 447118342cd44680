import pytest

from itemlint.tasks.answering.orders import default_order, other_orders, stores_key_in_one_place
from tests.support import build


def orders(choices, question=None, count=6):
    item = build.item(question=question, choices=choices)
    return other_orders(item, default_order(item, hide_storage=False), count, seed=0)


def test_each_choice_visits_every_place():
    shown = [(0, 1, 2, 3), *orders(["oak", "elm", "ash", "yew"], count=3)]
    assert all(sorted(line) == [0, 1, 2, 3] for line in [*shown, *zip(*shown, strict=True)])


@pytest.mark.parametrize(
    ("choices", "question", "held"),
    [
        (["oak", "elm", "ash", "All of the above"], None, {3}),
        (["oak", "elm", "ash", "Two of the above, at least"], None, {3}),
        (["oak", "elm", "ash", "yew", "Both A and C"], None, {0, 2, 4}),
        (["oak", "elm", "ash", "yew", "both a and c"], None, {0, 2, 4}),
        (["oak", "elm", "ash", "yew", "(a) and (d) are trees, but only just"], None, {0, 3, 4}),
        (["oak", "elm", "ash", "yew", "The same as option B"], None, {1, 4}),
        (["oak", "elm", "ash", "yew", "b. and d. together"], None, {1, 3, 4}),
        (["oak", "elm", "ash", "Every tree listed above"], None, {3}),
        (["oak", "elm", "ash"], "Which is taller than option A?", {0}),
        (["A tall oak", "Vitamin C", "A B-tree", "X and Y"], None, set()),
    ],
)
def test_choices_that_depend_on_their_place_stay_in_it(choices, question, held):
    shown = orders(choices, question)
    assert shown
    assert {place for place in range(len(choices)) if all(order[place] == place for order in shown)} == held


def test_hiding_the_stored_order_keeps_meanings_too():
    item = build.item(choices=["Every tree listed above", "oak", "Same as option B", "elm", "ash"])
    order = default_order(item, hide_storage=True)
    assert (order[1:3], order[-1], sorted(order)) == ((1, 2), 0, [0, 1, 2, 3, 4])


def test_no_choice_passes_none_of_the_above():
    assert orders(["oak", "elm", "None of the above", "ash", "yew"], count=1) == [(1, 0, 2, 4, 3)]


@pytest.mark.parametrize("choices", [[], ["oak", "elm", "Both A and B", "Neither A nor B"], list("ABCD")])
def test_an_item_that_cannot_be_reordered_has_no_other_order(choices):
    assert orders(choices) == []


@pytest.mark.parametrize(
    ("keys", "expected"), [([0] * 9 + [1], True), ([3] * 6, True), ([0, 3] * 5, False), ([0] * 2, False)]
)
def test_keys_kept_in_one_place_are_noticed(keys, expected):
    assert stores_key_in_one_place([build.item(n, key=key) for n, key in enumerate(keys)]) is expected
