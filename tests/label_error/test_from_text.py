import pytest

from itemlint.tasks.checks.label_error import key_conflict, missing_context, repeated_key, twin_keys
from tests.support.build import benchmark, check_result, item


def statuses(module, *items):
    said = dict(check_result(module.CHECK, benchmark(items)).findings.select("item_id", "status").rows())
    return [said[it.item_id] for it in items]


def test_key_columns_that_disagree():
    items = item("a", key_conflict="answer says A, answer_index says C"), item("b"), item("c", key=None)
    assert statuses(key_conflict, *items) == ["flagged", "clear", "unchecked"]


@pytest.mark.parametrize(
    ("choices", "status"),
    [
        (("7", "8", " 7"), "flagged"),
        (("Copper wire.", "tin", "copper wire"), "flagged"),
        (("7", "8", "8"), "clear"),
        (("Aa", "aa", "AA"), "clear"),
        (("10²", "102"), "clear"),
    ],
)
def test_a_repeated_key(choices, status):
    assert statuses(repeated_key, item(choices=choices)) == [status]


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("In the diagram below, which lever lifts the most?", "flagged"),
        ("What is the current in the circuit of Fig. 4-2?", "flagged"),
        ("According to the passage, why did the miller leave?", "flagged"),
        ("Use the table above to find the cheapest fare.", "flagged"),
        ("For the firm in the previous question, what is the profit?", "flagged"),
        ("Use the table below to find the mean.\nx 1 2 3\ny 4 5 6", "clear"),
        (
            "The miller left at dawn, and told nobody why. " * 5 + "According to the passage, when did he go?",
            "clear",
        ),
        ("Find the area in the figure below. [asy]draw(unitsquare);[/asy]", "clear"),
        ("Which point lies on the graph of y = 2x?", "clear"),
        ("What followed from the passage of the Corn Laws?", "clear"),
        ("Why is the table below the window wet?", "clear"),
        ("Which of the following figures has four equal sides?", "clear"),
        ("According to the periodic table, which metal is lightest?", "clear"),
        ("¿Cuál de las palancas de la figura es la más larga?", "unchecked"),
    ],
)
def test_missing_context(question, status):
    assert statuses(missing_context, item(question=question)) == [status]


def test_a_stem_with_no_sign_of_its_language_is_like_the_others():
    spanish = item("a", "¿Cuál de las palancas es la más larga?"), item("b", "Observa la figura anterior.")
    assert statuses(missing_context, *spanish) == ["unchecked"] * 2
    assert statuses(missing_context, item("a", "Zein da goiko irudiko palankarik luzeena?")) == ["unchecked"]
    assert statuses(missing_context, item("a"), item("b", "2 + 2 =")) == ["clear"] * 2


def test_a_passage_kept_apart_is_not_missing():
    assert statuses(missing_context, item(question="According to the passage, who left?", passage="Jo left.")) == [
        "clear"
    ]


def test_twins_with_different_keys_are_all_disputed():
    ask = "Which colour is a ripe lime?"
    disputed = [item("a", ask), item("b", ask, key=1), item("c", ask)]
    agreed = [item("d", "Name a colour.", ("red", "loud")), item("e", "Name a colour.", ("loud", "red"), 1)]
    assert statuses(twin_keys, *disputed, *agreed) == ["flagged"] * 3 + ["clear"] * 2
