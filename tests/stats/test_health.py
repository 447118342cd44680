import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from itemlint.item import Item
from itemlint.tasks.stats.health import cronbach_alpha, detectable_gap
from tests.support import build
from tests.support.statistics import audited, keyed


def health(items, answers=None):
    return audited(build.benchmark(items, answers=answers)).table("benchmark_health").row(0, named=True)


def test_the_guess_floor_follows_each_items_choices():
    items = [
        build.item("two", choices="ab"),
        build.item("five", choices="abcde"),
        Item("several", "Which two?", tuple("abcd"), (0, 2)),
        Item("open", "Why, then?", reference="Because, so"),
    ]
    row = health(items)
    assert row["guess_floor"] == pytest.approx((1 / 2 + 1 / 5 + 1 / 6 + 0) / 4)
    assert (row["n_items"], row["n_open_ended"], row["mean_choices"], row["n_models"]) == (4, 1, 11 / 3, 0)
    assert row["best_accuracy"] is row["reliability"] is row["key_balance_p"] is row["like_for_like"] is None


def test_saturation_chance_correction_and_the_category_mix():
    items = [build.item(n, category=category) for n, category in enumerate(["x", "x", "x", "y", None])]
    row = health(items, {"a": "AAAAB", "b": "AABBB", "c": "ABABB"})
    assert (row["saturation"], row["unsolved"], row["saturated"]) == (0.2, 0.2, False)
    assert row["best_chance_corrected"] == pytest.approx((0.8 - 0.25) / 0.75)
    assert (row["n_categories"], row["largest_category"], row["largest_category_share"]) == (2, "x", 0.6)
    assert row["effective_categories"] == pytest.approx(1.6)
    assert health(items, {"a": "AAAAA"})["saturated"]


def test_key_balance_is_pearsons_test_where_all_items_have_as_many_choices():
    keys = np.repeat(range(4), [20, 35, 25, 20])
    row = health([build.item(n, key=int(key)) for n, key in enumerate(keys)])
    assert (row["top_key"], row["top_key_share"], row["top_key_expected"]) == ("B", 0.35, 0.25)
    assert row["key_balance_p"] == pytest.approx(stats.chisquare([20, 35, 25, 20]).pvalue)


def test_early_keys_are_no_imbalance_where_items_have_few_choices():
    items = [build.item(f"s{n}", choices="ab", key=n % 2) for n in range(100)]
    items += [build.item(f"l{n}", choices="abcde", key=n % 5) for n in range(50)]
    items.append(build.item("long", choices="abcdefghij", key=9))
    assert health(items)["key_balance_p"] > 0.9


def test_the_detectable_gap_has_the_stated_power():
    gap = detectable_gap(0.4 / np.sqrt(500), 499)
    assert TTestPower().power(gap / 0.4, 500, 0.05) == pytest.approx(0.8, abs=0.002)


def test_reliability_is_hoyts_ratio_of_mean_squares():
    scores = (np.random.default_rng(0).random((60, 8)) < np.linspace(0.3, 0.8, 8)).astype(float)
    between = 60 * scores.mean(axis=0).var(ddof=1)
    residual = scores - scores.mean(axis=0) - scores.mean(axis=1)[:, None] + scores.mean()
    assert cronbach_alpha(scores) == pytest.approx(1 - (residual**2).sum() / (59 * 7) / between)
    assert cronbach_alpha(np.ones((5, 4))) is None


def test_a_thin_model_is_left_out_and_named():
    answers = {"a": "A" * 20, "b": "AB" * 10, "c": "-" + "B" * 19, "thin": "AAAA" + "-" * 16}
    space = audited(build.benchmark([build.item(n) for n in range(20)], answers=answers))
    assert {model: row["n"] for model, row in keyed(space, "leaderboard", "model").items()} == dict.fromkeys(
        "abc", 19
    )
    assert "thin (4 of 20 items)" in space.table("warnings")["message"].item()


def test_models_with_nothing_in_common_get_a_warning_and_no_ranks():
    space = audited(build.benchmark([build.item(0), build.item(1)], answers={"a": "A-", "b": "-A"}))
    assert space.table("leaderboard").is_empty()
    assert "0 items in common" in space.table("warnings")["message"].item()


def test_a_ranking_on_a_part_of_the_benchmark_says_so():
    answers = {"a": "AAA" + "-" * 17, "b": "ABB" + "-" * 17}
    space = audited(build.benchmark([build.item(n) for n in range(20)], answers=answers))
    assert "rest on 3 of the 20 items" in space.table("warnings")["message"].item()
