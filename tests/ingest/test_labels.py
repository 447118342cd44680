import pytest

from itemlint.errors import InputError
from tests.ingest.samples import QUIZ


@pytest.fixture
def labelled(write, load):
    return lambda rows, **more: load(write("quiz.jsonl", QUIZ), labels={"path": write("labels", rows), **more})


def said(benchmark):
    return [(label.item_id, label.check_id, label.flagged, label.corrected_answer) for label in benchmark.labels]


def test_any_error_type_but_ok_is_a_label_error(labelled):
    benchmark = labelled([["id", "Error Type"], ["q1", " OK"], ["q2", "no_correct_answer"], ["q3", ""]])
    assert said(benchmark) == [("q1", "label_error", False, None), ("q2", "label_error", True, None)]


def test_flaws_are_families_or_rules_and_corrections_become_letters(labelled):
    rows = [["q1", "label_error", "c"], ["q2", "Label error", "NA"], ["q3", "avoid_negatives", ""]]
    benchmark = labelled([["id", "flaw", "corrected_answer"], *rows])
    assert said(benchmark)[:2] == [("q1", "label_error", True, "C"), ("q2", "label_error", True, "C")]
    assert benchmark.labels[2][:4] == ("q3", "writing", "avoid_negatives", True)


def test_unlisted_items_are_unknown_unless_the_file_is_complete(labelled):
    rows = [["id", "flaw"], ["q2", "contamination"]]
    assert len(labelled(rows).labels) == 1
    assert [x.flagged for x in sorted(labelled(rows, complete=True).labels)] == [False, True, False]


def test_an_item_whose_row_was_set_aside_is_not_cleared(labelled):
    rows = [["id", "flaw"], ["q1", "contamination"], ["q2", "contaminaton"]]
    assert [label.item_id for label in labelled(rows, complete=True).labels] == ["q1", "q3"]


def test_rows_that_cannot_be_used_are_set_aside(labelled):
    good = [[f"q{n}", "shortcut", ""] for n in (1, 2, 3)]
    bad = [["q9", "shortcut", ""], ["q1", "shortcat", ""], ["q2", "label_error", "E"]]
    reasons = [row.reason for row in labelled([["id", "flaw", "corrected_answer"], *good, *bad]).rejected]
    assert reasons == [
        "no item has the id 'q9'",
        "unknown flaw 'shortcat'; did you mean 'shortcut'?",
        "the corrected answer 'E' does not name one of the choices; write its letter",
    ]


def test_labels_without_ids_go_by_content(labelled):
    row = {name: QUIZ[1][name] for name in ("question", "choices", "answer")}
    benchmark = labelled([row | {"flaw_type": "focused_stem", "label": 0}])
    assert said(benchmark) == [("q2", "focused_stem", False, None)]


def test_contradictions_are_reported(labelled):
    assert "contradict" in labelled([["id", "error_type"], ["q1", "ok"], ["q1", "wrong"]]).warnings[0]


def test_a_file_that_is_no_label_file(labelled):
    with pytest.raises(InputError, match="labels need"):
        labelled([["id", "colour"], ["q1", "red"]])


def test_a_file_that_only_flags_is_warned_of(labelled):
    rows = [["id", "flaw"], ["q2", "contamination"]]
    [warning] = labelled(rows).warnings
    assert "contamination" in warning and "`complete: true`" in warning
    assert labelled([*rows, ["q1", ""], ["q3", ""]], complete=True).warnings == [warning]
    assert labelled(rows, complete=True).warnings == labelled([*rows, ["q1", "ok"]]).warnings == []


@pytest.mark.parametrize(
    ("rows", "verdicts"),
    [
        ([["id", "error_type", "flagged"], ["q1", "wrong_key", "no"], ["q2", "wrong_key", "yes"]], [False, True]),
        ([["id", "error_type"], ["q1", "0.0"], ["q2", "NA"], ["q3", "-"]], [False]),
        ([["id", "flaw", "is_flawed"], ["q1", "shortcut", "no"]], [False]),
        ([["id", "flaw", "flagged", "label"], ["q1", "shortcut", "", "1"]], []),
        ([["id", "flaw", "flagged"], ["q1", "shortcut", "no"], ["q2", "shortcut"]], [False]),
    ],
)
def test_only_a_verdict_flags_an_item(labelled, rows, verdicts):
    assert [label.flagged for label in labelled(rows).labels] == verdicts


def test_a_sign_is_no_verdict(labelled):
    with pytest.raises(InputError, match="neither yes nor no"):
        labelled([["id", "flaw", "flagged"], ["q1", "shortcut", "✓"]])


def test_a_correction_follows_the_rows_own_order_of_choices(labelled):
    row = {"question": QUIZ[1]["question"], "choices": ["NA", "007", "1.50"], "answer": "C"}
    assert said(labelled([row | {"corrected_answer": "A"}])) == [("q2", "label_error", True, "C")]


def test_a_corrected_key_is_never_lost(labelled):
    rows = [["q1", "writing", "yes", "B"], ["q2", "label_error", "", "A"], ["q3", "label_error", "no", "A"]]
    header = ["id", "flaw", "flagged", "corrected_answer"]
    benchmark = labelled([header, *rows])
    assert [(x[0], x[3]) for x in said(benchmark) if x[1] == "label_error"] == [("q1", "B"), ("q2", "A")]
    assert "yet the key C is corrected to A" in benchmark.rejected[0].reason
    assert [x[0] for x in said(labelled([header, rows[0]], complete=True)) if x[1] == "label_error"] == ["q1"]


def test_an_id_that_reaches_another_question_is_warned_of(labelled):
    rows = [["id", "question", "error_type"], ["q1", "Which town is", "ok"], ["q3", QUIZ[1]["question"], "wrong"]]
    [warning] = labelled(rows).warnings
    assert "1 rows quote another question" in warning and "line 3" in warning
