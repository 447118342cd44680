"""`benchmark_health`: what the benchmark can measure, whatever its flaws."""

from typing import Any

import numpy as np
import polars as pl
from scipy import special

from itemlint.item import letter
from itemlint.tasks.stats.inference import ALPHA, cluster_freedom, group_sums
from itemlint.tasks.stats.matrix import Floats, Ints, ScoreMatrix
from itemlint.tasks.warehouse.workspace import Workspace

POWER = 0.8

# A convention: past this, what is left to gain is no more than the share of wrong keys in many benchmarks.
SATURATED = 0.9

# Cochran's rule for a chi-square test. Positions that are expected to be the key less often are tested as one.
MIN_EXPECTED = 5

# The variance across two models' totals is a single difference.
MIN_MODELS_FOR_RELIABILITY = 3

_ITEMS = """
with categories as (
    select category, count(*) as n from items where category is not null group by category
),

mix as (
    select
        count(*) as n_categories,
        first(category order by n desc, category) as largest_category,
        max(n) / (select count(*) from items) as largest_category_share,
        sum(n) ** 2 / sum(n * n) as effective_categories
    from categories
),

sizes as (
    select
        count(*) as n_items,
        count(*) filter (len(choices) = 0) as n_open_ended,
        avg(nullif(len(choices), 0)) as mean_choices,
        exact_sum(chance) / count(*) as guess_floor
    from items join guess_chances using (item_id)
)

select sizes.*, mix.* from sizes cross join mix
"""

_MODELS = """
select
    max(accuracy) as best_accuracy,
    max(chance_corrected) as best_chance_corrected,
    round(best_chance_corrected, 9) >= ? as saturated,
    (
        select first(like_for_like order by case like_for_like when false then 0 when true then 2 else 1 end)
        from model_comparisons
    ) as like_for_like
from leaderboard
where subset = 'all'
"""


def benchmark_health(workspace: Workspace, matrix: ScoreMatrix) -> pl.DataFrame:
    """Reads `model_comparisons`, so that table comes first."""
    row = workspace.query(_ITEMS).row(0, named=True) | workspace.query(_MODELS, SATURATED).row(0, named=True)
    row |= _key_balance(workspace) | {"n_models": len(matrix.models)}
    if matrix.models:
        row |= {
            "n_ranked_items": len(matrix.scores),
            "n_clusters": len(np.unique(matrix.clusters)),
            "saturation": float((matrix.scores == 1).all(axis=1).mean()),
            "unsolved": float((matrix.scores == 0).all(axis=1).mean()),
            "reliability": cronbach_alpha(group_sums(matrix.scores, matrix.clusters)[0]),
        }
    if len(matrix.models) > 1:
        typical = workspace.query(
            "select median(std_error) from model_comparisons where subset = 'all' and neighbours"
        )
        freedom = cluster_freedom(np.unique(matrix.clusters, return_counts=True)[1])
        row["detectable_gap"] = detectable_gap(typical.item() or np.nan, freedom)
    elif row["n_items"]:
        row["detectable_gap"] = detectable_gap(np.sqrt(2 * 0.5**2 / row["n_items"]), row["n_items"] - 1)
    return pl.DataFrame([row]).fill_nan(None)


def detectable_gap(std_error: float, freedom: float) -> float:
    """The minimum detectable effect of a two-sided t-test."""
    return float(np.minimum(1, special.stdtrit(freedom, np.array([1 - ALPHA / 2, POWER])).sum() * std_error))


def cronbach_alpha(parts: Floats) -> float | None:
    """`parts` is parts of the test by models."""
    n_parts, n_models = parts.shape
    if n_parts < 2 or n_models < MIN_MODELS_FOR_RELIABILITY or (total := parts.sum(axis=0).var()) < 1e-12:
        return None
    return float(n_parts / (n_parts - 1) * (1 - parts.var(axis=1).sum() / total))


def _key_balance(workspace: Workspace) -> dict[str, Any]:
    keys = workspace.query(
        """
        select answer, len(choices) as n_choices, count(*) as n
        from items where len(choices) > 1 and answer not like '%,%'
        group by answer, n_choices order by answer, n_choices
        """
    )
    if keys.is_empty():
        return {}
    n_choices, counts = keys["n_choices"].to_numpy(), keys["n"].to_numpy()
    letters = [letter(position) for position in range(n_choices.max())]
    observed = np.bincount(keys["answer"].replace_strict(letters, list(range(len(letters)))), counts, len(letters))
    chances = (np.arange(len(letters)) < n_choices[:, None]) / n_choices[:, None]
    top = int(observed.argmax())
    return {
        "top_key": letters[top],
        "top_key_share": float(observed[top] / counts.sum()),
        "top_key_expected": float(counts @ chances[:, top] / counts.sum()),
        "key_balance_p": key_balance_p(observed, chances, counts),
    }


def key_balance_p(observed: Ints, chances: Floats, counts: Ints) -> float | None:
    """Pearson's test, in the form that allows each group of items its own chances: a Wald test on the sum."""
    expected = counts @ chances
    tested = np.flatnonzero(expected >= MIN_EXPECTED)
    if expected.sum() - expected[tested].sum() < MIN_EXPECTED:
        tested = tested[:-1]  # the rest is too small to stand alone; what is not tested follows from the total
    if not tested.size:
        return None
    covariance = (np.diag(expected) - (chances.T * counts) @ chances)[np.ix_(tested, tested)]
    gap = (observed - expected)[tested]
    return float(special.chdtrc(len(tested), gap @ np.linalg.solve(covariance, gap)))
