"""`fix_ladder` and `ladder_verdicts`: who wins under each set of fixes, and does the published winner survive?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from itemlint.benchmark import Tables
from itemlint.finding import FAMILIES
from itemlint.tasks.stats.matrix import Floats, Mask, ScoreMatrix
from itemlint.tasks.stats.ranks import TIE_DECIMALS, best_ranks
from itemlint.tasks.stats.regrade import CORRECTED, NORMALIZED

TIE = "tie"

_REMOVALS = {f"without_{flaw}": flaw for flaw in sorted(FAMILIES)}


@dataclass(frozen=True)
class Rung:
    """The benchmark under one set of fixes."""

    fixes: tuple[str, ...]
    n: int
    totals: Floats
    contenders: frozenset[str]
    """The leader and the models within the margin of it. Empty where there is no contest."""

    @property
    def name(self) -> str:
        return "+".join(self.fixes) or "none"

    @property
    def winner(self) -> str | None:
        return TIE if len(self.contenders) > 1 else min(self.contenders, default=None)

    def verdict(self, other: "Rung") -> str | None:
        """Two outcomes agree if they have the same winner, or are ties that share a model."""
        if not (self.contenders and other.contenders):
            return None
        same_kind = (len(self.contenders) > 1) == (len(other.contenders) > 1)
        return "robust" if same_kind and self.contenders & other.contenders else "artifact"


def fix_ladder(
    matrix: ScoreMatrix, graded: Mapping[frozenset[str], Floats], corrected: Sequence[str], margin: float
) -> Tables:
    """`graded` comes from `regrade`, and `corrected` names the items that have a new key."""
    mended = matrix.item_ids.is_in(corrected).to_numpy()
    fixes = _fixes_that_apply(matrix, graded, mended)
    rungs = [
        _climb(matrix, chosen, graded[frozenset(chosen) & {NORMALIZED, CORRECTED}], mended, margin)
        for size in range(len(fixes) + 1)
        for chosen in combinations(fixes, size)
    ]
    return {
        "fix_ladder": pl.concat([_rows(matrix, rung, rungs[-1]) for rung in rungs], how="diagonal_relaxed"),
        "ladder_verdicts": _summary(matrix, rungs, margin),
    }


def _fixes_that_apply(matrix: ScoreMatrix, graded: Mapping[frozenset[str], Floats], mended: Mask) -> list[str]:
    forgives = any(
        not np.allclose(scores, graded[fixes | {NORMALIZED}], equal_nan=True) for fixes, scores in graded.items()
    )
    applies = {NORMALIZED: forgives, CORRECTED: mended.any()}
    applies |= {fix: matrix.flags[flaw].independent.any() for fix, flaw in _REMOVALS.items()}
    return [fix for fix, has_work in applies.items() if has_work]


def _climb(matrix: ScoreMatrix, fixes: tuple[str, ...], scores: Floats, mended: Mask, margin: float) -> Rung:
    removed = np.zeros(len(scores), dtype=np.bool_)
    if CORRECTED in fixes:
        removed[mended] = np.isnan(scores[mended]).any(axis=1)
    for flaw in (_REMOVALS[fix] for fix in fixes if fix in _REMOVALS):
        # A flag drawn from the models' answers must not choose among them, so only independent flags remove items.
        flawed = matrix.flags[flaw].independent
        removed |= flawed & ~mended if flaw == "label_error" and CORRECTED in fixes else flawed

    n, totals = int((~removed).sum()), scores[~removed].sum(axis=0)
    behind = (totals.max() - totals).round(TIE_DECIMALS)
    close = (behind == 0) | (behind < round(margin * n, TIE_DECIMALS))
    contenders = np.array(matrix.models)[close].tolist() if n and len(totals) > 1 else []
    return Rung(fixes, n, totals, frozenset(contenders))


def _rows(matrix: ScoreMatrix, rung: Rung, audited: Rung) -> pl.DataFrame:
    columns: dict[str, object] = {
        "model": matrix.models,
        "fixes": rung.name,
        "n_fixes": len(rung.fixes),
        "fully_audited": rung is audited,
        "n": rung.n,
    }
    if rung.n:
        columns |= {"accuracy": rung.totals / rung.n, "rank": best_ranks(rung.totals)}
    if rung.contenders:
        second, first = np.sort(rung.totals)[-2:]
        columns |= {
            "winner": rung.winner,
            "lead": (first - second) / rung.n,
            "contender": [model in rung.contenders for model in matrix.models],
            "verdict": rung.verdict(audited),
        }
    return pl.DataFrame(columns)


def _summary(matrix: ScoreMatrix, rungs: Sequence[Rung], margin: float) -> pl.DataFrame:
    published, audited = rungs[0], rungs[-1]
    changing = [rung for rung in rungs if rung.verdict(published) == "artifact"]
    reason = None
    if not published.contenders:
        reason = "A verdict needs two ranked models."
    elif not audited.contenders:
        reason = "No item is left once every flawed one is removed."
    row = {
        "margin": margin,
        "winner": published.winner,
        "audited_winner": audited.winner,
        "audited_fixes": audited.name,
        "n_audited": audited.n,
        "verdict": published.verdict(audited),
        "smallest_fixes": [rung.name for rung in changing if len(rung.fixes) == len(changing[0].fixes)],
        "unchecked_flaws": [
            flaw for flaw in FAMILIES if not matrix.flags[flaw].known.any() or matrix.flags[flaw].mostly_cut_short
        ],
        "reason": reason,
    }
    return pl.DataFrame(
        [row], schema_overrides=dict.fromkeys(("smallest_fixes", "unchecked_flaws"), pl.List(pl.String))
    )
