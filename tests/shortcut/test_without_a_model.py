import json
import random
from dataclasses import replace

import polars as pl
import pytest

from itemlint.config.root import Config
from itemlint.tasks.checks.shortcut import choice_cue, choices_only_classifier
from itemlint.tasks.warehouse.workspace import Workspace
from tests.support.build import benchmark, check_result, item

WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in ("ld", "mp", "nt", "rk")]


def fair(count, seed=0):
    chance = random.Random(seed)
    return [
        item(n, choices=[" ".join(chance.sample(WORDS, 2)) for _ in range(4)], key=chance.randrange(4))
        for n in range(count)
    ]


def marked(it, mark, at=None):
    at = it.key if at is None else at
    return replace(it, choices=tuple(mark(text) if n == at else text for n, text in enumerate(it.choices)))


def flagged(result):
    return {int(name) for name in result.findings.filter(status="flagged")["item_id"]}


def guessability(result):
    space = Workspace("bench", Config())
    space.add(result.tables)
    space.build_marts()
    return space.table("guessability").row(0, named=True)


@pytest.mark.parametrize(
    ("cue", "mark"),
    [
        ("leading_space", " {}".format),
        ("trailing_space", "{} ".format),
        ("odd_spacing", lambda text: text.replace(" ", "\u00a0")),
        ("only_capital", str.capitalize),
        ("only_stop", "{}.".format),
        ("much_longer", "{} under most conditions".format),
        ("shortest", lambda text: text[:3]),
        ("all_of_the_above", lambda _: "all of the above"),
    ],
)
def test_a_planted_cue_flags_its_items_alone(cue, mark):
    items = [marked(it, mark) if n < 20 else it for n, it in enumerate(fair(100))]
    result = check_result(choice_cue.CHECK, benchmark(items))
    assert flagged(result) == set(range(20))
    test = result.tables["cue_tests"].filter(cue=cue).row(0, named=True)
    assert (test["n_items"], test["n_right"], test["chance"], test["gives_away"]) == (20, 20, 0.25, True)
    assert test["p_value"] == pytest.approx(0.25**20, abs=0)
    assert test["p_adjusted"] > test["p_value"]


def test_a_mark_that_falls_on_any_choice_is_no_cue():
    result = check_result(choice_cue.CHECK, benchmark([marked(it, " {}".format, at=0) for it in fair(300)]))
    assert not result.tables["cue_tests"]["significant"].any()
    assert not flagged(result) and not result.warnings


def test_a_significant_but_weak_cue_flags_nothing():
    items = [marked(it, " {}".format, at=None if n % 6 == 0 else 0) for n, it in enumerate(fair(1200))]
    result = check_result(choice_cue.CHECK, benchmark(items))
    assert result.tables["cue_tests"].filter(cue="leading_space").select("significant", "gives_away").row(0) == (
        True,
        False,
    )
    assert not flagged(result)


def test_a_cue_of_one_category_flags_only_there():
    items = [
        replace(marked(it, " {}".format, at=None if n < 30 else 0), category="leaky" if n < 30 else "fine")
        for n, it in enumerate(fair(400))
    ]
    result = check_result(choice_cue.CHECK, benchmark(items))
    assert flagged(result) == set(range(30))
    assert json.loads(result.findings["details"][0]) == {"cue": "leading_space"}


def test_storage_order_is_told_once_and_flags_nothing():
    bench = benchmark([replace(it, keys=(0,)) for it in fair(200)])
    cues, classifier = (check_result(module.CHECK, bench) for module in (choice_cue, choices_only_classifier))
    assert [warning[:40] for warning in cues.warnings] == ["The key is choice A in 200 of the 200 it"]
    assert not flagged(cues) | flagged(classifier)
    assert not guessability(classifier)["guessable"]


def test_choices_that_the_classifier_cannot_tell_apart_score_chance():
    items = [item(n, choices=[f"w{n:03}{end}" for end in "abcd"]) for n in range(80)]
    assert guessability(check_result(choices_only_classifier.CHECK, benchmark(items)))["accuracy"] == 0.25


def test_copies_of_an_item_prove_nothing():
    originals = [marked(it, " {}".format) if n < 2 else it for n, it in enumerate(fair(60))]
    bench = benchmark([replace(it, item_id=str(n)) for n, it in enumerate(originals * 10)])
    assert not flagged(check_result(choice_cue.CHECK, bench))
    row = guessability(check_result(choices_only_classifier.CHECK, bench))
    assert (row["n_items"], row["guessable"]) == (60, False)
    assert row["accuracy"] < 0.5


def test_the_classifier_learns_a_word_that_gives_keys_away():
    items = [marked(it, lambda text: "true" + text[4:]) if n < 120 else it for n, it in enumerate(fair(400))]
    result = check_result(choices_only_classifier.CHECK, benchmark(items))
    assert len(flagged(result) & set(range(120))) > 110
    assert len(flagged(result) - set(range(120))) < 10
    row = guessability(result)
    assert row["guessable"] and row["chance"] == 0.25 < row["ci_low"] < row["accuracy"]
    assert result.findings.equals(check_result(choices_only_classifier.CHECK, benchmark(items)).findings)


@pytest.mark.parametrize("module", [choice_cue, choices_only_classifier])
def test_what_cannot_be_tested_is_unchecked(module):
    for items in (fair(5), [replace(it, keys=()) for it in fair(60)]):
        assert set(check_result(module.CHECK, benchmark(items)).findings["status"]) == {"unchecked"}
    mixed = check_result(module.CHECK, benchmark([*fair(60), item("open", choices=(), key=None, reference="x")]))
    assert mixed.findings.filter(pl.col("status") != "clear").select("item_id", "status").rows() == [
        ("open", "unchecked")
    ]


@pytest.mark.parametrize("module", [choice_cue, choices_only_classifier])
@pytest.mark.parametrize("choices", [("", ""), ("yes", "no"), ("٣", "1e999", "9" * 400)])
def test_odd_choices_are_no_error(module, choices):
    items = [item(n, choices=choices, key=n % len(choices)) for n in range(60)]
    assert set(check_result(module.CHECK, benchmark(items)).findings["status"]) == {"clear"}
