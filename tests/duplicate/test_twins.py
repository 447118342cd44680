import json
from dataclasses import replace

import pytest

from itemlint.config.root import Config
from itemlint.item import Item
from itemlint.tasks.checks.duplicate import benchmark_overlap, candidates, search, train_overlap, within
from itemlint.tasks.checks.duplicate.versions import pair_versions
from tests.support.build import benchmark, check_result, item

STEM = "Which gas do green plants take from the air in daylight to build their sugars?"
GASES = ("carbon dioxide", "argon", "methane", "helium")
FIRST = item("first", STEM, GASES)
PASSAGE = "The harbour froze in January, and the ferry stayed at its mooring until the thaw came. " * 6
YES_NO = ("yes", "no")


def twin(first, later, near=True):
    return search.twins_within([first, later], near).get(later.item_id)


def flagged(result):
    return {row["item_id"]: row for row in result.findings.filter(status="flagged").to_dicts()}


@pytest.mark.parametrize(
    ("question", "choices", "key", "kind"),
    [
        (STEM, GASES, 0, "exact"),
        (STEM, GASES[::-1], 3, "reordered"),
        (f"  {STEM.upper().rstrip('?')} ", [f" {gas.title()}." for gas in GASES], 0, "reformatted"),
        ("12. " + STEM.replace("green plants", "greenplants"), GASES, 0, "reformatted"),
        (STEM.replace("Which gas", "Which of the following gases"), GASES, 0, "reworded"),
        (STEM.replace("daylight", "dayligth"), GASES[::-1], 3, "reworded"),
        (STEM.replace("build", "make"), GASES, 0, "reworded"),
        (STEM, ("neon", "carbon dioxide", "ozone"), 1, "other_distractors"),
        (STEM, ("carbon dioxyde", *GASES[1:]), 0, "other_distractors"),
    ],
)
def test_twins(question, choices, key, kind):
    assert twin(FIRST, item("later", question, choices, key)) == (FIRST, kind, True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "A cart of 12 kg rolls at 3 m/s. What is its momentum?",
            "A cart of 13 kg rolls at 3 m/s. What is its momentum?",
        ),
        ("Work out the value of 1.5 times the base price", "Work out the value of 15 times the base price"),
        ("Work out the value of the expression (8 + 2) * 3", "Work out the value of the expression 8 + 2 * 3"),
        ("Work out the value of the expression x - y here", "Work out the value of the expression x + y here"),
        ("For the curve drawn by the student, find f(2)", "For the curve drawn by the student, find f'(2)"),
        (STEM, STEM.replace("take", "NOT take")),
        ("What colour is grass?", "What colour is a lime?"),
        (STEM, STEM.replace("do green", "don't green")),
        (STEM, STEM.rstrip("?") + " least"),
        (PASSAGE + "Who owned the ferry in those years?", PASSAGE + "Why did trade with northern towns stop?"),
    ],
)
def test_templated_items_are_no_twins_even_with_the_same_choices_and_key(one, other):
    assert twin(item("a", one, GASES), item("b", other, GASES)) is None


def test_a_shared_stem_alone_is_no_duplicate():
    one = item("a", "Which is true?", ("Bats lay eggs", "Owls swim", "All of the above"), 2)
    assert twin(one, item("b", "Which is true?", ("Iron floats", "Tin burns", "All of the above"), 2)) is None
    assert twin(FIRST, item("b", STEM, ("neon", "ozone"))) is None


def test_a_changed_word_with_another_key_is_another_item():
    assert twin(FIRST, item("b", STEM.replace("take from", "give to"), GASES, 1)) is None
    cross = "What share of the offspring of {} parents shows the trait?"
    assert twin(item("a", cross.format("Aa x Aa")), item("b", cross.format("aa x aa"), key=1)) is None


def test_choices_that_many_items_share_are_no_sign_of_twins():
    animals = ("salmon", "herring", "trout", "pike", "perch")
    items = [item(name, f"Does a fully grown {name} breathe with gills under water?", YES_NO) for name in animals]
    assert not search.twins_within(items, near=True)


def test_the_passage_is_part_of_the_item():
    assert twin(replace(FIRST, passage=PASSAGE), replace(FIRST, item_id="b", passage="Leaves are green.")) is None


