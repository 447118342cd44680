"""Rows of cells, from a CSV file or a sheet: where the header is, and what the columns are called."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.table import Record, Table, rejection
from itemlint.tasks.ingest.names import HEADINGS, squash

HEAD_ROWS = 50
"""How many rows are looked at to find the delimiter and the header."""

_KEY_LIKE = re.compile(r"\s*([A-Za-z]|\d{1,2})\s*")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


class Header(NamedTuple):
    names: list[str]
    """A name for each position. Columns that have none are called by their number, from 1."""
    first_line: int
    """Where the data may start."""
    written: Sequence[str] | None


def count_headings(row: Row, expected: Collection[str]) -> int:
    names = {squash(cell) for cell in row.cells if len(cell) < 80}
    return len(names & HEADINGS) + len(names & set(map(squash, expected)))


def find_header(file: str, head: list[Row], expected: Collection[str]) -> Header:
    """`head` is the first rows that are not empty; `expected` adds to the column names that are known."""
    usual = Counter(len(row.filled) for row in head if len(row.filled) > 1).most_common(1)
    width = usual[0][0] if usual else 1
    rows = [row for row in head if len(row.filled) >= min(width, 2)]
    full = [row for row in rows if len(row.filled) >= width - 1]
    best = max(rows, key=lambda row: count_headings(row, expected))
    if count_headings(full[0], expected) and len(full[0].filled) >= len(best.filled):
        best = full[0]
    named = count_headings(best, expected) > (0 if best.line <= full[0].line else 1)
    if width > 3 and _has_no_header(full, best if named else None):
        return Header([str(n + 1) for n in range(max(len(row.cells) for row in full))], full[0].line, None)
    header = best if named else full[0]
    names = [cell.strip() or str(n + 1) for n, cell in enumerate(header.cells)]
    for name, count in Counter(squash(name) if squash(name) in HEADINGS else name for name in names).items():
        if count > 1:
            raise InputError(f"{file}, line {header.line}: {count} columns are named '{name}'; rename all but one")
    return Header(names, header.line + 1, header.cells)


def _has_no_header(rows: list[Row], likeliest: Row | None) -> bool:
    """MMLU's rows end in a key. So does the header `question,A,B,C,D`, and a row may have the choice "input"."""
    if not _KEY_LIKE.fullmatch(rows[0].filled[-1]):
        return False
    if likeliest is None:
        return True
    return bool(_KEY_LIKE.fullmatch(likeliest.filled[-1])) and len(likeliest.filled[0].split()) > 2


def to_table(file: str, format: str, header: Header, rows: list[Row]) -> Table:
    table = Table(file, format, [], header=header.names, named=header.written is not None)
    if above := sum(row.line < header.first_line - table.named for row in rows[:HEAD_ROWS]):
        table.format += f", after {above} title {'row' if above == 1 else 'rows'}"
    records, width = [], len(header.names)
    for row in rows:
        if row.line < header.first_line or row.cells == header.written:
            continue
        if len(row.cells) > width and any(cell.strip() for cell in row.cells[width:]):
            reason = f"{len(row.cells)} cells under {width} columns; quote text that holds the delimiter"
            table.rejected.append(rejection(file, row.line, reason, row.cells))
        else:
            records.append(Record(row.line, dict(zip(header.names, row.cells, strict=False))))
    table.rows = records
    return table
