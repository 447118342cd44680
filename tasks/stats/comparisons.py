"""`model_comparisons` and `rank_intervals`: which differences between models are more than the draw of items?"""

import numpy as np
import polars as pl

from itemlint.benchmark import Tables
from itemlint.tasks.stats.inference import ALPHA, TTest, cluster_freedom, group_sums, holm, t_test
from itemlint.tasks.stats.matrix import Floats, Ints, Mask, ScoreMatrix
from itemlint.tasks.stats.ranks import best_ranks


def compare_models(matrix: ScoreMatrix, setup_pairs: pl.DataFrame) -> Tables:
    """Both tables, for each subset of the leaderboard."""
    subsets = {"all": np.ones(len(matrix.scores), dtype=np.bool_)} | {
        f"without_{flaw}": ~flags.flawed for flaw, flags in matrix.flags.items() if flags.known.any()
    }
    compared = [_compare(matrix, subset, kept) for subset, kept in subsets.items() if kept.any()]
    pairs, intervals = map(pl.concat, zip(*compared, strict=True))
    return {
        "model_comparisons": pairs.join(setup_pairs, on=["model_a", "model_b"], how="left", maintain_order="left"),
        "rank_intervals": intervals,
    }


def paired_tests(scores: Floats, clusters: Ints) -> TTest:
    """Paired t-tests of each model against each later one, in the order of `np.triu_indices`.

    The errors are cluster-robust (CR2, Bell and McCaffrey 2002). Each model is first given one made-up item that it
    alone gets right (Bonett and Price 2012); otherwise a few items that all fall one way would have no variance.
    """
    a, b = np.triu_indices(scores.shape[1], 1)
    sums, sizes = group_sums(scores, clusters)
    n = len(scores) + 2
    win = np.ptp(scores, axis=1).max() or 1  # smaller than 1 where a grader gives only partial credit
    means = sums.sum(axis=0) / n
    residuals = (sums - np.outer(sizes, means)) / np.sqrt(1 - sizes / n)[:, None]
    products = residuals.T @ residuals
    difference = means[a] - means[b]
    squares = products[a, a] + products[b, b] - 2 * products[a, b] + 2 * (win**2 + difference**2) / (1 - 1 / n)
    std_error = np.sqrt(squares) / n if len(sizes) > 1 else np.full(len(a), np.nan)
    test = t_test(difference, std_error, cluster_freedom(sizes))
    return test._replace(ci_low=test.ci_low.clip(-1, 1), ci_high=test.ci_high.clip(-1, 1))


def _compare(matrix: ScoreMatrix, subset: str, kept: Mask) -> tuple[pl.DataFrame, pl.DataFrame]:
    scores, clusters = matrix.scores[kept], matrix.clusters[kept]
    ranks = best_ranks(scores.sum(axis=0))
    order = np.lexsort((np.array(matrix.models), ranks))
    scores, ranks, models = scores[:, order], ranks[order], pl.Series(matrix.models).gather(order)

    a, b = np.triu_indices(len(models), 1)
    accuracy = scores.mean(axis=0)
    test = paired_tests(scores, clusters)
    p_adjusted = holm(test.p_value)
    pairs = pl.DataFrame(
        {
            "model_a": models.gather(a),
            "model_b": models.gather(b),
            "neighbours": b == a + 1,
            "difference": accuracy[a] - accuracy[b],
            **test._asdict(),
            "p_adjusted": p_adjusted,
            "distinguishable": p_adjusted <= ALPHA,
        }
    ).with_columns(subset=pl.lit(subset), n=len(scores), n_clusters=len(np.unique(clusters)))

    beats = np.zeros((len(models), len(models)), dtype=np.bool_)
    beats[a, b] = p_adjusted <= ALPHA
    return pairs.fill_nan(None), _rank_intervals(models, ranks, beats).with_columns(subset=pl.lit(subset))


def _rank_intervals(models: pl.Series, ranks: Ints, beats: Mask) -> pl.DataFrame:
    """A rank is bounded by the models that are surely better and surely worse (Mogstad et al. 2024)."""
    close = ~(beats | beats.T | np.eye(len(models), dtype=np.bool_))
    return pl.DataFrame(
        {
            "model": models,
            "rank": ranks,
            "rank_low": 1 + beats.sum(axis=0),
            "rank_high": len(models) - beats.sum(axis=1),
            "indistinguishable_from": pl.Series([models.filter(row) for row in close], dtype=pl.List(pl.String)),
        }
    )