def test_open_ended_items():
    ask = "Who is the author of the well known English novel {}?"
    first = Item("a", ask.format("Emma"), reference="Jane Austen")
    assert twin(first, replace(first, item_id="b")) == (first, "exact", True)
    assert twin(first, replace(first, item_id="b", reference="Anne Brontë")) == (first, "exact", False)
    assert twin(first, replace(first, item_id="b", question=ask.format("Persuasion"))) is None


def test_text_without_spaces():
    first = item("a", "绿色植物在白天从空气中吸收哪一种气体来制造糖分？", ("二氧化碳", "氩气", "甲烷"))
    assert (
        twin(first, replace(first, item_id="b", question=first.question.replace("哪一种", "哪种"))).kind
        == "reworded"
    )
    assert twin(first, replace(first, item_id="b", question=first.question.replace("吸收", "不吸收"))) is None


def test_near_matching_can_be_turned_off():
    assert twin(FIRST, item("b", STEM.replace("build", "make"), GASES), near=False) is None
    assert twin(FIRST, item("b", STEM, GASES[::-1], 3), near=False).kind == "reordered"


def test_the_first_of_a_group_is_listed_and_not_flagged():
    reordered = item("b", STEM, GASES[::-1], 3)
    result = check_result(within.CHECK, benchmark([FIRST, item("x"), reordered, replace(reordered, item_id="c")]))
    assert {name: row["check_id"] for name, row in flagged(result).items()} == {
        "b": "near_duplicate",
        "c": "exact_duplicate",
    }
    assert sorted(result.tables["duplicate_groups"].rows()) == [("b", "first"), ("c", "first"), ("first", "first")]


def test_empty_text_is_no_error():
    items = [item("a", "", ("", "?")), item("b", "", ("", "?")), item("c", "?", (), None)]
    assert list(flagged(check_result(within.CHECK, benchmark(items)))) == ["b"]


def test_a_large_template_makes_few_comparisons():
    letters = str.maketrans("0123456789", "bcdfghjklm")
    items = [
        item(n, f"Is the word {str(n).translate(letters)} in the club's dictionary?", YES_NO) for n in range(3000)
    ]
    found = search.pool(tuple(items))
    assert len(candidates.candidate_pairs(found.texts, found.sketches)) < 20 * len(items)


def test_train_overlap():
    bench = benchmark([FIRST, item("x")], train_items=[item("t", STEM.replace("build", "make"), GASES)])
    assert "item t of the train split" in flagged(check_result(train_overlap.CHECK, bench))["first"]["evidence"]
    assert set(check_result(train_overlap.CHECK, benchmark([FIRST])).findings["status"]) == {"unchecked"}


def test_overlap_with_another_benchmark_is_told_and_is_no_flaw():
    old, new = benchmark([FIRST], "old"), benchmark([item("x"), item("y", STEM, GASES, 1)], "new")
    config = Config(benchmarks=[old.config, new.config])
    assert not flagged(check_result(benchmark_overlap.CHECK, old, config, others=[new]))

    result = check_result(benchmark_overlap.CHECK, new, config, others=[old])
    assert json.loads(flagged(result)["y"]["details"]) == {
        "twins": [{"benchmark": "old", "twin": "first", "kind": "exact", "same_key": False}]
    }
    assert "1 of 2 items are also in old" in result.warnings[0]
    assert not result.findings["is_flaw"].any()


def test_versions_pair_one_to_one():
    cart = "A cart of {} kg rolls along a level track at 3 m/s. What is its momentum?"
    old = [
        FIRST,
        item("t1", "Which is true?", ("Bats fly", "Owls swim")),
        item("t2", "Which is true?", ("Iron rusts", "Tin burns")),
        item("cart", cart.format(12)),
        item("gone", cart.format(40)),
    ]
    new = [
        item("n1", "Which is true?", ("Iron rusts", "Tin burns", "Gold melts in hands")),
        item("n2", "Which is true?", ("Ice sinks", "Salt is sweet")),
        item("n3", STEM.replace("daylight", "dayligth"), ("neon", "ozone"), 1),
        item("cart", cart.format(13)),
        item("n4", cart.format(50)),
    ]
    pairs = [(a.item_id, b.item_id) for a, b in pair_versions(old, new)]
    assert pairs == [("t2", "n1"), ("first", "n3"), ("cart", "cart")]
    assert [a for a, _ in pair_versions([FIRST, replace(FIRST, item_id="z")], [replace(FIRST, item_id="z")])] == [
        replace(FIRST, item_id="z")
    ]
    assert pair_versions(old, old) == list(zip(old, old, strict=True))
    assert pair_versions([], new) == []
