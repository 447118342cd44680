"""Reads a filled review sheet into `reviews`: all of it, or, where a row cannot be understood, none."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from itemlint.config.base import suggest
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.finding import Family
from itemlint.home import Home
from itemlint.item import Item, letter
from itemlint.tasks.ingest.cells import RowError, as_flag, as_text
from itemlint.tasks.ingest.containers.table import Record, Table, place
from itemlint.tasks.ingest.names import squash
from itemlint.tasks.ingest.records import read_tables
from itemlint.tasks.review.labels import standing_labels
from itemlint.tasks.review.sheet import COLUMNS, reference
from itemlint.tasks.warehouse.readback import audited, known_flaws, published, stored_items
from itemlint.tasks.warehouse.store import open_store

MAX_SHOWN = 10
_NEEDED = ("ref", "flaw", "flawed")
_UNSURE = ("", "?", "-", "unsure", "not sure", "skip", "maybe", "n/a")
# A spreadsheet saves a tick box or TRUE in its own language.
_WORDS = {"flawed": True, "wahr": True, "vrai": True, "verdadero": True} | dict.fromkeys(
    ("ok", "falsch", "faux", "falso"), False
)


class Review(NamedTuple):
    benchmark: str
    item_id: str
    content_hash: str
    family: Family
    check_id: str
    flagged: bool | None
    corrected_answer: str | None
    note: str | None
    file: str
    line: int


@dataclass
class Intake:
    new: list[Review] = field(default_factory=list)
    n_known: int = 0
    """Verdicts that were stored already."""
    n_blank: int = 0
    lapsed: list[str] = field(default_factory=list)
    """The rows whose item was edited or removed since the sheet went out."""


def import_sheet(home: Home, path: Path) -> Intake:
    tables = _review_tables(path)
    with published(home) as query:
        flaws = known_flaws(query)
        items = {name: stored_items(query, name) for name in audited(query)}
        standing = {
            (name, label.item_id, label.check_id): (label.flagged, label.corrected_answer, label.note)
            for name in items
            for label in standing_labels(query, name, items[name])
        }
    by_ref = {reference(name, it.item_id, it.content_hash): (name, it) for name in items for it in items[name]}
    intake = Intake()
    for subject, review in _read(tables, by_ref, flaws, intake).items():
        said = None if review.flagged is None else (review.flagged, review.corrected_answer, review.note)
        if said == standing.get(subject):
            intake.n_known += 1
        else:
            intake.new.append(review)
    if intake.new:
        with open_store(home, Config(), "review") as store:
            store.append({"reviews": pl.DataFrame(intake.new, infer_schema_length=None)})
            store.publish()
    return intake


def _review_tables(path: Path) -> list[Table]:
    tables = list(read_tables(path, expected=COLUMNS))
    found = [table for table in tables if set(_NEEDED) <= set(map(squash, table.columns))]
    if not found:
        raise InputError(
            f"{path}: a review sheet needs the columns {', '.join(_NEEDED)}, as `review export` writes them. "
            "Labels of your own go under --labels."
        )
    return found


def _read(
    tables: list[Table], by_ref: Mapping[str, tuple[str, Item]], flaws: Mapping[str, Family], intake: Intake
) -> dict[tuple[str, str, str], Review]:
    reviews: dict[tuple[str, str, str], Review] = {}
    problems = [f"{place(row)}: {row.reason}" for table in tables for row in table.rejected]
    for table, record in ((sheet, row) for sheet in tables for row in sheet.records):
        where = f"{table.file}, line {record.line}"
        try:
            if _verdict(record) in _UNSURE and not _cell(record, "corrected_answer"):
                intake.n_blank += 1
            elif found := by_ref.get(_reference(record)):
                for review in _reviews(record, table.file, *found, flaws):
                    _enter(review, reviews)
            else:
                intake.lapsed.append(where)
        except RowError as error:
            problems.append(f"{where}: {error}")
    if intake.lapsed and not reviews and not problems:
        raise InputError(
            f"{intake.lapsed[0]}: no filled row is about an item of the latest audits. "
            "The items were edited since the sheet went out, or it belongs to another --home."
        )
    if problems:
        more = [f"And {len(problems) - MAX_SHOWN} more."] if len(problems) > MAX_SHOWN else []
        raise InputError(
            "\n".join([*problems[:MAX_SHOWN], *more, "Nothing was imported. Mend these and try again."])
        )
    return reviews


def _enter(review: Review, reviews: dict[tuple[str, str, str], Review]) -> None:
    subject = review.benchmark, review.item_id, review.check_id
    other = reviews.get(subject, review)
    keys = {review.corrected_answer, other.corrected_answer} - {None}
    if other.flagged != review.flagged or len(keys) > 1:
        raise RowError(f"line {other.line} says otherwise about {review.check_id} on this item")
    notes = "\n".join(dict.fromkeys(filter(None, (other.note, review.note))))
    reviews[subject] = other._replace(corrected_answer=next(iter(keys), None), note=notes or None)


def _cell(record: Record, name: str) -> str:
    return as_text(record.get(name), name).strip()


def _verdict(record: Record) -> str:
    return _cell(record, "flawed").casefold().strip("'.!")


def _reference(record: Record) -> str:
    ref = _cell(record, "ref").lstrip("'").lower()
    if not re.fullmatch("r[0-9a-f]{12}x[0-9a-f]{12}", ref):
        raise RowError("its ref is missing or damaged; copy it from the sheet as it went out")
    return ref


def _reviews(
    record: Record, file: str, benchmark: str, item: Item, flaws: Mapping[str, Family]
) -> Iterator[Review]:
    def review(check_id: str, flagged: bool | None, corrected: str | None = None) -> Review:
        subject = benchmark, item.item_id, item.content_hash, flaws[check_id], check_id
        return Review(*subject, flagged, corrected, _cell(record, "note") or None, file, record.line)

    said, word = _cell(record, "flaw"), _verdict(record)
    flaw = next((name for name in flaws if squash(name) == squash(said)), None)
    if flaw is None:
        raise RowError(f"unknown flaw {said!r}; {suggest(said, list(flaws))}")
    if word == "undo":
        yield review(flaw, None)
        if flaw != "label_error" and _cell(record, "corrected_answer"):
            yield review("label_error", None)
        return
    flagged = _WORDS.get(word, as_flag(word))
    if flagged is None and word not in _UNSURE:
        raise RowError(f"flawed is {_cell(record, 'flawed')!r}; write yes or no, or leave it empty")
    corrected = _corrected(_cell(record, "corrected_answer"), item)
    if corrected not in (None, item.answer):
        if flagged is False and flaws[flaw] == "label_error":
            raise RowError(f"flawed is no, yet the key {item.answer} is corrected to {corrected}")
        yield review("label_error", True, corrected)
    elif flagged is None:
        raise RowError("corrected_answer repeats the key; if the key is right, write no under flawed")
    if flagged is not None:
        yield review(flaw, flagged)


def _corrected(text: str, item: Item) -> str | None:
    """Letters, or a choice's text. A number is never a position: people count from 0 or from 1."""
    if not text or not item.choices:
        return (item.answer if text == f"'{item.answer}" else text) or None
    letters = [letter(at) for at in range(len(item.choices))]
    named = set(re.split(r"(?:\bAND\b|[\s,;&().'])+", text.upper())) - {""}
    if named and named <= set(letters):
        return ",".join(name for name in letters if name in named)
    same = [name for name, choice in zip(letters, item.choices, strict=True) if choice.strip() == text]
    if len(same) != 1 or text.isdecimal():
        raise RowError(f"corrected_answer is {text!r}; write a letter from A to {letters[-1]}")
    return same[0]
