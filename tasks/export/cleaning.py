"""Which items a cleaned benchmark keeps, in which form, and why the others go."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.base import require_known
from itemlint.errors import InputError
from itemlint.finding import FAMILIES, HUMAN
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import makes_calls
from itemlint.tasks.export.edits import Draft
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.recheck import DECIDED, Audit, decide, item_checks, raw_findings
from itemlint.tasks.warehouse.readback import Query

Ranking = Literal["hardest", "discriminating", "informative"]

MAX_ROUNDS = 20

# An item that weaker models do better on separates them the wrong way round, however much information it has.
_RANKINGS: dict[Ranking, str] = {
    "hardest": "order by expected_accuracy",
    "discriminating": "and discrimination > 0 order by discrimination desc",
    "informative": "and discrimination > 0 order by information desc",
}


@dataclass(frozen=True)
class Recipe:
    drop: Sequence[str] = ("any",)
    """Flaws and checks."""
    drop_unchecked: bool = False
    fix_keys: bool = False
    repairs: bool = False
    keep: int | None = None
    by: Ranking = "informative"


@dataclass
class Cleaned:
    items: list[Item] = field(default_factory=list)
    dropped: dict[str, list[dict[str, object]]] = field(default_factory=dict)
    """The reasons, by item."""
    unchecked: dict[str, int] = field(default_factory=dict)
    """For each flaw or check that was dropped, the kept items on which it is not known."""
    warnings: list[str] = field(default_factory=list)


def clean(query: Query, home: Home, draft: Draft, recipe: Recipe) -> Cleaned:
    """Cues, twins and suspect keys depend on the other items, so what is left is checked until it is clean."""
    audit = decide(draft.benchmark, draft.config, [draft.findings])
    _require_checked(audit, recipe.drop)
    cleaned = Cleaned(dropped=_flagged(audit, recipe, 0))
    ranked = _ranked(query, draft, recipe)
    for turn in range(1, MAX_ROUNDS + 1):
        cleaned.items = _choose(draft.benchmark.items, ranked, cleaned, recipe)
        audit = _recheck(home, draft, cleaned.items, recipe)
        if not (flagged := _flagged(audit, recipe, turn)):
            break
        cleaned.dropped |= flagged
    else:
        cleaned.items = [item for item in cleaned.items if item.item_id not in cleaned.dropped]
        cleaned.warnings.append(
            f"Items were still being flagged after {MAX_ROUNDS} rounds; an audit may find more."
        )
    _account(cleaned, draft, audit, recipe, set(ranked))
    return cleaned


def _require_checked(audit: Audit, names: Sequence[str]) -> None:
    known = {*FAMILIES, "any", *audit.findings["check_id"].unique()}
    checked = set(audit.states(names).drop_nulls("flawed")["flaw"].unique())
    for name in names:
        require_known(name, known, "--drop")
        if name not in checked:
            raise InputError(f"--drop: {name} was not checked, so nothing can be dropped. check_rates says why.")


def _flagged(audit: Audit, recipe: Recipe, turn: int) -> dict[str, list[dict[str, object]]]:
    states = audit.states(recipe.drop)
    flawed = audit.flaws.filter("flawed").select("item_id", family="flaw", in_flaw=True)
    reasons = (
        audit.findings.filter(status="flagged")
        .join(flawed, on=["item_id", "family"], how="left")
        .join(states.filter("flawed"), on="item_id")
        .filter(
            (pl.col("flaw") == pl.col("check_id"))
            | (pl.col("in_flaw") & ((pl.col("flaw") == pl.col("family")) | (pl.col("flaw") == "any")))
        )
        .select("item_id", reason="family", check="check_id", source="source", evidence="evidence")
        .unique()
        .sort("item_id", "reason", "check")
    )
    dropped: dict[str, list[dict[str, object]]] = {}
    for reason in reasons.iter_rows(named=True):
        dropped.setdefault(reason.pop("item_id"), []).append(reason | {"round": turn})
    if recipe.drop_unchecked:
        for item_id, flaw, _ in states.filter(pl.col("flawed").is_null()).iter_rows():
            dropped.setdefault(item_id, [{"reason": "unchecked", "check": flaw}])
    return dropped


def _ranked(query: Query, draft: Draft, recipe: Recipe) -> list[str]:
    """Best first. An item that was edited for the export is left out: its parameters describe its old form."""
    if recipe.keep is None:
        return []
    name = draft.benchmark.name
    ranked = query(f"select item_id from item_parameters where benchmark = ? {_RANKINGS[recipe.by]}, item_id", name)
    if ranked.is_empty():
        raise InputError(f"--keep needs item_parameters, which take 5 or more models; {name} has none.")
    return [item_id for item_id in ranked["item_id"] if item_id not in draft.edits]


def _choose(items: Sequence[Item], ranked: Sequence[str], cleaned: Cleaned, recipe: Recipe) -> list[Item]:
    pool = ranked if recipe.keep else [item.item_id for item in items]
    chosen = set([item_id for item_id in pool if item_id not in cleaned.dropped][: recipe.keep])
    if not chosen:
        raise InputError("No item would be left. Drop less: see flaw_rates for how many items each flaw takes.")
    return [item for item in items if item.item_id in chosen]


def _recheck(home: Home, draft: Draft, items: Sequence[Item], recipe: Recipe) -> Audit:
    """Code decides afresh. What it cannot decide, and what judges and people said, stands."""
    ids = pl.col("item_id").is_in([item.item_id for item in items])
    subset = Benchmark(draft.benchmark.config, items, draft.benchmark.predictions.filter(ids))
    stored = draft.findings.filter(ids)
    wanted = set(recipe.drop)
    checks = [
        check
        for check in item_checks()
        if not makes_calls(check) and wanted & {"any", check.family, *check.check_ids(draft.config)}
    ]

    async def run() -> list[pl.DataFrame]:
        async with Engine(draft.config, home, dry=True) as engine:
            return await raw_findings(checks, Context(subset, draft.config, engine.caller(subset)))

    fresh = asyncio.run(run())
    for findings in fresh:
        if len(failed := findings.filter(status="error")):
            raise InputError(f"The cleaned items cannot be checked again. {failed['evidence'][0]}")
        replaced = findings.filter(DECIDED, ~pl.col("advisory")).select("item_id", "check_id", outdated=True)
        stored = (
            stored.join(replaced, on=["item_id", "check_id"], how="left")
            .filter(pl.col("outdated").is_null() | (pl.col("source") == HUMAN))
            .drop("outdated")
        )
    return decide(subset, draft.config, [stored, *(findings.filter(DECIDED) for findings in fresh)])


def _account(cleaned: Cleaned, draft: Draft, audit: Audit, recipe: Recipe, ranked: set[str]) -> None:
    kept = {item.item_id for item in cleaned.items}
    for item in draft.benchmark.items:
        if item.item_id not in kept:
            reason = f"not_{recipe.by}" if item.item_id in ranked else "not_ranked"
            cleaned.dropped.setdefault(item.item_id, [{"reason": reason}])
    names = [*recipe.drop, *FAMILIES] if "any" in recipe.drop else recipe.drop
    unknown = audit.states(names).filter(pl.col("flawed").is_null(), pl.col("item_id").is_in(kept))
    cleaned.unchecked = dict(unknown.group_by("flaw").len().sort("flaw").iter_rows())
    cleaned.warnings += [
        f"The flaw `{name}` is not known for {count:,} of the items that were kept."
        for name, count in cleaned.unchecked.items()
    ]
    if recipe.keep and len(kept) < recipe.keep:
        cleaned.warnings.append(f"Only {len(kept):,} items could be kept, and not {recipe.keep:,}.")
