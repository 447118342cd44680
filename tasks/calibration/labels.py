"""Labelled items for calibration: a file that holds the items too, or labels on a benchmark's items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

from itemlint.benchmark import Benchmark
from itemlint.config.base import require_known, suggest
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.finding import FAMILIES, Family, Label
from itemlint.hashing import digest
from itemlint.item import Item, RejectedRow
from itemlint.tasks.calibration.question_match import QUESTION_MATCH
from itemlint.tasks.checks.runner import all_checks
from itemlint.tasks.ingest import names
from itemlint.tasks.ingest.cells import RowError, as_text
from itemlint.tasks.ingest.containers.table import Record, Table, place, rejection, require_mostly_read
from itemlint.tasks.ingest.names import squash
from itemlint.tasks.ingest.parsing import parse_items
from itemlint.tasks.ingest.records import read_tables
from itemlint.tasks.ingest.verdicts import as_verdict, is_error

WHOLE_FILE = "all"
REVIEWS = "reviews"

_VERDICT = ("flagged", "flawed", "label")
_GUESS = "inferredquestion"

# BenchMarker's public files name exam questions human_*, and these NLP benchmarks.
_EXAM_PREFIX = "human_"
_NLP = frozenset(
    ("aquarat", "arc", "cqa", "hellaswag", "mmlu", "obqa", "piqa", "qasc", "satmath", "siqa", "truthfulqa")
)


class Expected(NamedTuple):
    """What people said a check should find on an item."""

    label_set: str
    item_id: str
    check_id: str
    flawed: bool


@dataclass(frozen=True)
class LabelledItems:
    path: str
    benchmark: Benchmark
    """With no labels of its own, which would outrank the checks."""
    expected: Sequence[Expected]
    guesses: Mapping[str, str] = field(default_factory=dict)
    """The inferred question of each item that calibrates the question-matching judge."""
    warnings: Sequence[str] = ()


def known_checks(config: Config) -> dict[str, Family]:
    """What a label can be about: every check and rule, and each family as a whole."""
    known = {check_id: check.family for check in all_checks() for check_id in check.check_ids(config)}
    known[QUESTION_MATCH] = "shortcut"
    known.update(zip(FAMILIES, FAMILIES, strict=True))
    return known


def on_benchmark(path: str, benchmark: Benchmark, label_set: str = WHOLE_FILE) -> LabelledItems:
    """All of `benchmark`'s labels come from `path`."""
    latest = {(label.item_id, label.check_id): label.flagged for label in benchmark.labels}
    if not latest:
        raise InputError(f"{path} has no label on any item of {benchmark.name}.")
    expected = [Expected(label_set, *about, flawed) for about, flawed in latest.items()]
    return LabelledItems(path, replace(benchmark, labels=()), expected, warnings=benchmark.warnings)


def from_reviews(reviewed: Sequence[tuple[str, Item, Label]], config: Config) -> LabelledItems:
    """Imported reviews, a set for each benchmark. Only writing is judged on an item without its benchmark."""
    about = {"writing", *config.writing.rulebook()}
    kept = [
        (name, replace(item, item_id=item.content_hash), label)
        for name, item, label in reviewed
        if label.check_id in about
    ]
    if not kept:
        raise InputError(
            "No imported review is about writing. For the other flaws pass --benchmark, "
            "or else run `itemlint review import`."
        )
    expected = {(name, item.item_id, label.check_id): label.flagged for name, item, label in kept}
    items = {item.item_id: item for _, item, _ in kept}
    benchmark = Benchmark(BenchmarkConfig(name=REVIEWS), list(items.values()))
    left_out = len(reviewed) - len(kept)
    warnings = [f"{left_out:,} reviews are not about writing, and need --benchmark."] if left_out else []
    return LabelledItems(REVIEWS, benchmark, [Expected(*on, said) for on, said in expected.items()], {}, warnings)


