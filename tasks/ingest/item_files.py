"""A table of items, with what its file adds: side keys, columns for a file without a header, and clear refusals."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from itemlint.config.benchmark import BenchmarkConfig, Columns, KeyFormat
from itemlint.errors import InputError
from itemlint.tasks.ingest import keys
from itemlint.tasks.ingest.cells import is_blank, unpack
from itemlint.tasks.ingest.containers.encoding import decode
from itemlint.tasks.ingest.containers.files import Blob, read_file
from itemlint.tasks.ingest.containers.table import Table
from itemlint.tasks.ingest.layout import WRAPPERS, flatten, series
from itemlint.tasks.ingest.names import STEM, squash
from itemlint.tasks.ingest.parsing import Parsed, looks_like_key, parse_items, usual_draft
from itemlint.tasks.ingest.splits import EVALUATION_SPLITS, split_name

_MAPPING_HINT = "Name the columns under `columns:` in the config (question, choices, answer)."
_PICTURE = re.compile(r"(image|img|picture|figure)(s|\d+|path|url|file)?")
_SIDE_FILES = ("{}-labels.lst", "{}_labels.lst", "{}-labels.txt", "{}_labels.txt", "{}.labels")


class UnknownLayout(InputError):
    """The table holds no items that can be recognised."""


def parse_file(blob: Blob, table: Table, config: BenchmarkConfig, if_ambiguous: KeyFormat | None = None) -> Parsed:
    if not table.records:
        cause = f": line {table.rejected[0].line} is {table.rejected[0].reason}" if table.rejected else ""
        raise UnknownLayout(f"{table.file}: no items found{cause}")
    if not table.named and not config.columns.question:
        config = config.model_copy(update={"columns": _by_position(table)})
    _require_layout(table, config.columns)
    parsed = parse_items(table, config, _side_keys(blob, table, config), if_ambiguous)
    if config.columns.choices is None:
        _require_choices(table, parsed)
    _choose_split(table, parsed, config.split)
    _warn_of_pictures(table, parsed)
    open_ended = [record.line for record, item in parsed.entries if item.reference is not None]
    if open_ended and any(item.choices for _, item in parsed.entries):
        parsed.warnings.append(
            f"{table.file}: {len(open_ended):,} items have no choices and were read as open-ended, "
            f"first at line {open_ended[0]}."
        )
    keyless = [record.line for record, item in parsed.entries if item.answer is None]
    if 0 < len(keyless) < len(parsed.entries):
        parsed.warnings.append(
            f"{table.file}: {len(keyless):,} of {len(parsed.entries):,} items have no key, first at line "
            f"{keyless[0]}. They are kept, but no model is scored on them."
        )
    elif keyless:
        parsed.warnings.append(
            f"{table.file}: no item has a key, so checks that need one do not run. "
            "If the keys are there, set `columns.answer` or `key_file`."
        )
    return replace(parsed, rejected=table.rejected + parsed.rejected, warnings=table.warnings + parsed.warnings)


def _choose_split(table: Table, parsed: Parsed, wanted: str | None) -> None:
    """For a file that holds several splits, told apart by a column."""
    if "split" not in map(squash, table.columns):
        return
    splits = [split_name(str(record.get("split"))) for record, _ in parsed.entries]
    if wanted and split_name(wanted) in splits:
        parsed.entries = [e for e, split in zip(parsed.entries, splits, strict=True) if split == split_name(wanted)]
    elif len(set(splits)) > 1:
        counts = ", ".join(f"{count:,} {split}" for split, count in Counter(splits).most_common(5))
        parsed.warnings.append(f"{table.file} mixes splits ({counts}), and all were read. Set `split` to keep one.")
    elif wanted and splits and splits[0] in ("train", *EVALUATION_SPLITS):
        parsed.warnings.append(
            f"{table.file}: `split` is {wanted}, but all its rows say {splits[0]}. They were read."
        )


def _by_position(table: Table) -> Columns:
    """MMLU's layout: the question, the choices, the key."""
    used = [name for name in table.columns if any(not is_blank(r.fields.get(name)) for r in table.records)]
    if len(used) < 4:
        return Columns()
    if all(str(record.fields.get(used[0], "")).strip().count(" ") == 0 for record in table.records):
        return Columns(id=used[0], question=used[1], choices=used[2:-1], answer=used[-1])
    return Columns(question=used[0], choices=used[1:-1], answer=used[-1])


def _require_layout(table: Table, columns: Columns) -> None:
    present = {name for record in table.records[:1000] for name in flatten(record.fields, columns)}
    listing = ", ".join(name[:40] for name in table.columns[:20])
    for name in columns.names():
        if squash(name) not in present:
            raise UnknownLayout(f"{table.file}: `columns` names '{name}', but the columns are: {listing}")
    if "filteredresps" in present or "adapter_spec" in table.envelope or "eval" in table.envelope:
        raise UnknownLayout(f"{table.file}: an evaluation log; give it as predictions, and its items are read too")
    if not columns.question and present.isdisjoint(STEM):
        raise UnknownLayout(f"{table.file}: unknown layout, with the columns: {listing}. {_MAPPING_HINT}")


