import json

import pytest

from itemlint.benchmark import PREDICTION_SCHEMA
from itemlint.errors import InputError
from tests.ingest.samples import GRID, QUIZ, accuracy, answers, joins
from tests.support.build import workspace


@pytest.fixture
def quiz(write):
    return write("quiz.jsonl", QUIZ)


def table(header, *columns):
    return [header, *zip(("q1", "q2", "q3"), *columns, strict=True)]


@pytest.mark.parametrize(
    "rows",
    [
        table(["id", "m"], ["a", " C", "C"]),
        table(["id", "subject", "answer", "m"], "xyz", "ABC", "ACC"),
        table(["ID", "Model", "Prediction"], "mmm", ["The answer is (A).", "NA", "ANSWER: **C**"]),
        table(["id", "model", "answer"], "mmm", "ACC"),
        table(["id", "pred"], "022"),
        table(["id", "pred"], "133"),
    ],
    ids=["wide", "wide with the key", "free text", "answer", "index0", "index1"],
)
def test_plain_tables(rows, quiz, write, load):
    benchmark = load(quiz, predictions=write("m.csv", rows))
    assert benchmark.predictions.schema == PREDICTION_SCHEMA
    assert answers(benchmark, "model", "prediction", "score") == [("m", "A", 1), ("m", "C", 0), ("m", "C", 1)]
    assert benchmark.warnings == []


@pytest.mark.parametrize(
    "rows",
    [
        table(["id", "m"], "101"),
        table(["id", "model", "correct"], "mmm", ["TRUE", "false", "1"]),
        table(["id", "model", "answer", "score"], "mmm", "ACC", "101"),
    ],
)
def test_tables_with_only_a_score(rows, quiz, write, load):
    benchmark = load(quiz, predictions=write("m.csv", rows))
    assert answers(benchmark, "prediction", "score", "unparsed") == [(None, s, False) for s in (1, 0, 1)]


def test_numbers_in_doubt_are_refused_until_the_setting_says(quiz, write, load):
    path = write("m.csv", table(["id", "pred"], "122"))
    with pytest.raises(InputError, match="answer_format"):
        load(quiz, predictions=path)
    assert answers(load(quiz, predictions={"path": path, "answer_format": "index1"}), "score") == [(1,), (1,), (0,)]
    two = write("two.jsonl", [row | {"choices": ["up", "down"], "answer": "B"} for row in QUIZ])
    with pytest.raises(InputError, match="scores or choices"):
        load(two, predictions=write("m.csv", table(["id", "m"], "101")))


def test_answers_that_are_all_for_other_items_are_refused(quiz, write, load):
    with pytest.raises(InputError, match=r"m\.csv: no answer is for an item.*'q8'"):
        load(quiz, predictions=write("m.csv", [["model", "id", "prediction"], ["m", "q8", "A"], ["m", "q9", "A"]]))


def test_unparsed_is_wrong_and_absent_is_missing(quiz, write, load):
    rows = [["model", "id", "prediction"], ["m", "q1", ""], ["m", "q2", "D"], ["m", "q9", "A"], ["", "q3", "C"]]
    benchmark = load(quiz, predictions=write("m.csv", rows))
    assert answers(benchmark, "prediction", "score", "unparsed") == [(None, 0, True)] * 2
    assert workspace(benchmark).table("prediction_joins").rows() == [("bench", "m", 3, 2, 0, 1, 1, 2)]
    assert [(row.line, row.reason) for row in benchmark.rejected] == [(5, "the row names no model")]
    assert any("1 of 3 answers are for no item" in w and "'q9'" in w for w in benchmark.warnings)


def test_a_column_of_remarks_is_no_model(quiz, write, load):
    benchmark = load(quiz, predictions=write("m.csv", table(["id", "m", "seen by"], "ABC", ["Ada"] * 3)))
    assert accuracy(benchmark) == {"m": 1}
    assert "seen by" in benchmark.warnings[0]


def test_content_outranks_the_id_and_shuffled_choices_are_mapped_back(quiz, write, load):
    first, second, _ = QUIZ
    rows = [first | {"id": "q2", "choices": first["choices"][::-1], "answer": "C", "pred": "C"}]
    rows += [second | {"id": "q1", "question": f"  {second['question']}\n", "pred": "A"}]
    benchmark = load(quiz, predictions=write("m.jsonl", rows))
    assert answers(benchmark, "item_id", "prediction", "score") == [("q1", "A", 1), ("q2", "A", 0)]
    assert joins(benchmark) == {"m": (2, 0, 0, 1, 0)}


def test_drift_is_counted_and_shown(quiz, write, load):
    rows = [
        QUIZ[0] | {"question": "Which town is not Côte d’Ivoire’s port?", "pred": "A"},
        QUIZ[1] | {"answer": "A", "pred": "A"},
        QUIZ[2] | {"id": "other", "choices": ["null", "Woolf", "Austen"], "pred": "C"},
        {"id": "q3", "question": "Unrelated?", "choices": ["up", "down"], "answer": "A", "pred": "A"},
    ]
    benchmark = load(quiz, predictions=write("model_outputs_m_5shots.json", json.dumps(rows)))
    assert answers(benchmark, "item_id", "score", "setup") == [("q2", 0, '{"shots": 5}')]
    assert joins(benchmark) == {"m": (0, 3, 1, 2, 0)}
    drift = workspace(benchmark).table("drifted_rows").select("item_id", "difference", "joined", "in_log").rows()
    assert [row[:3] for row in drift] == [("q1", "question", False), ("q2", "key", True), ("q3", "choices", False)]
    assert drift[1][3] == "A: 007"
    assert any("Version drift" in warning for warning in benchmark.warnings)