def read_labelled_items(path: str, config: Config, check: str | None = None) -> LabelledItems:
    """`check` is what the labels are about, where the file has no column that says so."""
    known = known_checks(config)
    if check:
        require_known(check, known, "--check")
    items: dict[str, Item] = {}
    guesses: dict[str, str] = {}
    said: list[Expected] = []
    rejected: list[RejectedRow] = []
    warnings: list[str] = []
    for table in read_tables(path):
        layout = _layout(table, check)
        entries, unread = _items(table, layout)
        rejected += unread
        warnings += table.warnings
        for record, item in entries:
            try:
                guess = as_text(record.get(_GUESS), "the inferred question").strip()
                item = replace(item, item_id=digest(item.item_id, item.content_hash, guess))
                said.append(_expected(record, item, layout, known, guess))
            except RowError as error:
                rejected.append(rejection(table.file, record.line, str(error), record.fields))
                continue
            items[item.item_id] = item
            guesses |= {item.item_id: guess} if said[-1].check_id == QUESTION_MATCH else {}
    rejected.sort(key=lambda row: (row.file, row.line or 0))
    require_mostly_read(path, len(said), rejected)
    if not said:
        raise InputError(f"{path}: the file holds no labels.")

    latest = {label[:3]: label for label in said}
    if clashes := len(set(said)) - len(latest):
        warnings.append(f"{clashes:,} labels contradict an earlier one on the same item. The later one stands.")
    benchmark = Benchmark(BenchmarkConfig(name=PurePath(path).stem or "labels", path=path), list(items.values()))
    return LabelledItems(path, benchmark, list(latest.values()), guesses, warnings + _set_aside(rejected))


class _Layout(NamedTuple):
    verdict: str
    check_column: str | None
    check: str | None


def _layout(table: Table, check: str | None) -> _Layout:
    present = set(map(squash, table.columns))
    columns = ", ".join(table.columns[:20]) or "none"
    if present.isdisjoint(names.STEM):
        raise InputError(
            f"{table.file}: no column holds the question; the columns are: {columns}. "
            "For labels that name items by id, pass --benchmark."
        )
    if "errortype" in present:
        return _Layout("errortype", None, "label_error")
    if not (verdict := names.first(_VERDICT, present)):
        raise InputError(f"{table.file}: labels need the column `label`, with 1 or 0; the columns are: {columns}")
    if column := names.first(names.FLAW, present):
        return _Layout(verdict, column, None)
    if _GUESS in present:
        return _Layout(verdict, None, QUESTION_MATCH)
    if check or "contamination" in PurePath(table.file).name.lower():
        return _Layout(verdict, None, check or "web")
    raise InputError(f"{table.file}: add a column `flaw` that names each label's check, or pass --check.")


def _items(table: Table, layout: _Layout) -> tuple[list[tuple[Record, Item]], list[RejectedRow]]:
    """The verdict is hidden from the item reader, which would take `label` for a key."""
    bare = [
        Record(record.line, {name: cell for name, cell in record.fields.items() if squash(name) != layout.verdict})
        for record in table.records
    ]
    whole = {id(copy): record for copy, record in zip(bare, table.records, strict=True)}
    parsed = parse_items(Table(table.file, table.format, bare), BenchmarkConfig(name="labels"))
    return [(whole[id(copy)], item) for copy, item in parsed.entries], table.rejected + parsed.rejected


def _expected(record: Record, item: Item, layout: _Layout, known: Mapping[str, Family], guess: str) -> Expected:
    said = layout.check or as_text(record.get(layout.check_column or ""), "the check").strip()
    check_id = next((name for name in known if squash(name) == squash(said)), None)
    if check_id is None:
        raise RowError(f"unknown check or rule {said!r}; {suggest(said, list(known))}")
    flawed = _verdict(record.get(layout.verdict), layout.verdict)
    if check_id == QUESTION_MATCH:
        if not guess:
            raise RowError("the inferred question is empty")
        # As in the public file, `label` 1 says that the questions match, which is no shortcut.
        flawed ^= layout.verdict == "label"
    return Expected(_label_set(record), item.item_id, check_id, flawed)


def _verdict(cell: object, column: str) -> bool:
    read = is_error if column == "errortype" else as_verdict
    if (flawed := read(as_text(cell, "the label"))) is None:
        raise RowError("the label is empty")
    return flawed


def _label_set(record: Record) -> str:
    dataset = as_text(record.get("dataset"), "the dataset").strip()
    return (
        "exam" if dataset.startswith(_EXAM_PREFIX) else "nlp" if squash(dataset) in _NLP else dataset or WHOLE_FILE
    )


def _set_aside(rejected: Sequence[RejectedRow]) -> list[str]:
    return [
        f"{len(rejected):,} rows were set aside. The first is {place(row)}: {row.reason}." for row in rejected[:1]
    ]
