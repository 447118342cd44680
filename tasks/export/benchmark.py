"""Writes a cleaned benchmark, its manifest and its task files."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.export.cleaning import Cleaned, Recipe, clean
from itemlint.tasks.export.edits import Draft, apply_repairs, fix_keys, read_draft
from itemlint.tasks.export.lm_eval import write_tasks
from itemlint.tasks.export.originals import protect_originals
from itemlint.tasks.files import format_of, require_free, writing
from itemlint.tasks.ingest.items import read_items
from itemlint.tasks.warehouse.readback import Query, only_audited, published

_AUDIT = """
select run_id, source, revision, n_rejected,
    exists (
        from reviews join runs using (run_id) where reviews.benchmark = $1 and runs.run_number > audits.run_number
    ) as has_later_reviews
from archive.audits join benchmarks using (benchmark)
where benchmark = $1 order by run_number desc limit 1
"""


def manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.manifest.json")


def tasks_folder(path: Path) -> Path:
    return path.with_name(f"{path.name}.lm_eval")


def export_benchmark(home: Home, path: Path, names: Sequence[str], recipe: Recipe, force: bool) -> dict[str, Any]:
    """Returns the manifest."""
    format = format_of(path, ("jsonl", "csv", "parquet"))
    with published(home) as query:
        name = only_audited(query, names)
        protect_originals(query, path)
        require_free(path, force)
        audit = query(_AUDIT, name).row(0, named=True)
        if audit.pop("has_later_reviews"):
            raise InputError(f"Reviews of {name} were imported after its last audit. Run the audit again first.")
        draft = read_draft(query, name)
        if recipe.fix_keys:
            fix_keys(draft)
        if recipe.repairs:
            apply_repairs(query, draft)
        cleaned = clean(query, home, draft, recipe)
        lucky = _lucky_guesses(query, name, recipe)
    with writing(path) as file:
        _write_items(_rows(cleaned.items, draft), file, format)
        sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    tasks = write_tasks(tasks_folder(path), path.stem, cleaned.items)
    manifest = {
        "benchmark": name,
        **audit,
        "itemlint": version("itemlint"),
        "file": path.name,
        "sha256": sha256,
        "recipe": asdict(recipe),
        "lm_eval_tasks": tasks,
        "warnings": [
            *cleaned.warnings,
            *lucky,
            *_caveats(draft, recipe, audit, len(cleaned.items) - sum(tasks.values())),
            *_columns_left_out(draft.benchmark.config, home),
        ],
        **_changes(draft, cleaned),
    }
    with writing(manifest_path(path)) as file:
        file.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")
    return manifest


def _rows(items: Sequence[Item], draft: Draft) -> pl.DataFrame:
    """Columns that no item fills are left out."""
    columns: dict[str, list[Any]] = {
        "id": [item.item_id for item in items],
        "category": [item.category for item in items],
        "passage": [item.passage for item in items],
        "question": [item.question for item in items],
        "choices": [list(item.choices) or None for item in items],
        "answer": [item.answer for item in items],
        "written_by": [draft.edits.get(item.item_id, {}).get("written_by") for item in items],
    }
    return pl.DataFrame({name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)})


def _write_items(rows: pl.DataFrame, path: Path, format: str) -> None:
    if format == "parquet":
        rows.write_parquet(path)
    elif format == "jsonl":
        rows.write_ndjson(path)
    else:
        if "choices" in rows:
            lists = [choices and json.dumps(choices, ensure_ascii=False) for choices in rows["choices"].to_list()]
            rows = rows.with_columns(choices=pl.Series(lists))
        rows.write_csv(path)


def _caveats(draft: Draft, recipe: Recipe, audit: dict[str, Any], n_unscored: int) -> list[str]:
    edits = {edit["edit"] for edit in draft.edits.values()}
    caveats = {
        "No key was corrected: only people's labels can do that.": recipe.fix_keys and "key" not in edits,
        "No item has an accepted rewrite; see `itemlint repair`.": recipe.repairs and "rewrite" not in edits,
        f"{audit['n_rejected']:,} input rows were never read; see rejected_rows.": audit["n_rejected"],
        f"The lm-eval task leaves out {n_unscored:,} items that have no key, or several.": n_unscored,
    }
    return [message for message, applies in caveats.items() if applies]


def _lucky_guesses(query: Query, name: str, recipe: Recipe) -> list[str]:
    if not {"any", "shortcut", "choices_only_model"} & set(recipe.drop):
        return []
    doubtful = "benchmark = ? and not guessable and shortcut_rate > 0 and shortcut_rate_by_chance is not null"
    return [
        f"The picks of {method} do not clearly beat chance, so items dropped as shortcuts may be lucky guesses."
        for method in query(f"select method from guessability where {doubtful} order by method", name)["method"]
    ]


def _columns_left_out(source: BenchmarkConfig, home: Home) -> list[str]:
    """The store holds only the items, so the source is read for their names, where that needs no network."""
    if source.path and Path(source.path).is_absolute():
        with suppress(InputError):
            unread = read_items(source, home).unread
            return [f"These columns of the source are not in the export: {', '.join(unread)}."] if unread else []
    return ["The export holds only the items. Any other columns of the source are not in it."]


def _changes(draft: Draft, cleaned: Cleaned) -> dict[str, Any]:
    edited = [{"id": it.item_id, **draft.edits[it.item_id]} for it in cleaned.items if it.item_id in draft.edits]
    reasons = Counter(name for said in cleaned.dropped.values() for name in {str(why["reason"]) for why in said})
    return {
        "n_items": len(draft.benchmark.items),
        "n_kept": len(cleaned.items),
        "n_dropped_for": dict(sorted(reasons.items())),
        "n_kept_unchecked": cleaned.unchecked,
        "edited": edited,
        "dropped": [
            {"id": item.item_id, "reasons": cleaned.dropped[item.item_id]}
            for item in draft.benchmark.items
            if item.item_id in cleaned.dropped
        ],
    }
