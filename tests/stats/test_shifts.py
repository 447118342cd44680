import csv
import json

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from itemlint.finding import Finding, Label
from itemlint.tasks.stats.inference import holm
from itemlint.tasks.stats.ranks import best_ranks, kendall, spearman
from tests.support import build
from tests.support.statistics import audited, keyed


def shift(answers, flagged, **finding):
    items = [build.item(f"q{n:02}") for n in range(len(next(iter(answers.values()), "AAAA")))]
    bench = build.benchmark(items, answers=answers)
    said = [
        Finding(it.item_id, "key", "flagged" if n in flagged else "clear", **finding) for n, it in enumerate(items)
    ]
    return keyed(audited(bench, {"label_error": said}), "ranking_shifts", "flaw")


def test_a_small_sample_is_no_test():
    items = [build.item(n) for n in range(6)]
    bench = build.benchmark(items, answers={"a": "AAAAAA", "b": "AAAABB", "c": "ABBBBB"})
    said = [
        Finding("0", "judge", "flagged"),
        *(Finding(str(n), "judge", "unchecked", deferred=True) for n in range(1, 6)),
    ]
    row = keyed(audited(bench, {"shortcut": said}), "ranking_shifts", "flaw")["shortcut"]
    assert (row["p_value"], row["reason"]) == (None, "Its checks were cut short on 5 of 6 items.")


def test_ranks_and_correlations_match_scipy():
    rng = np.random.default_rng(0)
    for before, after in rng.integers(0, 6, (50, 2, 9)).astype(float):
        assert best_ranks(before).tolist() == stats.rankdata(-before, "min").tolist()
        assert spearman(before, after) == pytest.approx(stats.spearmanr(before, after).statistic)
        assert kendall(before, after) == pytest.approx(stats.kendalltau(before, after).statistic)


def test_holm_matches_statsmodels_and_skips_missing_tests():
    p_values = np.array([0.04, 0.001, 0.5, 0.011, 0.011])
    adjusted = holm(np.insert(p_values, 2, np.nan))
    assert np.isnan(adjusted[2])
    assert np.delete(adjusted, 2) == pytest.approx(multipletests(p_values, method="holm")[1])


# The first ten items reward the models in the opposite order to the rest.
REVERSED = {f"m{k}": "A" * (3 * k) + "B" * (10 - 3 * k) + "A" * (30 - k) + "B" * k for k in range(4)}


def test_a_planted_reversal_is_significant():
    rows = shift(REVERSED, range(10))
    row = rows["label_error"]
    assert (row["spearman"], row["kendall"], row["significant"]) == (-1, -1, True)
    assert (row["winner_before"], row["winner_after"], row["winner_changed"]) == ("m3", "m0", True)
    assert (row["ranks_before"], row["ranks_after"]) == ([1, 2, 3, 4], [4, 3, 2, 1])
    assert row["p_adjusted"] == row["p_value"] == rows["any"]["p_value"]
    assert (rows["shortcut"]["n_removed"], rows["shortcut"]["reason"]) == (None, "The flaw was not checked.")


def test_flags_drawn_from_the_predictions_are_never_significant():
    rows = shift(REVERSED, range(10), from_predictions=True)
    for row in (rows["label_error"], rows["any"]):
        assert row["p_value"] < 0.01
        assert (row["circular"], row["significant"], row["p_adjusted"]) == (True, False, None)


@pytest.mark.parametrize(
    ("answers", "flagged", "reason"),
    [
        ({}, [0], "there are 0"),
        ({"a": "AAAB", "b": "ABBB"}, [0], "there are 2"),
        ({"a": "AAAB", "b": "ABBB", "c": "BBBB"}, [], "No item"),
        ({"a": "AAAB", "b": "ABBB", "c": "BBBB"}, range(4), "Every item"),
        ({"a": "AAAB", "b": "ABBB", "c": "BBBB"}, range(3), "tie without"),
        ({"a": "ABBB", "b": "BABB", "c": "BBAB"}, [0], "tie on all"),
    ],
)
def test_an_undefined_test_is_null_with_its_reason(answers, flagged, reason):
    row = shift(answers, flagged)["label_error"]
    assert reason in row["reason"]
    assert row["spearman"] is row["kendall"] is row["p_value"] is row["significant"] is None


def test_virology_matches_the_reference(shared_data):
    folder = shared_data / "mmlu_redux"

    def virology(rows):
        return {row["id"]: row for row in rows if row["id"].startswith("virology")}

    records = virology(map(json.loads, (folder / "items.jsonl").read_bytes().splitlines()))
    said = virology(csv.DictReader((folder / "predictions.csv").read_text("utf-8").splitlines()))
    labels = virology(csv.DictReader((folder / "expert_labels.csv").read_text("utf-8").splitlines()))
    models = list(next(iter(said.values())))[1:]
    bench = build.benchmark(
        [build.item(id_, key="ABCD".index(record["answer"])) for id_, record in records.items()],
        answers={model: [said[id_][model].strip() for id_ in records] for model in models},
        labels=[Label(id_, "label_error", "label_error", row["error_type"] != "ok") for id_, row in labels.items()],
    )
    row = keyed(audited(bench, resamples=20_000), "ranking_shifts", "flaw")["label_error"]
    assert (row["n_removed"], round(row["spearman"], 4), round(row["kendall"], 4)) == (57, 0.1956, 0.1579)
    assert row["p_value"] == pytest.approx(0.08, abs=0.015)
    assert (row["winner_changed"], row["significant"]) == (True, False)
    assert row["ranks_after"][row["models"].index("mistralai_mistral-large-2407")] == 8
