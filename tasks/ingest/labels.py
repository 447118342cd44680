"""People's labels on items."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from itemlint.config.base import suggest
from itemlint.config.benchmark import BenchmarkConfig, KeyFormat, LabelsFile
from itemlint.errors import InputError
from itemlint.finding import FAMILIES, Family, Label
from itemlint.item import Item, RejectedRow, letter
from itemlint.tasks.ingest import keys, names
from itemlint.tasks.ingest.cells import RowError, as_flag, as_id, as_text, is_blank
from itemlint.tasks.ingest.choices import Choices
from itemlint.tasks.ingest.containers.table import Record, Table, rejection, require_mostly_read
from itemlint.tasks.ingest.matching import Matcher
from itemlint.tasks.ingest.names import first, squash
from itemlint.tasks.ingest.parsing import parse_embedded
from itemlint.tasks.ingest.records import read_tables

_VERDICT = ("flagged", "flawed", "verdict", "status", "label")
_CORRECTION = ("correctedanswer", "correctedkey", "correction")
_NOTE = ("note", "notes", "comment", "reason", "potentialreason", "evidence")
_CLEAR = ("ok", "none", "clear", "clean", "noerror", "no", "false", "0", "pass")
_FLAGGED = ("flagged", "flawed", "fail")


@dataclass
class LabelSet:
    labels: list[Label] = field(default_factory=list)
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    undecided: set[str] = field(default_factory=set)
    """Items that the file in hand lists without a usable verdict. A complete file does not clear those."""


def read_labels(config: BenchmarkConfig, items: Sequence[Item], rules: Collection[str]) -> LabelSet:
    """`rules` are the writing rules' ids, which a label may name as it may a family."""
    found, matcher = LabelSet(), Matcher(items)
    flaws: dict[str, Family] = dict.fromkeys(rules, "writing")
    flaws.update(zip(FAMILIES, FAMILIES, strict=True))
    for source in config.labels:
        labels: list[Label] = []
        found.undecided.clear()
        for table in read_tables(source.path, encoding=source.encoding):
            labels += _read_table(table, config, matcher, flaws, found)
        found.labels += labels + _unlisted(source, labels, [i for i in items if i.item_id not in found.undecided])
    verdicts = Counter(pair[:2] for pair in {(x.item_id, x.check_id, x.flagged) for x in found.labels})
    if clashes := sorted(pair for pair, count in verdicts.items() if count > 1):
        found.warnings.append(
            f"{len(clashes):,} labels contradict an earlier one, such as {clashes[0][1]} on {clashes[0][0]}. "
            "The later one stands."
        )
    return found


def _unlisted(source: LabelsFile, labels: list[Label], items: Sequence[Item]) -> list[Label]:
    if not source.complete:
        return []
    listed = {(label.item_id, label.check_id) for label in labels}
    return [
        Label(item.item_id, family, check_id, False, "Not listed in a complete review.")
        for family, check_id in sorted({(label.family, label.check_id) for label in labels})
        for item in items
        if (item.item_id, check_id) not in listed
    ]


def _read_table(
    table: Table, config: BenchmarkConfig, matcher: Matcher, flaws: dict[str, Family], found: LabelSet
) -> list[Label]:
    present = set(map(squash, table.columns))
    if present.isdisjoint(("errortype", *names.FLAW, *_CORRECTION)) or present.isdisjoint(names.ID + names.STEM):
        raise InputError(
            f"{table.file}: labels need the column `id`, and `error_type` or `flaw`; "
            f"the columns are: {', '.join(table.columns[:20]) or 'none'}"
        )
    rows, unknown = _with_items(table, config, matcher)
    reviewed = {name for name in flaws if squash(name) in {squash(_word(row, names.FLAW)) for _, row, _ in rows}}
    corrections = [keys.Cell(_correction(row), Choices(item.choices)) for _, row, item in rows if item.choices]
    formats = keys.candidates(corrections)
    if config.key_format in formats:
        formats = [config.key_format]
    labels, bad = [], list(table.rejected)
    for record, row, item in rows:
        try:
            said = _labels(row, item, flaws, reviewed, formats)
        except RowError as error:
            said = []
            bad.append(rejection(table.file, record.line, str(error), record.fields))
        labels += said
        if not said:
            found.undecided.add(item.item_id)
    require_mostly_read(table.file, len(table.records) + len(table.rejected) - len(bad), bad)
    found.rejected += sorted(unknown + bad, key=lambda row: row.line or 0)
    found.warnings += table.warnings
    if not labels:
        found.warnings.append(f"{table.file} gave no label for any item of this benchmark.")
    return labels


