"""Ranks and their correlations, for many rankings at once."""

import numpy as np

from itemlint.tasks.stats.matrix import Floats, Ints

# Totals that agree to this many decimals are tied, as in sql/marts/leaderboard.sql.
TIE_DECIMALS = 6


def best_ranks(totals: Floats) -> Ints:
    """1 for the highest total along the last axis. Tied models share the best rank."""
    rounded = totals.astype(np.float64).round(TIE_DECIMALS)
    order = np.argsort(-rounded, axis=-1)
    descending = np.take_along_axis(rounded, order, axis=-1)
    opens_a_rank = np.diff(descending, axis=-1, prepend=np.inf) != 0
    places = np.maximum.accumulate(opens_a_rank * np.arange(1, totals.shape[-1] + 1), axis=-1)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, places, axis=-1)
    return ranks


def spearman(before: Floats, after: Floats) -> Floats:
    """Spearman's rho of `before` with each row of `after`. NaN where either is one big tie."""
    # The rank from the top less the rank from the bottom is twice the midrank, centred on zero.
    x, y = (best_ranks(totals) - best_ranks(-totals) for totals in (before, after))
    with np.errstate(invalid="ignore"):
        return np.asarray(y @ x / np.sqrt(float(x @ x) * (y * y).sum(axis=-1)))


def kendall(before: Floats, after: Floats) -> float:
    """Kendall's tau-b. Neither ranking may be one big tie."""
    x, y = (np.sign(np.subtract.outer(ranks, ranks)) for ranks in (best_ranks(before), best_ranks(after)))
    return float((x * y).sum() / np.sqrt(float(np.abs(x).sum()) * np.abs(y).sum()))
