"""The review sheet: which items go on it, and how it is written so that a spreadsheet runs none of it."""

import csv
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from itemlint.config.base import require_known
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.hashing import digest
from itemlint.home import Home
from itemlint.item import letter
from itemlint.tasks.export.originals import protect_originals
from itemlint.tasks.files import format_of, require_free, writing
from itemlint.tasks.review.labels import standing_labels
from itemlint.tasks.warehouse.readback import Query, audited, known_flaws, published, stored_config, stored_items

# Each column with its width in a workbook.
COLUMNS = {
    "benchmark": 14,
    "item_id": 12,
    "category": 14,
    "question": 60,
    "choices": 45,
    "key": 6,
    "flaw": 22,
    "evidence": 45,
    "suggested_answer": 11,
    "flawed": 9,
    "corrected_answer": 11,
    "note": 30,
    "ref": 12,
}
TO_FILL = ("flawed", "corrected_answer", "note")
MAX_CELL_CHARS = 32_000  # Excel holds 32,767

_GUIDE = """\
Each row asks whether an item has the flaw that it names. Fill in the yellow columns.
flawed: yes or no. Leave it empty if you are not sure. undo withdraws a verdict that was imported before.
corrected_answer: the right choice's letter, where the key is wrong. Several are written A,C.
To report another flaw, copy the row and change its flaw. Sort and delete rows freely; keep the column ref.
Then run: itemlint review import FILE"""

_FAMILIES = {
    "contamination": "the item is on the web or in training text",
    "shortcut": "the key can be told from the choices alone",
    "writing": "the item breaks two or more writing rules",
    "label_error": "the key is wrong, or there is no single right answer",
    "duplicate": "the item repeats an earlier one",
}


def reference(benchmark: str, item_id: str, content_hash: str) -> str:
    """Names an item as it was. Spreadsheets turn ids like 007 or 3-1 into numbers and dates, but not this."""
    return f"r{digest(benchmark, item_id, length=12)}x{content_hash[:12]}"


def export_sheet(
    home: Home, path: Path, benchmarks: Sequence[str], flaw: str | None, limit: int, random: bool, force: bool
) -> pl.DataFrame:
    """Returns the questions that went on the sheet."""
    format = format_of(path, ("xlsx", "csv"))
    if random and not flaw:
        raise InputError("--random asks one question of every item that it draws; name it with --flaw.")
    with published(home) as query:
        protect_originals(query, path)
        require_free(path, force)
        names = audited(query, benchmarks)
        if flaw:
            require_known(flaw, known_flaws(query), "--flaw")
        meanings = _meanings([stored_config(query, name) for name in names])
        questions = _questions(query, names, flaw, limit, random)
    if not questions.is_empty():
        rows = [_cells(question) for question in questions.iter_rows(named=True)]
        with writing(path) as draft:
            _write_csv(draft, rows) if format == "csv" else _write_workbook(draft, rows, meanings)
    return questions


def _questions(query: Query, names: Sequence[str], flaw: str | None, limit: int, random: bool) -> pl.DataFrame:
    answered = [
        [name, label.item_id, label.check_id]
        for name in names
        for label in standing_labels(query, name, stored_items(query, name))
    ]
    queue = (files("itemlint.sql") / "review_queue.sql").read_text("utf-8")
    return query(queue, names, flaw, limit, random, answered)


def _meanings(configs: Sequence[Config]) -> dict[str, str]:
    rules = {name: rule for config in configs for name, rule in config.writing.rulebook().items()}
    return _FAMILIES | {name: rule.fails_when for name, rule in rules.items() if rule.fails_when}


def _cells(row: dict[str, Any]) -> list[str]:
    twin = row["twin_question"] and f"\nThe earlier item:\n{row['twin_question']}\n{_listed(row['twin_choices'])}"
    cells = row | {
        "question": "\n\n".join(filter(None, (row["passage"], row["question"]))),
        "choices": _listed(row["choices"]),
        "key": row["answer"],
        "evidence": (row["evidence"] or "") + (twin or ""),
        "ref": reference(row["benchmark"], row["item_id"], row["content_hash"]),
    }
    texts = [cells.get(name) or "" for name in COLUMNS]
    return [text if len(text) <= MAX_CELL_CHARS else f"{text[:MAX_CELL_CHARS]} [cut short]" for text in texts]


def _listed(choices: Sequence[str]) -> str:
    return "\n".join(f"{letter(at)}. {choice}" for at, choice in enumerate(choices))


def _write_csv(path: Path, rows: Sequence[Sequence[str]]) -> None:
    """CSV has no cell types, so an apostrophe goes before whatever could open a formula. The BOM is for Excel."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(COLUMNS)
        writer.writerows([re.sub(r"\A(?=[\t\r]|\s*[-=+@＝＋－＠])", "'", cell) for cell in row] for row in rows)


def _write_workbook(path: Path, rows: Sequence[Sequence[str]], meanings: Mapping[str, str]) -> None:
    with xlsxwriter.Workbook(path) as book:
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        plain, heading = book.add_format(text), book.add_format(text | {"bold": True, "bottom": 1})
        to_fill = book.add_format(text | {"bg_color": "#FFF6D5", "border": 1, "border_color": "#D9D9D9"})
        sheet = book.add_worksheet("Review")
        for column, (name, width) in enumerate(COLUMNS.items()):
            sheet.set_column(column, column, max(width, len(name) + 4), plain)
            sheet.write_string(0, column, name, heading)
            for number, row in enumerate(rows, 1):
                # XlsxWriter takes text between <r> and </r> for markup of its own.
                cell = f"{row[column]} " if row[column].endswith("</r>") else row[column]
                sheet.write_string(number, column, cell, to_fill if name in TO_FILL else plain)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(COLUMNS) - 1)
        verdicts = list(COLUMNS).index("flawed")
        sheet.data_validation(
            1, verdicts, len(rows), verdicts, {"validate": "list", "source": ["yes", "no", "undo"]}
        )

        guide = book.add_worksheet("Guide")
        guide.set_column(0, 0, 120, plain)
        for number, line in enumerate([*_GUIDE.splitlines(), "", *(f"{k}: {v}" for k, v in meanings.items())]):
            guide.write_string(number, 0, line)