def _with_items(
    table: Table, config: BenchmarkConfig, matcher: Matcher
) -> tuple[list[tuple[Record, dict[str, Any], Item]], list[RejectedRow]]:
    """Each row with its item, by id or, in a file with no ids, by content; and the rows that have none."""
    id_column = first(names.ID, set(map(squash, table.columns)))
    content = {}
    if id_column is None:
        entries = parse_embedded(table.file, table.records, config, "index0").entries
        content = {id(record): item for record, item in entries}
    rows, unknown = [], []
    used: dict[str, Counter[int]] = {}
    for record in table.records:
        row = {squash(name): value for name, value in record.fields.items()}
        try:
            seen = content.get(id(record)) or Item(as_id(row.get(id_column or "")) or "", "")
            match = matcher.match(seen, used.setdefault(_word(row, names.FLAW), Counter()))
            if match is None:
                raise RowError(f"no item has the id {seen.item_id!r}" if id_column else "no item has this text")
            if match.difference:
                raise RowError(f"the label is for a version of {match.item.item_id} with other {match.difference}")
            rows.append((record, row, match.item))
        except RowError as error:
            unknown.append(rejection(table.file, record.line, str(error), record.fields))
    return rows, unknown


def _word(row: dict[str, Any], columns: Sequence[str]) -> str:
    return next((str(row[name]).strip() for name in columns if not is_blank(row.get(name))), "")


def _correction(row: dict[str, Any]) -> Any:
    return next((row[name] for name in _CORRECTION if not is_blank(row.get(name))), None)


def _labels(
    row: dict[str, Any], item: Item, flaws: dict[str, Family], reviewed: set[str], formats: list[KeyFormat]
) -> list[Label]:
    note = as_text(_word(row, _NOTE), "the note") or None
    corrected = _corrected(_correction(row), item, formats)
    flaw, error_type = _word(row, names.FLAW), as_text(_word(row, ["errortype"]), "the error type")
    if not flaw:
        if not error_type and corrected in (None, item.answer):
            return []
        flagged = squash(error_type) not in _CLEAR
        note = ": ".join(filter(None, (error_type, note))) or None
        return [Label(item.item_id, "label_error", "label_error", flagged, note, corrected if flagged else None)]
    if squash(flaw) in _CLEAR:
        return [Label(item.item_id, flaws[name], name, False, note) for name in sorted(reviewed or {"label_error"})]
    name = next((name for name in flaws if squash(name) == squash(flaw)), None)
    if name is None:
        raise RowError(f"unknown flaw {flaw!r}; {suggest(flaw, list(flaws))}")
    verdict = _verdict(row)
    if verdict is None:
        return []
    return [Label(item.item_id, flaws[name], name, verdict, note, corrected if verdict else None)]


def _verdict(row: dict[str, Any]) -> bool | None:
    """A row flags its item unless a column says otherwise. Left empty, that column means "not looked at"."""
    if first(_VERDICT, row) is None:
        return True
    if not (word := _word(row, _VERDICT)):
        return None
    if (flag := as_flag(word)) is not None:
        return flag
    if squash(word) not in _FLAGGED + _CLEAR:
        raise RowError(f"the verdict {word!r} is neither yes nor no")
    return squash(word) in _FLAGGED


def _corrected(value: Any, item: Item, formats: list[KeyFormat]) -> str | None:
    if value is None or not item.choices:
        return as_text(value, "the corrected answer").strip() or None
    cell = keys.Cell(value, Choices(item.choices))
    readings = {keys.read_column([cell], format, strict=str(value).strip().isdecimal())[0] for format in formats}
    if len(readings) > 1 or not (found := readings.pop() or keys.read_key(cell, "text")):
        raise RowError(f"the corrected answer {value!r} does not name one of the choices; write its letter")
    return ",".join(map(letter, found))
