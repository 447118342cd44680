"""A benchmark's items from a file, folder, glob or dataset."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from itemlint.benchmark import RejectedRow
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.ingest.containers.files import Blob, find_files, read_file, unpacked
from itemlint.tasks.ingest.containers.table import Table, rejection, require_mostly_read
from itemlint.tasks.ingest.ids import with_ids
from itemlint.tasks.ingest.item_files import UnknownLayout, describe, parse_file
from itemlint.tasks.ingest.parsing import AmbiguousKeys, Parsed
from itemlint.tasks.ingest.records import tables_in
from itemlint.tasks.ingest.splits import EVALUATION_SPLITS, category_of, in_split, split_of
from itemlint.tasks.ingest.validation import Validator, check_bounds


@dataclass
class ItemSet:
    items: list[Item] = field(default_factory=list)
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    inferred: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each file, what was taken for what."""
    origin: str | None = None
    revision: str | None = None


def read_items(source: str | Path | BenchmarkConfig, home: Home, validate: Validator = check_bounds) -> ItemSet:
    """The items of a path, or of a benchmark's `path` read with its settings."""
    config = source if isinstance(source, BenchmarkConfig) else BenchmarkConfig.model_validate(str(source))
    if config.path is None:
        raise InputError(f"The benchmark '{config.name}' has no `path`.")
    return _read_local(config.path, find_files(config.path), config, validate)


def _read_local(source: str, paths: list[Path], config: BenchmarkConfig, validate: Validator) -> ItemSet:
    single = paths == [Path(source)]
    root = source if Path(source).is_dir() else os.path.commonpath([path.parent for path in paths])
    found = ItemSet()
    if single:  # an archive's members are a folder's files
        blobs = list(unpacked(read_file(paths[0])))
        single, root = len(blobs) == 1, source if len(blobs) > 1 else root
        sources: dict[PurePath, Path | Blob] = {PurePath(os.path.relpath(b.name, root)): b for b in blobs}
    else:
        sources = {path.relative_to(root): path for path in paths}
    options = _split_options(source, list(sources), None if single else config.split)
    for split, names in options.items():
        found = _read_files(source, {name: sources[name] for name in names}, config, validate, not single)
        if split and not config.split:
            found.warnings.append(
                f"{source} holds several splits, of which {split} was read. Set `split` for another."
            )
        if any(item.answer is not None for item in found.items):
            break
    return found


def _split_options(source: str, names: list[PurePath], wanted: str | None) -> dict[str | None, list[PurePath]]:
    """The sets of files to try, in order."""
    splits = {split_of(name) for name in names}
    if wanted and splits != {None}:
        if chosen := [name for name in names if in_split(name, wanted)]:
            return {wanted: chosen}
        raise InputError(f"{source}: no split '{wanted}'; it has: {', '.join(sorted(filter(None, splits)))}")
    if wanted and (chosen := [name for name in names if in_split(name, wanted)]):
        return {wanted: chosen}
    if len(splits - {None}) < 2:
        return {None: names}
    return {split: [n for n in names if split_of(n) == split] for split in EVALUATION_SPLITS if split in splits}


def _read_files(
    source: str, files: dict[PurePath, Path | Blob], config: BenchmarkConfig, validate: Validator, named: bool
) -> ItemSet:
    found = ItemSet()
    tables: list[tuple[Blob, Table, str | None]] = []
    for name, file in files.items():
        for blob in [file] if isinstance(file, Blob) else unpacked(read_file(file)):
            sheets = tables_in(blob, config.columns.names(), config.encoding)
            tables += [(blob, table, category_of(name) if named else None) for table in sheets]
    results = _parse_all([(blob, table) for blob, table, _ in tables], config, found)
    batch = []
    for n, parsed in results.items():
        _, table, category = tables[n]
        if table.sheet and sum(tables[other][0] is tables[n][0] for other in results) > 1:
            category = table.sheet
        found.inferred[table.file] = describe(table, parsed)
        found.rejected += parsed.rejected
        found.warnings += parsed.warnings
        batch += [
            (table.file, record, replace(item, category=category) if category and not item.category else item)
            for record, item in parsed.entries
        ]
    failed = validate([item for _, _, item in batch]) if batch else {}
    found.rejected += [
        rejection(batch[n][0], batch[n][1].line, why, batch[n][1].fields) for n, why in failed.items()
    ]
    found.rejected.sort(key=lambda row: (row.file, row.line or 0))
    found.items, warnings = with_ids([item for n, (_, _, item) in enumerate(batch) if n not in failed])
    found.warnings += warnings
    require_mostly_read(source, len(found.items), found.rejected)
    return found


def _parse_all(tables: list[tuple[Blob, Table]], config: BenchmarkConfig, found: ItemSet) -> dict[int, Parsed]:
    """A table that holds no items is passed over aloud. One whose keys are in doubt follows the others."""
    results: dict[int, Parsed] = {}
    doubtful, unknown = [], []
    for n, (blob, table) in enumerate(tables):
        try:
            results[n] = parse_file(blob, table, config)
        except AmbiguousKeys:
            doubtful.append(n)
        except UnknownLayout as error:
            unknown.append(error)
    formats = {parsed.key_format for parsed in results.values()}
    for n in doubtful:
        results[n] = parse_file(*tables[n], config, next(iter(formats)) if len(formats) == 1 else None)
    if not results:
        raise unknown[0]
    found.warnings += [f"Passed over {error}" for error in unknown]
    return dict(sorted(results.items()))
