import numpy as np
import polars as pl
import pytest
from statsmodels.stats.contingency_tables import cochrans_q

from tests.support import build
from tests.support.statistics import audited, keyed, letters


def varied(runs):
    """`runs` gives each variant the answers of its models."""
    items = [build.item(n) for n in range(len(next(iter(runs["default"].values()))))]
    frames = [
        build.predictions(items, answers).with_columns(variant=pl.lit(name)) for name, answers in runs.items()
    ]
    return audited(build.benchmark(items, predictions=pl.concat(frames)))


def test_the_test_of_equal_accuracy_is_cochrans():
    scores = np.random.default_rng(0).random((80, 3)) < (0.5, 0.6, 0.7)
    runs = zip(("default", "prompt_x", "prompt_y"), letters(scores).values(), strict=True)
    row = varied({name: {"m": said} for name, said in runs}).table("variant_sensitivity").row(0, named=True)
    assert row["p_value"] == pytest.approx(cochrans_q(scores).pvalue)
    assert row["spread"] == pytest.approx(np.ptp(scores.mean(axis=0)))
    assert row["consistency"] == pytest.approx((scores == np.roll(scores, 1, axis=1)).mean())
    assert (row["kind"], row["ranking_survives"]) == ("prompt", None)


def test_a_swap_breaks_the_ranking_and_a_tie_does_not():
    space = varied(
        {
            "default": {"a": "AAB", "b": "ABB"},
            "order_1": {"a": "ABB", "b": "ABB"},
            "reworded": {"a": "BBB", "b": "ABC"},
        }
    )
    rows = keyed(space, "variant_sensitivity", "kind", "model = 'a'")
    assert (rows["order"]["ranking_survives"], rows["other"]["ranking_survives"]) == (True, False)
    assert (rows["other"]["best_rank"], rows["other"]["worst_rank"]) == (1, 2)


def test_a_thin_run_is_left_out_and_shrinks_nothing():
    space = varied({"default": {"a": "AAAB", "b": "ABBB"}, "order_1": {"a": "AABB", "b": "A---"}})
    assert space.query("select model, n from variant_sensitivity").rows() == [("a", 4)]
    assert "b under order_1" in space.table("warnings")["message"].item()