def test_exact_repeats_get_a_row_each(write, load):
    twin = {name: QUIZ[0][name] for name in ("question", "choices", "answer")}
    log = write("m.jsonl", [twin | {"pred": "A"}, twin | {"pred": "B"}])
    for benchmark in (load(write("twins.jsonl", [twin, twin]), predictions=log), load(predictions=log)):
        assert answers(benchmark, "prediction", "epoch") == [("A", 1), ("B", 1)]
        assert joins(benchmark) == {"m": (2, 0, 0, 0, 0)}


def test_a_second_run_is_another_epoch_unless_the_config_says_otherwise(quiz, write, load):
    one, two = (write(f"{n}/m.csv", table(["id", "pred"], said)) for n, said in enumerate(("ABC", "AAA")))
    both = load(quiz, predictions=[one, two])
    assert answers(both, "epoch", "score")[2:4] == [(1, 1), (2, 0)]
    assert "further epochs" in both.warnings[0]
    apart = load(quiz, predictions=[one, {"path": two, "model": "n", "variant": "cot", "chain_of_thought": True}])
    assert answers(apart, "model", "variant", "setup")[-1] == ("n", "cot", '{"chain_of_thought": true}')


def test_several_keys_and_none(write, load):
    rows = [QUIZ[0] | {"answer": "A,C"}, QUIZ[1] | {"answer": "A,B"}, QUIZ[2] | {"answer": None}]
    benchmark = load(write("q.jsonl", rows), predictions=write("m.csv", table(["id", "pred"], ["C, A", "BC", "A"])))
    assert answers(benchmark) == [("A,C", 1), ("B,C", 0), ("A", None)]


def test_open_ended_answers_stay_text_to_be_graded(write, load):
    items = write("q.jsonl", [{"id": row["id"], "question": row["question"], "answer": "42"} for row in QUIZ])
    benchmark = load(items, predictions=write("m.csv", table(["id", "m"], ["42.0", "B", ""])))
    assert answers(benchmark) == [("42.0", None), ("B", None), (None, 0)]


def test_files_that_hold_no_answers_or_no_items(quiz, write, load):
    with pytest.raises(InputError, match="no known log"):
        load(quiz, predictions=quiz)
    with pytest.raises(InputError, match="--log_samples"):
        load(quiz, predictions=write("results.json", {"results": {"quiz": {"acc": 1}}, "config": {}}))
    with pytest.raises(InputError, match="does not hold the items"):
        load(predictions=write("m.csv", table(["id", "m"], "ABC")))


@pytest.mark.parametrize(
    "header",
    [["model", "choice", "answer"], ["llm", "predicted_label", "label"], ["model", "Selected Option", "answer"]],
)
def test_the_key_beside_the_prediction_is_not_taken_for_it(header, quiz, write, load):
    benchmark = load(quiz, predictions=write("a.csv", table(["id", *header], "mmm", "ACC", "ABC")))
    assert answers(benchmark, "model", "score") == [("m", 1), ("m", 0), ("m", 1)]


def test_a_column_that_may_be_the_key_and_is_always_right(quiz, write, load):
    with pytest.raises(InputError, match=r"'answer' .* Rename"):
        load(quiz, predictions=write("m.csv", table(["id", "model", "tipp", "answer"], "mmm", "ACC", "ABC")))
    assert "may be the key" in load(quiz, predictions=write("m.csv", table(["id", "answer"], "ABC"))).warnings[0]


def test_the_items_own_columns_are_no_models(quiz, write, load):
    rows = [[*row, *more] for row, more in zip(GRID, [("difficulty", "m"), *[("0.5", "C")] * 3], strict=True)]
    assert accuracy(load(quiz, predictions=write("wide.csv", rows))) == {"m": pytest.approx(1 / 3)}
    with pytest.raises(InputError, match="no known log"):
        load(quiz, predictions=write("items.csv", GRID))


def test_a_measurement_is_no_model(quiz, write, load):
    rows = table(["id", "answer", "gold", "latency_s"], "ACC", "ABC", ["0.4"] * 3)
    assert answers(load(quiz, predictions=write("m.csv", rows)), "model", "score") == [("m", 1), ("m", 0), ("m", 1)]


def test_a_table_of_several_benchmarks_gives_only_this_ones_rows(quiz, write, load):
    rows = [["dataset", "id", "pred"], ["other", "q1", "B"], ["Bench", "q1", "A"], ["other", "q2", "B"]]
    benchmark = load(quiz, predictions=write("m.csv", rows))
    assert answers(benchmark) == [("A", 1)]
    assert "2 rows" in benchmark.warnings[0]


def test_declared_scores_that_are_none_are_warned_of(quiz, write, load):
    source = {"path": write("m.csv", table(["id", "m"], ["100", "0", ""])), "answer_format": "score"}
    [warning] = load(quiz, predictions=source).warnings
    assert "1 scores are no number from 0 to 1, first '100' for m at line 2" in warning


def test_two_spellings_of_a_model_are_warned_of(quiz, write, load):
    rows = table(["id", "model", "prediction"], ["gpt", "GPT", "gpt-4"], "ABC")
    [warning] = load(quiz, predictions=write("m.csv", rows)).warnings
    assert "'GPT' and 'gpt' count as different models" in warning


def test_a_table_of_several_benchmarks_under_other_names_is_warned_of(quiz, write, load):
    rows = table(["id", "dataset", "prediction"], ["arc", "mmlu", "mmlu"], "ABC")
    [warning] = load(quiz, predictions=write("m.csv", rows)).warnings
    assert "has arc, mmlu and not 'bench'" in warning
