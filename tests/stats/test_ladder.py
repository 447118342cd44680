import polars as pl
import pytest

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.finding import Finding, Label
from itemlint.item import Item
from tests.support import build
from tests.support.statistics import audited, free_text, keyed


def wrong_key(item_id, corrected=None):
    return Label(item_id, "label_error", "label_error", True, corrected_answer=corrected)


def bench_of(answers, labels=()):
    items = [build.item(n) for n in range(len(next(iter(answers.values()))))]
    return build.benchmark(items, answers=answers, labels=labels)


def rungs(space, model):
    rows = keyed(space, "fix_ladder", "fixes", f"model = '{model}'")
    return {fixes: (row["n"], row["accuracy"], row["winner"], row["verdict"]) for fixes, row in rows.items()}


def summary(space):
    return space.table("ladder_verdicts").row(0, named=True)


def test_a_corrected_item_stays_and_an_uncorrected_error_goes():
    labels = [wrong_key("0", "C"), wrong_key("1")]
    space = audited(bench_of({"a": "AAAAB", "b": "CBAAB"}, labels))
    assert rungs(space, "b") == {
        "none": (5, 0.4, "a", "artifact"),
        "corrected": (5, 0.6, "tie", "artifact"),
        "without_label_error": (3, 2 / 3, "tie", "artifact"),
        "corrected+without_label_error": (4, 0.75, "b", "robust"),
    }
    row = summary(space)
    assert (row["winner"], row["audited_winner"], row["verdict"]) == ("a", "b", "artifact")
    assert row["smallest_fixes"] == ["corrected", "without_label_error"]
    assert row["unchecked_flaws"] == ["contamination", "shortcut", "writing", "duplicate"]


@pytest.mark.parametrize(("n_put_off", "unchecked"), [(1, False), (9, True)])
def test_a_flaw_that_was_checked_on_a_small_sample_is_not_vouched_for(n_put_off, unchecked):
    said = [
        Finding(str(n), "judge", "unchecked" if n < n_put_off else "clear", deferred=n < n_put_off)
        for n in range(10)
    ]
    row = summary(audited(bench_of({"a": "A" * 10, "b": "B" * 10}), {"shortcut": said}))
    assert ("shortcut" in row["unchecked_flaws"]) == unchecked


@pytest.mark.parametrize(("points", "winner"), [(0, "a"), (10, "a"), (10.01, "tie")])
def test_a_lead_of_exactly_the_margin_wins(points, winner):
    space = audited(bench_of({"a": "AAABBBBBBB", "b": "AABBBBBBBB"}), margin_points=points)
    assert rungs(space, "a") == {"none": (10, 0.3, winner, "robust")}
    assert summary(space)["smallest_fixes"] == []


def test_equal_models_tie_even_with_no_margin():
    assert summary(audited(bench_of({"a": "AB", "b": "BA"}), margin_points=0))["winner"] == "tie"


def test_ties_between_other_models_do_not_agree():
    answers = {"a": "AAB", "b": "AAB", "c": "BBA", "d": "BBA"}
    row = summary(audited(bench_of(answers, [wrong_key("0"), wrong_key("1")])))
    assert (row["winner"], row["audited_winner"], row["verdict"]) == ("tie", "tie", "artifact")


def test_flags_and_keys_drawn_from_the_predictions_fix_nothing():
    suspect = Finding("0", "suspect_key", "flagged", suggested_answer="C", from_predictions=True)
    space = audited(bench_of({"a": "AA", "b": "CA"}), {"label_error": [suspect]})
    assert list(rungs(space, "a")) == ["none"]


def test_there_is_no_verdict_with_one_model_or_no_item_left():
    assert "two ranked models" in summary(audited(bench_of({"a": "AB"})))["reason"]
    space = audited(bench_of({"a": "A", "b": "B"}, [wrong_key("0")]))
    assert rungs(space, "a") == {"none": (1, 1, "a", None), "without_label_error": (0, None, None, None)}
    assert "No item is left" in summary(space)["reason"]


def test_a_bare_score_cannot_be_graded_against_a_new_key():
    bench = bench_of({"a": "AAB", "b": "B?A"}, [wrong_key("0", "C"), wrong_key("1", "C")])
    hidden = pl.when(pl.col("item_id") != "0").then("prediction")
    scored = bench.predictions.with_columns(prediction=hidden)
    space = audited(build.benchmark(bench.items, predictions=scored, labels=bench.labels))
    assert rungs(space, "b")["corrected"][:2] == (2, 0.5)
    assert "a score and no answer" in space.table("warnings")["message"][0]


def test_normalizing_adds_to_partial_credit_and_follows_the_corrected_key():
    items = [Item("0", "Where?", reference="Blue Nile"), Item("1", "How far?", reference="3")]
    bench = build.benchmark(
        items,
        config=BenchmarkConfig(name="b", grader="token_f1"),
        predictions=free_text(items, {"a": ["White Nile", "4.0"], "b": [None, "3"]}),
        labels=[wrong_key("1", "4")],
    )
    accuracy = {fixes: rung[1] for fixes, rung in rungs(audited(bench), "a").items()}
    assert [accuracy[fixes] for fixes in ("none", "normalized", "corrected")] == [0.25] * 3
    assert accuracy["normalized+corrected"] == 0.75
