"""`flaw_effects`: how accuracy differs on flawed items, among items that are otherwise alike."""

from typing import Any

import numpy as np
import polars as pl

from itemlint.finding import FAMILIES
from itemlint.tasks.stats.inference import ALPHA, group_sums, holm, t_test
from itemlint.tasks.stats.matrix import Floats, Ints, ScoreMatrix

# With fewer clusters than this on either side there is no test.
MIN_CLUSTERS = 5

# A few flawed items can score alike by chance, and their robust error is then near zero. Under this many effective
# clusters the larger of the robust and the classical error is used, as Angrist and Pischke (2009) advise.
FEW_CLUSTERS = 30

_ZERO = 1e-9


def flaw_effects(matrix: ScoreMatrix) -> pl.DataFrame:
    rows = [{"flaw": flaw} | _effect(matrix, flaw) for flaw in FAMILIES]
    p_values = np.array([np.nan if row["circular"] else row.get("p_value", np.nan) for row in rows])
    for row, p_adjusted in zip(rows, holm(p_values).tolist(), strict=True):
        if "p_value" in row:
            row |= {"p_adjusted": p_adjusted, "significant": p_adjusted <= ALPHA}
    return pl.DataFrame(rows).fill_nan(None)


def _effect(matrix: ScoreMatrix, flaw: str) -> dict[str, Any]:
    flags = matrix.flags[flaw]
    clean = flags.known & ~flags.flawed
    row: dict[str, Any] = {
        "n_flawed": int(flags.flawed.sum()),
        "n_clean": int(clean.sum()),
        "circular": bool(flags.circular.any()),
    }
    if not flags.known.any():
        return row | {"reason": "The flaw was not checked."}
    if not flags.flawed.any():
        return row | {"reason": "No item is flagged."}
    if not clean.any():
        return row | {"reason": "No item is known to be clean."}

    # Every model meets every item, so the regression on single answers, with an intercept per model, has the
    # coefficients of this one on the items' means.
    outcome = matrix.scores.mean(axis=1)
    row["raw_difference"] = float(outcome[flags.flawed].mean() - outcome[clean].mean())
    # Not knowing is a level of its own, so that it is never taken for clean.
    controls = [~matrix.flags[family].known for family in FAMILIES]
    controls += [matrix.flags[family].flawed for family in FAMILIES if family != flaw]
    y, x, n_controls = _partial_out(np.column_stack([outcome, flags.flawed, *controls]), matrix.categories)
    if x @ x < _ZERO:
        return row | {"reason": "The flagged items cannot be told from a category or from another flaw."}

    row["association"] = slope = float(x @ y / (x @ x))
    if min(len(np.unique(matrix.clusters[side])) for side in (flags.flawed, clean)) < MIN_CLUSTERS:
        return row | {"reason": f"A test needs {MIN_CLUSTERS} independent flawed items, and as many clean ones."}
    return row | _test(slope, x, y - slope * x, matrix.clusters, n_controls + 1)


def _partial_out(columns: Floats, categories: Ints) -> tuple[Floats, Floats, int]:
    """The first two columns less what the rest and the categories explain (Frisch-Waugh-Lovell); the terms used."""
    sums, sizes = group_sums(columns, categories)
    within = columns - (sums / sizes[:, None])[np.unique(categories, return_inverse=True)[1]]
    coefficients, _, rank, _ = np.linalg.lstsq(within[:, 2:], within[:, :2], rcond=_ZERO)
    y, x = (within[:, :2] - within[:, 2:] @ coefficients).T
    return y, x, int(rank) + len(sizes)


def _test(slope: float, x: Floats, residuals: Floats, clusters: Ints, n_terms: int) -> dict[str, Any]:
    """Cluster-robust errors (CR1), with the effective clusters of Carter, Schnepel and Steigerwald (2017)."""
    pulls, weights = group_sums(np.column_stack([x * residuals, x * x]), clusters)[0].T
    n, n_clusters = len(x), len(weights)
    effective = float(weights.sum() ** 2 / (weights @ weights))
    if n <= n_terms or effective < 2 or residuals @ residuals < _ZERO:
        return {"reason": "The controls leave too little variation for a test."}
    variance = n_clusters / (n_clusters - 1) * (n - 1) / (n - n_terms) * (pulls @ pulls) / weights.sum() ** 2
    if effective < FEW_CLUSTERS:
        variance = max(variance, residuals @ residuals / (n - n_terms) / weights.sum())
    test = t_test(np.array(slope), np.sqrt(variance), effective - 1)
    return {name: float(value) for name, value in test._asdict().items()}
