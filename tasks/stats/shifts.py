"""`ranking_shifts`: does removing a flaw's items move the ranking more than removing random items does?"""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from itemlint.tasks.stats.inference import ALPHA, holm
from itemlint.tasks.stats.matrix import Flags, Floats, Mask, ScoreMatrix
from itemlint.tasks.stats.ranks import best_ranks, kendall, spearman

# Two models can only keep or swap their places, which is no correlation.
MIN_MODELS = 3

# Draws times items held at once, which keeps the work arrays to a few MB; and the fewest draws worth a product.
BLOCK_CELLS = 200_000
MIN_BLOCK = 8


def ranking_shifts(matrix: ScoreMatrix, resamples: int, seed: int) -> pl.DataFrame:
    rows = {flaw: {"flaw": flaw} | _describe(matrix, flags) for flaw, flags in matrix.flags.items()}
    tested = {flaw: matrix.flags[flaw] for flaw, row in rows.items() if row["reason"] is None}
    sizes = {int(mask.sum()) for flags in tested.values() for mask in (flags.flawed, flags.independent)}
    null = _random_spearmans(matrix.scores, sizes - {0}, resamples, seed)

    # Flaws that remove the same items, as `any` often does, are one test.
    family: dict[bytes, float] = {}
    for flaw, flags in tested.items():
        rows[flaw]["p_value"] = p_value = _p_value(matrix.scores, flags.flawed, null)
        if not flags.circular.any():
            family[flags.flawed.tobytes()] = p_value
        elif flags.independent.any():
            rows[flaw]["p_independent"] = _p_value(matrix.scores, flags.independent, null)

    adjusted = dict(zip(family, holm(np.array(list(family.values()))).tolist(), strict=True))
    for flaw, flags in tested.items():
        p_adjusted = None if flags.circular.any() else adjusted[flags.flawed.tobytes()]
        rows[flaw] |= {"p_adjusted": p_adjusted, "significant": p_adjusted is not None and p_adjusted <= ALPHA}
    return pl.DataFrame(list(rows.values())).fill_nan(None)


def _describe(matrix: ScoreMatrix, flags: Flags) -> dict[str, Any]:
    """All of a row but its test."""
    before, after = matrix.scores.sum(axis=0), matrix.scores[~flags.flawed].sum(axis=0)
    row: dict[str, Any] = {
        "n_models": len(matrix.models),
        "n_items": len(matrix.scores),
        "n_removed": int(flags.flawed.sum()) if flags.known.any() else None,
        "circular": bool(flags.circular.any()),
        "reason": _why_undefined(before, after, flags),
    }
    if flags.known.any() and not flags.flawed.all():
        row["models"] = matrix.models
        for side, totals in (("before", before), ("after", after)):
            ranks = best_ranks(totals)
            row[f"ranks_{side}"] = ranks.tolist()
            row[f"winner_{side}"] = ", ".join(sorted(np.array(matrix.models)[ranks == 1]))
        row["winner_changed"] = row["winner_before"] != row["winner_after"]
    if row["reason"] is None:
        row |= {"spearman": float(spearman(before, after)), "kendall": kendall(before, after)}
    return row


def _why_undefined(before: Floats, after: Floats, flags: Flags) -> str | None:
    if len(before) < MIN_MODELS:
        return f"The test needs {MIN_MODELS} ranked models, and there are {len(before)}."
    if not flags.known.any():
        return "The flaw was not checked."
    if flags.mostly_cut_short:
        return f"Its checks were cut short on {flags.cut_short.sum():,} of {len(flags.cut_short):,} items."
    if not flags.flawed.any():
        return "No item is flagged."
    if flags.flawed.all():
        return "Every item is flagged."
    if best_ranks(before).max() == 1:
        return "All models tie on all items."
    if best_ranks(after).max() == 1:
        return "All models tie without the flagged items."
    return None


def _random_spearmans(scores: Floats, sizes: Collection[int], resamples: int, seed: int) -> dict[int, Floats]:
    """For each size, the Spearman after each of `resamples` random removals of that many items.

    One draw of lots serves every size, so a flaw's p-value does not depend on which other flaws were checked.
    """
    if not sizes:
        return {}
    rng = np.random.default_rng(seed)
    totals = scores.sum(axis=0)
    if np.isin(scores, (0, 1)).all():
        scores = scores.astype(np.float32)  # counts stay exact, and the product is twice as fast
    block = min(resamples, max(MIN_BLOCK, BLOCK_CELLS // max(scores.shape)))
    cuts = sorted(sizes)
    kept = np.empty((len(cuts), block, len(scores)), dtype=scores.dtype)
    drawn = []
    for _ in range(0, resamples, block):
        # Removing the items with the lowest lots is faster than a shuffle. Two lots tie at a cut, which keeps one
        # item more, in about three draws of a million at 12,000 items.
        lots = rng.integers(2**32, size=kept.shape[1:], dtype=np.uint32)
        np.greater_equal(lots, np.sort(lots).T[cuts, :, None], out=kept)
        drawn.append(spearman(totals, kept.reshape(-1, len(scores)) @ scores).reshape(len(cuts), block))
    return dict(zip(cuts, np.hstack(drawn)[:, :resamples], strict=True))


def _p_value(scores: Floats, removed: Mask, null: dict[int, Floats]) -> float:
    """Counts the observed removal among the draws (Phipson and Smyth 2010), so it is never zero."""
    observed = spearman(scores.sum(axis=0), scores[~removed].sum(axis=0))
    if np.isnan(observed):
        return np.nan
    draws = null[int(removed.sum())]
    return float((1 + (draws <= observed + 1e-12).sum()) / (1 + np.isfinite(draws).sum()))
