"""Fills `changes`: each benchmark's audit in this run, against its previous one."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.resources import files
from typing import Any, NamedTuple

import polars as pl

from itemlint.finding import FAMILIES
from itemlint.tasks.compare.matching import Matching, edited_parts, match_items
from itemlint.tasks.warehouse import catalog
from itemlint.tasks.warehouse.connection import connect, insert, select
from itemlint.tasks.warehouse.readback import to_items
from itemlint.tasks.warehouse.store import Store

# What the scripts in sql/changes/ read of each table.
_COMPARED = {
    "findings": "item_id, family, check_id, coalesce(model, '') as model, status, source, fingerprint, "
    "suggested_answer, is_flaw, from_predictions",
    "item_flaws": f"item_id, {', '.join(FAMILIES)}",
    "predictions": "item_id, model, variant, epoch, prediction, score",
    "leaderboard": "subset, model, rank",
}
_SETTINGS = (*FAMILIES, "statistics", "seed")

_LAST_AUDITS = """
select run_id, runs.run_number, version, config
from archive.audits join runs using (run_id)
where benchmark = ? order by runs.run_number desc limit 2
"""


class Change(NamedTuple):
    kind: str
    cause: str
    message: str
    item_id: str | None = None
    subject: str | None = None
    before: str | None = None
    after: str | None = None


def record_changes(store: Store, benchmarks: Sequence[str]) -> None:
    """Call it after the benchmarks are saved, and before publishing."""
    for benchmark in benchmarks:
        now, *earlier = store.query(_LAST_AUDITS, benchmark).iter_rows(named=True)
        if earlier:
            rows = _since(store, benchmark, earlier[0], now).with_columns(
                previous_run_id=pl.lit(earlier[0]["run_id"])
            )
        else:
            rows = _frame(
                [Change("first_audit", "benchmark", "The first audit: there is nothing to compare with.")]
            )
        store.append({"changes": rows.with_columns(benchmark=pl.lit(benchmark))})


def _since(store: Store, benchmark: str, then: dict[str, Any], now: dict[str, Any]) -> pl.DataFrame:
    changes = list(_setup_changes(then, now))
    rewritten = store.query(
        "select table_name from archive.versions where benchmark = ? and since_run = ?",
        benchmark,
        now["run_number"],
    )
    if not {"items", *_COMPARED} & set(rewritten["table_name"]):
        return _frame(changes)

    def both(table: str, columns: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        new = store.query(f"select {columns} from main.{table} where benchmark = ?", benchmark)
        if table not in rewritten["table_name"]:
            return new, new
        old = f"select {columns} from history.{table} where benchmark = ? and run_id = ?"
        return store.query(old, benchmark, then["run_id"]), new

    old_items, new_items = (to_items(rows.sort("position")) for rows in both("items", "*"))
    matching = match_items(old_items, new_items)
    with closing(connect()) as db:
        db.execute(f"create table changes ({catalog.definition(catalog.declared()['changes'].columns)})")
        insert(db, "changes", _frame([*changes, *_item_changes(matching)]).to_arrow())
        db.execute("set variable reordered = ?", [old_items != new_items])
        db.register("pairs", _pairs(matching).to_arrow())
        for table, columns in _COMPARED.items():
            for age, rows in zip(("old", "new"), both(table, columns), strict=True):
                db.register(f"{age}_{table}", rows.to_arrow())
        for script in sorted((files("itemlint.sql") / "changes").iterdir(), key=lambda file: file.name):
            db.execute(script.read_text("utf-8"))
        return select(db, "from changes order by kind, subject, subset, item_id, message")


def _setup_changes(then: dict[str, Any], now: dict[str, Any]) -> Iterator[Change]:
    if then["version"] != now["version"]:
        message = f"itemlint went from version {then['version']} to {now['version']}."
        yield Change("version_changed", "version", message, before=then["version"], after=now["version"])
    old, new = json.loads(then["config"]), json.loads(now["config"])
    for key in _SETTINGS:
        for name, before, after in _differences(key, old.get(key), new.get(key)):
            yield Change("settings_changed", "settings", f"The setting {name} changed.", None, key, before, after)


def _differences(name: str, old: Any, new: Any) -> Iterator[tuple[str, str, str]]:
    """A section's keys that only one version of itemlint has were changed by nobody."""
    if isinstance(old, dict) and isinstance(new, dict) and "." not in name:
        for key in sorted(old.keys() & new.keys()):
            yield from _differences(f"{name}.{key}", old[key], new[key])
    elif old != new:
        yield name, json.dumps(old), json.dumps(new)


def _item_changes(matching: Matching) -> Iterator[Change]:
    for item in matching.added:
        yield Change("item_added", "benchmark", "The item is new.", item.item_id, after=item.content_hash)
    for item in matching.removed:
        yield Change("item_removed", "benchmark", "The item was removed.", item.item_id, before=item.content_hash)
    renamed = 0
    for old, new in matching.pairs:
        if parts := edited_parts(old, new):
            message = f"Edited: {', '.join(parts)}."
            message += f" Its id was {old.item_id}." if old.item_id != new.item_id else ""
            yield Change("item_edited", "benchmark", message, new.item_id, None, old.content_hash, new.content_hash)
        else:
            renamed += old.item_id != new.item_id
    if renamed:
        yield Change(
            "items_renamed", "benchmark", f"{renamed:,} of the items have another id, and are as they were."
        )


def _pairs(matching: Matching) -> pl.DataFrame:
    rows = [
        *((old.item_id, new.item_id, old.content_hash != new.content_hash) for old, new in matching.pairs),
        *((item.item_id, None, False) for item in matching.removed),
        *((None, item.item_id, False) for item in matching.added),
    ]
    return pl.DataFrame(rows, {"old_id": pl.String, "item_id": pl.String, "edited": pl.Boolean}, orient="row")


def _frame(changes: Sequence[Change]) -> pl.DataFrame:
    return pl.DataFrame(changes, dict.fromkeys(Change._fields, pl.String), orient="row")
