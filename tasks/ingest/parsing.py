"""One table's records as items. What a single record leaves open is settled over all of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from itemlint.config.benchmark import BenchmarkConfig, Columns, KeyFormat
from itemlint.errors import InputError
from itemlint.item import Item, RejectedRow, letter
from itemlint.tasks.ingest import keys
from itemlint.tasks.ingest.cells import RowError, as_text, check_nesting, is_blank
from itemlint.tasks.ingest.choices import closing_lines, is_lettered, strip_letters
from itemlint.tasks.ingest.containers.table import Record, Table, rejection
from itemlint.tasks.ingest.keys import Cell, Keys
from itemlint.tasks.ingest.layout import Draft, flatten, read_draft
from itemlint.tasks.ingest.names import squash

SIDE_FILE = "side file"
"""Stands for a column's name where the keys come from a file of their own."""

_MIN_AGREEMENT = 0.8
"""A second column that agrees with the key less often than this holds something else, like a reviewer's verdict."""


class AmbiguousKeys(InputError):
    """The file alone does not tell how its keys are written."""


class Entry(NamedTuple):
    record: Record
    item: Item
    """Its id is the file's own, or empty."""


@dataclass
class Parsed:
    entries: list[Entry] = field(default_factory=list)
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    key_column: str | None = None
    key_format: KeyFormat | None = None
    stripped_letters: bool = False


def parse_items(
    table: Table,
    config: BenchmarkConfig,
    side_keys: dict[int, Any] | None = None,
    if_ambiguous: KeyFormat | None = None,
) -> Parsed:
    """`side_keys` go by a record's position in the table."""
    parsed, records = Parsed(), []
    for position, record in enumerate(table.records):
        try:
            check_nesting(record.fields)
            draft = _draft(table, record, config)
        except RowError as error:
            parsed.rejected.append(rejection(table.file, record.line, str(error), record.fields))
            continue
        if side_keys is not None:
            draft.key_cells = {SIDE_FILE: side_keys.get(position), **draft.key_cells}
        parsed.drafts.append(draft)
        records.append(record)
    _settle_choices(parsed)
    columns = _settle_keys(table.file, parsed, config, if_ambiguous)
    mostly_choices = 2 * sum(bool(draft.choices.texts) for draft in parsed.drafts) >= len(parsed.drafts)
    for n, (record, draft) in enumerate(zip(records, parsed.drafts, strict=True)):
        try:
            said = {name: column[n] for name, column in columns.items()}
            item = _multiple_choice(draft, said) if draft.choices.texts else _open_ended(draft, mostly_choices)
            parsed.entries.append(Entry(record, item))
        except RowError as error:
            parsed.rejected.append(rejection(table.file, record.line, str(error), record.fields))
    return parsed


def parse_embedded(
    file: str, records: list[Record], config: BenchmarkConfig, if_ambiguous: KeyFormat | None = None
) -> Parsed:
    """The items inside a log's rows. The benchmark's own settings apply where the rows have its columns."""
    present = {name for record in records[:1] for name in flatten(record.fields, config.columns)}
    fits = all(squash(name) in present for name in config.columns.names())
    settings = BenchmarkConfig(name=config.name, columns=config.columns if fits else Columns())
    return parse_items(Table(file, "", records), settings, if_ambiguous=config.key_format or if_ambiguous)


def _draft(table: Table, record: Record, config: BenchmarkConfig) -> Draft:
    if not table.header or len(record.fields) == len(table.header):
        return read_draft(record.fields, config.columns)
    # A row that was cut short is good if it lost only columns that are not read.
    cut = RowError(f"{len(record.fields)} cells under {len(table.header)} columns")
    whole = read_draft({name: record.fields.get(name, "") for name in table.header}, config.columns)
    kept = read_draft(record.fields, config.columns)
    if kept.key_cells.keys() != whole.key_cells.keys() or (not whole.key_cells and kept.layout != whole.layout):
        raise cut
    return whole


def _settle_choices(parsed: Parsed) -> None:
    inline = [(draft, *draft.inline) for draft in parsed.drafts if draft.inline]
    if 2 * len(inline) <= len(parsed.drafts):  # among open-ended items, "(a)" and "(b)" may be a question's parts
        inline = [each for each in inline if any(looks_like_key(str(key)) for key in each[0].key_cells.values())]
    closing = closing_lines([choices.texts[-1] for _, _, choices in inline])
    for draft, stem, choices in inline:
        *rest, last = choices.texts
        draft.question, draft.choices = stem, choices._replace(texts=(*rest, last.removesuffix(closing).rstrip()))
    lettered = [draft for draft in parsed.drafts if is_lettered(draft.choices.texts)]
    for draft in lettered:
        texts = strip_letters(draft.choices.texts, usual=2 * len(lettered) > len(parsed.drafts))
        parsed.stripped_letters |= texts != draft.choices.texts
        draft.choices = draft.choices._replace(texts=texts)