def _require_choices(table: Table, parsed: Parsed) -> None:
    """Choices under unknown names must not turn a multiple-choice file into an open-ended one."""
    if not parsed.entries or any(item.choices for _, item in parsed.entries):
        return
    references = [item.reference for _, item in parsed.entries if item.reference]
    fields = {squash(name): value for name, value in usual_draft(parsed).fields.items()}
    lists = [
        value
        for name, cell in fields.items()
        if name not in parsed.drafts[0].layout.keys
        and isinstance(value := unpack(cell), list | dict)
        and len(value) > 1
    ]
    numbered = any(len(series(name[:-1], frozenset(fields))) > 1 for name in fields if name)
    small_numbers = all(text.isdecimal() and len(text) == 1 for text in references)
    if (
        not references
        or 2 * sum(map(looks_like_key, references)) > len(references)
        or (small_numbers and (lists or numbered or parsed.drafts[0].layout.keys == ("label",)))
        or _answers_are_choices(parsed)
        or any(references[0] in (value.values() if isinstance(value, dict) else value) for value in lists)
    ):
        raise UnknownLayout(
            f"{table.file}: no choices found among the columns: {', '.join(table.columns[:20])}. {_MAPPING_HINT} "
            "For open-ended items, set `choices: []` there."
        )


def _answers_are_choices(parsed: Parsed) -> bool:
    """Lists of accepted answers vary in length, or repeat themselves. Lists of choices do neither."""
    cells = [unpack(draft.key_cells.get("answers")) for draft in parsed.drafts]
    sizes = {len(cell) if isinstance(cell, list) and len(set(map(str, cell))) == len(cell) else 0 for cell in cells}
    return len(cells) > 1 and len(sizes) == 1 and min(sizes) > 1


def _warn_of_pictures(table: Table, parsed: Parsed) -> None:
    if not (columns := [name for name in table.columns if _PICTURE.fullmatch(squash(name))]):
        return
    if n := sum(any(not is_blank(record.fields.get(name)) for name in columns) for record, _ in parsed.entries):
        parsed.warnings.append(
            f"{table.file}: {n:,} of {len(parsed.entries):,} items have a picture, which is not read. "
            "Checks and judges see only their text."
        )


def _side_keys(blob: Blob, table: Table, config: BenchmarkConfig) -> dict[int, Any] | None:
    stem = PurePath(blob.name).name.removesuffix(".gz").rsplit(".", 1)[0]
    found = (blob.sibling(pattern.format(stem)) for pattern in _SIDE_FILES)
    side = read_file(Path(config.key_file)) if config.key_file else next(filter(None, found), None)
    if side is None:
        return None
    values = decode(side).text.rstrip().splitlines()
    # A line that could not be read has its key too.
    lines = sorted([(r.line, n) for n, r in enumerate(table.records)] + [(r.line or 0, -1) for r in table.rejected])
    if len(values) != len(lines):
        raise InputError(f"{side.name}: {len(values):,} keys for the {len(lines):,} items of {table.file}")
    return {n: value for (_, n), value in zip(lines, values, strict=True)}


def unread_columns(table: Table, parsed: Parsed) -> list[str]:
    """The columns that no item was read from, less those without a name."""
    read = {name for layout in {draft.layout for draft in parsed.drafts} for name in layout.fields}
    for draft in parsed.drafts[:1]:
        read |= set(WRAPPERS) - flatten(draft.fields, Columns()).keys()
    return [name for name in table.columns if squash(name) not in read and not name.isdecimal()]


def describe(table: Table, parsed: Parsed) -> dict[str, str]:
    """What was inferred, for `itemlint preview`."""
    if not parsed.drafts:
        return {"format": table.format}
    draft = usual_draft(parsed)
    layout = draft.layout
    choices = ", ".join(map(draft.name_of, filter(None, (layout.right, *layout.choices))))
    if not choices:
        choices = "the question's last lines" if draft.choices.texts else "none (open-ended)"
    if parsed.key_column and parsed.key_format:
        key = f"{draft.name_of(parsed.key_column)}, as {keys.DESCRIPTIONS[parsed.key_format]}"
    elif draft.choices.keys:
        key = draft.name_of(layout.right) if layout.right else "marked among the choices"
    else:
        key = draft.name_of(layout.keys[0]) if layout.keys and not draft.choices.texts else "none"
    optional = {"passage": layout.passage, "category": layout.category}
    unread = unread_columns(table, parsed)
    return {
        "format": table.format + ("" if table.named else ", no header"),
        "id": draft.name_of(layout.id) if layout.id else "derived from the content",
        "question": draft.name_of(layout.question),
        **{role: draft.name_of(name) for role, name in optional.items() if name},
        "choices": choices + (", without their letter labels" if parsed.stripped_letters else ""),
        "key": key,
        **({"not read": ", ".join(unread[:20])} if unread else {}),
    }
