"""Precision, recall, F1 and Cohen's kappa, with intervals."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

CELLS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
DRAWS = 4000
# Jeffreys' half a count in each cell, without which four hits in four would have the interval 1 to 1.
PRIOR = 0.5


def metrics(counts: ArrayLike) -> dict[str, Floats]:
    """The last axis of `counts` is `CELLS`. NaN where a measure is undefined."""
    tp, fp, fn, tn = np.moveaxis(np.asarray(counts, dtype=float), -1, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "kappa": 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        }


def measure(counts_by_item: ArrayLike, seed: int) -> dict[str, float | int | None]:
    """The counts and measures of judge_agreement, from a row of `CELLS` for each item.

    The intervals come from Rubin's (1981) Bayesian bootstrap over items: one item's labels go together.
    """
    by_item = np.asarray(counts_by_item, dtype=int).reshape(-1, len(CELLS))
    totals = by_item.sum(axis=0)
    patterns, repeats = np.unique(by_item, axis=0, return_counts=True)
    rng = np.random.default_rng(seed)
    weights = rng.gamma(repeats, size=(DRAWS, len(repeats)))
    draws = metrics(weights @ patterns + rng.gamma(PRIOR, size=(DRAWS, len(CELLS))))

    row: dict[str, float | int | None] = {
        "n_items": len(by_item),
        **dict(zip(CELLS, map(int, totals), strict=True)),
    }
    for name, value in metrics(totals).items():
        low, high = np.quantile(draws[name], [0.025, 0.975])
        for column, number in ((name, value), (f"{name}_low", min(low, value)), (f"{name}_high", max(high, value))):
            row[column] = None if np.isnan(value) else float(number)
    return row