def _settle_keys(
    file: str, parsed: Parsed, config: BenchmarkConfig, if_ambiguous: KeyFormat | None
) -> dict[str, list[Keys | None]]:
    """The keys that each key column gives, the deciding column first."""
    columns: dict[str, list[Keys | None]] = {}
    cells = {
        name: [Cell(d.key_cells.get(name) if d.choices.texts else None, d.choices) for d in parsed.drafts]
        for name in dict.fromkeys(name for draft in parsed.drafts for name in draft.key_cells)
    }
    cells = {name: column for name, column in cells.items() if not all(map(keys.is_hidden, column))}
    marked = [draft.choices.keys or () for draft in parsed.drafts]
    if any(marked) and not config.columns.answer:
        columns["the choices' marks"] = list(marked)
    for name, column in cells.items():
        if not columns:
            others = [other for other in cells.values() if other is not column]
            parsed.key_column = name
            parsed.key_format = config.key_format or _format(file, parsed, column, others, if_ambiguous)
            columns[name] = keys.read_column(column, parsed.key_format, strict=bool(config.key_format))
            continue
        deciding = next(iter(columns.values()))
        readings = [keys.read_column(column, format) for format in keys.candidates(column)]
        second = min(readings, key=lambda reading: _disagreements(deciding, reading))
        if _disagreements(deciding, second) <= max(1, (1 - _MIN_AGREEMENT) * sum(key != () for key in second)):
            columns[name] = second
        else:
            parsed.warnings.append(
                f"{file}: the key was taken from {next(iter(columns))!r}. The column {name!r} mostly disagrees and "
                "was ignored; set `columns.answer` to say which holds the key."
            )
    return columns


def _disagreements(one: Sequence[Keys | None], other: Sequence[Keys | None]) -> int:
    return sum(a != b and a != () and b != () for a, b in zip(one, other, strict=True))


def _format(
    file: str, parsed: Parsed, column: list[Cell], others: list[list[Cell]], if_ambiguous: KeyFormat | None
) -> KeyFormat:
    formats = keys.candidates(column)
    if len(formats) == 1:
        return formats[0]
    for other in others:
        if len(known := keys.candidates(other)) == 1:
            reading = keys.read_column(other, known[0])
            best = min(formats, key=lambda format: _disagreements(keys.read_column(column, format), reading))
            if _disagreements(keys.read_column(column, best), reading) <= (1 - _MIN_AGREEMENT) * len(column):
                return best
    for hint in (parsed.drafts[0].layout.convention, if_ambiguous):
        if hint in formats:
            return hint
    example = next(cell.value for cell in column if not keys.is_hidden(cell))
    doubt = f"{file}: keys like {example!r} may be {' or '.join(keys.DESCRIPTIONS[f] for f in formats)}"
    setting = f"`key_format` to {' or '.join(formats)}"
    # Integers that index a list count from 0 in every dataset known, unless some key is out of that range.
    into_a_list = type(example) is int and len(parsed.drafts[0].layout.choices) == 1
    if into_a_list and None not in keys.read_column(column, "index0", strict=True):
        parsed.warnings.append(f"{doubt}. They were read as 0-based; set {setting} to be sure.")
        return "index0"
    raise AmbiguousKeys(f"{doubt}. Set {setting} in the config.")


def _multiple_choice(draft: Draft, said: dict[str, Keys | None]) -> Item:
    given = {name: found for name, found in said.items() if found != ()}
    key = next((found for found in given.values() if found), ())
    if given and not key:
        value = str(draft.key_cells[next(iter(given))])
        raise RowError(f"the key {value[:80]!r} names none of the {len(draft.choices.texts)} choices")
    conflict = None
    if len(set(given.values())) > 1:
        conflict = ", but ".join(
            f"{draft.name_of(name)} says {','.join(map(letter, found)) if found else repr(draft.key_cells[name])}"
            for name, found in given.items()
        )
    return Item(
        draft.id or "", draft.question, draft.choices.texts, key, None, draft.passage, draft.category, conflict
    )


def _open_ended(draft: Draft, mostly_choices: bool) -> Item:
    value = next((value for value in draft.key_cells.values() if not is_blank(value)), None)
    if isinstance(value, dict):  # SQuAD's {"text": [...]}, TriviaQA's {"value": ...}
        value = value.get("text") or value.get("value")
    reference = as_text(value[0] if isinstance(value, list) and value else value, "the answer")
    if mostly_choices and (not reference or looks_like_key(reference) or re.fullmatch(r"\d", reference)):
        raise RowError("the item has no choices")
    return Item(draft.id or "", draft.question, (), (), reference or None, draft.passage, draft.category)


def looks_like_key(reference: str) -> bool:
    return bool(re.fullmatch(r"\s*\(?[A-Ja-j]\)?\s*", reference))


def usual_draft(parsed: Parsed) -> Draft:
    """A record in the layout that most have."""
    [(layout, _)] = Counter(draft.layout for draft in parsed.drafts).most_common(1)
    return next(draft for draft in parsed.drafts if draft.layout == layout)
