"""People's labels on items."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from itemlint.config.base import suggest
from itemlint.config.benchmark import BenchmarkConfig, KeyFormat
from itemlint.errors import InputError
from itemlint.finding import FAMILIES, Family, Label
from itemlint.item import Item, RejectedRow, letter
from itemlint.tasks.ingest import keys, names
from itemlint.tasks.ingest.cells import RowError, as_id, as_text, is_blank
from itemlint.tasks.ingest.choices import Choices
from itemlint.tasks.ingest.containers.table import Record, Table, rejection, require_mostly_read
from itemlint.tasks.ingest.matching import SAME_ITEM, Match, Matcher, normal
from itemlint.tasks.ingest.names import first, squash
from itemlint.tasks.ingest.parsing import parse_embedded
from itemlint.tasks.ingest.records import read_tables
from itemlint.tasks.ingest.verdicts import as_verdict, is_clear, is_error

_VERDICT = ("flagged", "flawed", "isflagged", "isflawed", "verdict")
_MAYBE_VERDICT = ("status", "label")
"""These are a verdict only beside a flaw's name. Beside `error_type` they may be about the item, like its key."""
_CORRECTION = ("correctedanswer", "correctedkey", "correction")
_NOTE = ("note", "notes", "comment", "reason", "potentialreason", "evidence")


@dataclass
class LabelSet:
    labels: list[Label] = field(default_factory=list)
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _FileLabels(LabelSet):
    named: set[str] = field(default_factory=set)
    """The flaws that its rows are about."""
    undecided: set[str] = field(default_factory=set)
    """The items that it lists without a usable verdict."""


class _Row(NamedTuple):
    record: Record
    cells: dict[str, Any]
    """By squashed name, with every column of the table."""
    match: Match

    @property
    def correction(self) -> keys.Cell:
        """With the choices in the order that the row has them in."""
        value = next((self.cells[name] for name in _CORRECTION if not is_blank(self.cells.get(name))), None)
        return keys.Cell(value, Choices(tuple(self.match.item.choices[at] for at in self.match.order)))


def read_labels(config: BenchmarkConfig, items: Sequence[Item], rules: Collection[str]) -> LabelSet:
    """`rules` are the writing rules' ids, which a label may name as it may a family."""
    found, matcher = LabelSet(), Matcher(items)
    flaws: dict[str, Family] = dict.fromkeys(rules, "writing")
    flaws.update(zip(FAMILIES, FAMILIES, strict=True))
    for source in config.labels:
        own = _FileLabels()
        for table in read_tables(source.path, encoding=source.encoding):
            _read_table(table, config, matcher, flaws, own)
        found.labels += own.labels + (_unlisted(own, items, flaws) if source.complete else [])
        found.rejected += own.rejected
        found.warnings += own.warnings
    found.warnings += _contradictions(found.labels) + _only_flags(found.labels, len(items))
    return found


def _unlisted(own: _FileLabels, items: Sequence[Item], flaws: Mapping[str, Family]) -> list[Label]:
    listed = {(label.item_id, label.check_id) for label in own.labels}
    return [
        Label(item.item_id, flaws[name], name, False, "Not listed in a complete review.")
        for name in sorted(own.named)
        for item in items
        if (item.item_id, name) not in listed and item.item_id not in own.undecided
    ]


def _contradictions(labels: Sequence[Label]) -> list[str]:
    verdicts = Counter(said[:2] for said in {(x.item_id, x.check_id, x.flagged) for x in labels})
    if not (clashes := sorted(pair for pair, count in verdicts.items() if count > 1)):
        return []
    return [
        f"{len(clashes):,} labels contradict an earlier one, such as {clashes[0][1]} on {clashes[0][0]}. "
        "The later one stands."
    ]


def _only_flags(labels: Sequence[Label], n_items: int) -> list[str]:
    cleared = {label.check_id for label in labels if not label.flagged}
    counts = Counter(name for name, _ in {(label.check_id, label.item_id) for label in labels})
    if not (flaws := sorted(name for name, count in counts.items() if name not in cleared and count < n_items)):
        return []
    return [
        f"The labels on {', '.join(flaws)} only flag items and clear none. The other items stay unknown unless a "
        "check decides them, so the rate may be too high, up to 100%. If they were reviewed too, set "
        "`complete: true` on the label file in the config, and leave no row without a verdict."
    ]


def _read_table(
    table: Table, config: BenchmarkConfig, matcher: Matcher, flaws: Mapping[str, Family], own: _FileLabels
) -> None:
    present = set(map(squash, table.columns))
    if present.isdisjoint(("errortype", *names.FLAW, *_CORRECTION)) or present.isdisjoint(names.ID + names.STEM):
        raise InputError(
            f"{table.file}: labels need the column `id`, and `error_type` or `flaw`; "
            f"the columns are: {', '.join(table.columns[:20]) or 'none'}"
        )
    rows, unknown = _with_items(table, config, matcher)
    written = {squash(_word(row.cells, names.FLAW)) for row in rows}
    reviewed = sorted(name for name in flaws if squash(name) in written) or ["label_error"]
    formats = keys.candidates([row.correction for row in rows if row.match.item.choices])
    if config.key_format in formats:
        formats = [config.key_format]
    n_before, bad = len(own.labels), list(table.rejected)
    for row in rows:
        try:
            verdicts = _verdicts(row.cells, flaws, reviewed)
            own.labels += (labels := _labels(row, verdicts, flaws, formats))
            own.named.update(verdicts if _word(row.cells, names.FLAW) else (label.check_id for label in labels))
        except RowError as error:
            verdicts = {}
            bad.append(rejection(table.file, row.record.line, str(error), row.record.fields))
        if not verdicts:
            own.undecided.add(row.match.item.item_id)
    require_mostly_read(table.file, len(table.records) + len(table.rejected) - len(bad), bad)
    own.rejected += sorted(unknown + bad, key=lambda row: row.line or 0)
    own.warnings += table.warnings + _other_questions(table.file, rows)
    if len(own.labels) == n_before:
        own.warnings.append(f"{table.file} gave no label for any item of this benchmark.")


