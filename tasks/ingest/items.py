"""A benchmark's items from a file, folder, glob or dataset."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.item import Item, RejectedRow
from itemlint.tasks.ingest.catalogue import look_up
from itemlint.tasks.ingest.containers.files import Blob, find_files, read_file, unpacked
from itemlint.tasks.ingest.containers.table import Table, rejection, require_mostly_read
from itemlint.tasks.ingest.hub import open_dataset
from itemlint.tasks.ingest.ids import with_ids
from itemlint.tasks.ingest.item_files import UnknownLayout, describe, parse_file, unread_columns
from itemlint.tasks.ingest.parsing import AmbiguousKeys, Parsed
from itemlint.tasks.ingest.records import tables_in
from itemlint.tasks.ingest.splits import SourceFile, category_of, split_of, split_options
from itemlint.tasks.ingest.validation import Validator, check_bounds


@dataclass
class ItemSet:
    items: list[Item] = field(default_factory=list)
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    inferred: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each file, what was taken for what."""
    unread: list[str] = field(default_factory=list)
    """The columns that no item was read from."""
    origin: str | None = None
    revision: str | None = None


def read_items(source: str | Path | BenchmarkConfig, home: Home, validate: Validator = check_bounds) -> ItemSet:
    """The items of a path, or of a benchmark's `path` read with its settings."""
    config = source if isinstance(source, BenchmarkConfig) else BenchmarkConfig.model_validate(str(source))
    if config.path is None:
        raise InputError(f"The benchmark '{config.name}' has no `path`.")
    address, split, origin = config.path, config.split, None
    if "://" not in address and not Path(address).is_absolute():
        entry = look_up(address)
        address, split, origin = entry.path, split or entry.split, entry.origin
    if "://" not in address:
        return _read_split(address, *_local_files(address), split, config, validate)
    dataset = open_dataset(address, home)

    def fetch(name: str) -> Blob:
        return read_file(dataset.download(name))._replace(name=f"hf://datasets/{dataset.repo}/{name}")

    found = _read_split(address, dataset.files, fetch, split, config, validate)
    return replace(found, origin=origin, revision=dataset.commit, warnings=dataset.warnings + found.warnings)


def _local_files(source: str) -> tuple[list[SourceFile], Callable[[str], Blob]]:
    paths = find_files(source)
    if paths != [Path(source)]:
        root = Path(source if Path(source).is_dir() else os.path.commonpath([path.parent for path in paths]))
        return [_described(path.relative_to(root)) for path in paths], lambda name: read_file(root / name)
    blobs = list(unpacked(read_file(paths[0])))
    if len(blobs) == 1:
        return [SourceFile(source, None, None)], lambda _: blobs[0]
    members = {os.path.relpath(blob.name, source): blob for blob in blobs}  # an archive is read like a folder
    return [_described(PurePath(name)) for name in members], members.__getitem__


def _described(relative: PurePath) -> SourceFile:
    return SourceFile(str(relative), split_of(relative), category_of(relative))


def _read_split(
    source: str,
    files: list[SourceFile],
    fetch: Callable[[str], Blob],
    wanted: str | None,
    config: BenchmarkConfig,
    validate: Validator,
) -> ItemSet:
    """A test split with hidden keys gives way to the next."""
    found = ItemSet()
    for split, chosen in split_options(source, files, wanted).items():
        tables = [
            (blob, table, file.category)
            for file in chosen
            for blob in unpacked(fetch(file.name))
            for table in tables_in(blob, config.columns.names(), config.encoding)
        ]
        found = _read_tables(source, tables, config, validate)
        if split:
            found.warnings.append(f"{source} holds several splits; {split} was read. Set `split` for another.")
        elif (train := [file.name for file in chosen if file.split == "train"]) and len(train) < len(chosen):
            found.warnings.append(
                f"{source}: {train[0]} looks like a train split, and was read as part of the benchmark. "
                "To leave it out, set `split`, or give the other files as the path."
            )
        if any(item.answer is not None for item in found.items):
            break
    return found


def _read_tables(
    source: str, tables: list[tuple[Blob, Table, str | None]], config: BenchmarkConfig, validate: Validator
) -> ItemSet:
    """Each table comes with the category that its file's name gives."""
    found = ItemSet()
    results = _parse_all([(blob, table) for blob, table, _ in tables], config, found)
    batch = []
    for n, parsed in results.items():
        _, table, category = tables[n]
        if table.sheet and sum(tables[other][0] is tables[n][0] for other in results) > 1:
            category = table.sheet
        found.inferred[table.file] = describe(table, parsed)
        found.unread += [name for name in unread_columns(table, parsed) if name not in found.unread]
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
