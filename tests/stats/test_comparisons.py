import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

from itemlint.tasks.stats.clusters import item_clusters
from itemlint.tasks.stats.comparisons import paired_tests
from itemlint.tasks.stats.inference import cluster_freedom
from tests.support import build
from tests.support.statistics import audited, keyed, letters


def test_the_paired_test_is_scipys_with_one_added_win_each():
    scores = (np.random.default_rng(0).random((200, 2)) < (0.7, 0.6)).astype(float)
    padded = np.vstack([scores, np.eye(2)])
    expected = stats.ttest_rel(*padded.T)
    test = paired_tests(scores, np.arange(200))
    assert test.std_error[0] == pytest.approx(stats.sem(padded[:, 0] - padded[:, 1]))
    assert test.p_value[0] == pytest.approx(expected.pvalue, rel=1e-3)
    assert (test.ci_low[0], test.ci_high[0]) == pytest.approx(expected.confidence_interval(), abs=1e-5)


def test_clustered_errors_match_statsmodels():
    rng = np.random.default_rng(1)
    clusters = rng.permutation(np.arange(2000) // 5)
    scores = (rng.random((2000, 2)) < rng.random((400, 2))[clusters]).astype(float)
    fit = sm.OLS(scores[:, 0] - scores[:, 1], np.ones(2000)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    assert paired_tests(scores, clusters).std_error[0] == pytest.approx(fit.bse[0], rel=1e-3)
    assert paired_tests(scores, np.arange(2000)).std_error[0] < 0.7 * fit.bse[0]


def test_degrees_of_freedom_match_their_definition():
    sizes = np.array([1, 2, 2, 5, 20])
    member = np.repeat(np.eye(5), sizes, axis=0)
    columns = (np.eye(30) - 1 / 30) @ member / np.sqrt(1 - sizes / 30)
    eigenvalues = np.linalg.eigvalsh(columns.T @ columns)
    assert cluster_freedom(sizes) == pytest.approx(eigenvalues.sum() ** 2 / (eigenvalues**2).sum())
    assert cluster_freedom(np.full(12, 3)) == pytest.approx(11)


def test_a_few_items_that_fall_one_way_prove_nothing():
    test = paired_tests(np.array([[1.0, 0, 0]] * 3), np.arange(3))
    assert (test.p_value > 0.2).all()
    assert (test.ci_low < 0).all() and (test.ci_high > 0).all()


def test_passages_and_duplicates_chain_into_clusters():
    passages = ["p", "p", "q", "q", "", "", None, None, "r"]
    groups = pl.DataFrame({"item_id": ["1", "2"], "group_id": ["1", "1"]})
    items = [build.item(n, passage=passage) for n, passage in enumerate(passages)]
    space = build.workspace(build.benchmark(items, tables={"duplicate_groups": groups}))
    assert item_clusters(space)["cluster"].to_list() == [0, 0, 0, 0, 1, 2, 3, 4, 5]


def test_a_passage_on_every_item_is_an_instruction():
    items = [build.item(n, passage="Pick one.") for n in range(4)]
    assert item_clusters(build.workspace(build.benchmark(items)))["cluster"].n_unique() == 4


def test_ranks_are_bounded_by_the_models_that_can_be_told_apart():
    scores = np.random.default_rng(2).random((400, 4)) < (0.6, 0.9, 0.6, 0.2)
    space = audited(build.benchmark([build.item(n) for n in range(400)], answers=letters(scores)))
    ranks = keyed(space, "rank_intervals", "model")
    bounds = {
        model: (row["rank_low"], row["rank_high"], row["indistinguishable_from"]) for model, row in ranks.items()
    }
    assert bounds == {"m1": (1, 1, []), "m0": (2, 3, ["m2"]), "m2": (2, 3, ["m0"]), "m3": (4, 4, [])}
    pairs = space.table("model_comparisons")
    assert pairs["p_adjusted"].to_numpy() == pytest.approx(multipletests(pairs["p_value"], method="holm")[1])
    assert pairs.filter("neighbours")["distinguishable"].to_list() == [True, False, True]
    assert (pairs["difference"] >= 0).all()


def test_one_cluster_gives_no_test():
    groups = pl.DataFrame({"item_id": ["0", "1"], "group_id": ["0", "0"]})
    items = [build.item(0), build.item(1)]
    space = audited(build.benchmark(items, answers={"a": "AA", "b": "BB"}, tables={"duplicate_groups": groups}))
    row = space.table("model_comparisons").row(0, named=True)
    assert (row["difference"], row["std_error"], row["p_value"], row["distinguishable"]) == (1, None, None, False)


def test_models_under_other_setups_are_marked():
    five = '{"shots": 5, "chain_of_thought": false}'
    setups = {"a": five, "b": five, "c": '{"chain_of_thought": false, "shots": 5}', "d": '{"shots": 0}', "e": None}
    bench = build.benchmark([build.item(0)], answers=dict.fromkeys(setups, "A"))
    predictions = bench.predictions.with_columns(setup=pl.col("model").replace_strict(setups))
    space = audited(build.benchmark(bench.items, predictions=predictions))
    board = keyed(space, "leaderboard", "model")
    assert [board[model]["like_for_like"] for model in "abcde"] == [True, True, True, False, None]
    pairs = keyed(space, "model_comparisons", "model_b", "model_a = 'a'")
    assert [pairs[model]["like_for_like"] for model in "bcde"] == [True, True, False, None]
    assert pairs["d"]["setup_differences"] == "shots"
    assert space.table("benchmark_health")["like_for_like"].item() is False
    assert "different setups (shots)" in space.table("warnings")["message"].item()