def _with_items(table: Table, config: BenchmarkConfig, matcher: Matcher) -> tuple[list[_Row], list[RejectedRow]]:
    """Each row with its item, by id or, in a file with no ids, by content; and the rows that have none."""
    empty = dict.fromkeys(map(squash, table.columns))
    id_column = first(names.ID, empty)
    content = {}
    if id_column is None:
        entries = parse_embedded(table.file, table.records, config, "index0").entries
        content = {id(record): item for record, item in entries}
    rows, unknown = [], []
    used: dict[str, Counter[int]] = {}
    for record in table.records:
        cells = empty | {squash(name): value for name, value in record.fields.items()}
        try:
            seen = content.get(id(record)) or Item(as_id(cells.get(id_column or "")) or "", "")
            match = matcher.match(seen, used.setdefault(_word(cells, names.FLAW), Counter()))
            if match is None:
                raise RowError(f"no item has the id {seen.item_id!r}" if id_column else "no item has this text")
            if match.difference:
                raise RowError(f"the label is for a version of {match.item.item_id} with other {match.difference}")
            rows.append(_Row(record, cells, match))
        except RowError as error:
            unknown.append(rejection(table.file, record.line, str(error), record.fields))
    return rows, unknown


def _other_questions(file: str, rows: Sequence[_Row]) -> list[str]:
    """Ids that are row numbers reach other items once a row is inserted. A question may be quoted in part."""
    lines = [
        row.record.line
        for row in rows
        if isinstance(quoted := row.cells.get("question"), str)
        and quoted.strip()
        and fuzz.partial_ratio(normal(quoted), normal(row.match.item.full_question)) < SAME_ITEM
    ]
    if not lines:
        return []
    return [
        f"{file}: {len(lines):,} rows quote another question than the item with their id has, first at line "
        f"{lines[0]}. They were applied by id. If the ids have shifted, remove that column to match by text."
    ]


def _word(cells: Mapping[str, Any], columns: Sequence[str]) -> str:
    return next((str(cells[name]).strip() for name in columns if not is_blank(cells.get(name))), "")


def _verdicts(cells: Mapping[str, Any], flaws: Collection[str], reviewed: Sequence[str]) -> dict[str, bool]:
    """By flaw. A row flags its item unless a column says otherwise. Left empty, that means "not looked at"."""
    if not (flaw := _word(cells, names.FLAW)):
        verdict = is_error(_word(cells, ["errortype"]))
        if "errortype" in cells and (stated := as_verdict(_word(cells, _VERDICT))) is not None:
            verdict = stated
        return {} if verdict is None else {"label_error": verdict}
    if is_clear(flaw):
        return dict.fromkeys(reviewed, False)
    name = next((name for name in flaws if squash(name) == squash(flaw)), None)
    if name is None:
        raise RowError(f"unknown flaw {flaw!r}; {suggest(flaw, list(flaws))}")
    column = first(_VERDICT + _MAYBE_VERDICT, cells)
    verdict = as_verdict(_word(cells, [column])) if column else True
    return {} if verdict is None else {name: verdict}


def _labels(
    row: _Row, verdicts: Mapping[str, bool], flaws: Mapping[str, Family], formats: list[KeyFormat]
) -> list[Label]:
    """Whatever flaw a row names, a key that it corrects is a `label_error`."""
    item, corrected = row.match.item, _corrected(row, formats)
    if corrected not in (None, item.answer):
        if verdicts.get("label_error") is False:
            raise RowError(f"the row clears the item, yet the key {item.answer} is corrected to {corrected}")
        verdicts = {**verdicts, "label_error": True}
    said = (_word(row.cells, ["errortype"]), _word(row.cells, _NOTE))
    note = as_text(": ".join(filter(None, said)), "the note") or None
    return [
        Label(item.item_id, flaws[name], name, flag, note, corrected if flag and name == "label_error" else None)
        for name, flag in verdicts.items()
    ]


def _corrected(row: _Row, formats: list[KeyFormat]) -> str | None:
    cell = row.correction
    if cell.value is None or not cell.choices.texts:
        return as_text(cell.value, "the corrected answer").strip() or None
    strict = str(cell.value).strip().isdecimal()
    readings = {keys.read_column([cell], format, strict)[0] for format in formats}
    if len(readings) > 1 or not (found := readings.pop() or keys.read_key(cell, "text")):
        raise RowError(f"the corrected answer {cell.value!r} does not name one of the choices; write its letter")
    return ",".join(map(letter, sorted(row.match.order[at] for at in found)))
