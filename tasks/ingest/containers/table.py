"""The one shape that every file format is read into."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from itemlint.benchmark import RejectedRow
from itemlint.errors import InputError
from itemlint.tasks.ingest.limits import MAX_RAW_CHARS, MAX_REJECTED_SHARE
from itemlint.tasks.ingest.names import squash

LINE = "\0line"
"""The column of `Table.frame` that holds line numbers, named so that no file's column can be."""


class Record(NamedTuple):
    line: int
    """From 1; in a file that has no lines, the record's number."""
    fields: Mapping[str, Any]

    def get(self, name: str) -> Any:
        """A field, whatever the case, spaces and punctuation of its name; None where there is none."""
        wanted = squash(name)
        return next((value for key, value in self.fields.items() if squash(key) == wanted), None)


@dataclass
class Table:
    """A file, a member of an archive or a sheet of a workbook."""

    file: str
    format: str
    rows: list[Record] | pl.DataFrame
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    header: list[str] | None = None
    """The columns of a CSV file or a sheet. A record that was cut short has fewer."""
    envelope: Mapping[str, Any] = field(default_factory=dict)
    """The rest of a JSON object whose records are in one of its fields."""
    sheet: str | None = None

    @cached_property
    def records(self) -> list[Record]:
        if isinstance(self.rows, list):
            return self.rows
        return [Record(row.pop(LINE), row) for row in self.rows.iter_rows(named=True)]

    @cached_property
    def columns(self) -> list[str]:
        if isinstance(self.rows, pl.DataFrame):
            return [name for name in self.rows.columns if name != LINE]
        return self.header or list(dict.fromkeys(name for record in self.rows for name in record.fields))

    def frame(self, columns: Iterable[str]) -> pl.DataFrame:
        """`LINE` and these columns as text."""
        if isinstance(self.rows, pl.DataFrame):
            found = [self.rows[name] for name in columns]
            return pl.DataFrame([self.rows[LINE], *map(_text_column, found)])
        texts = {name: [_text(record.fields.get(name)) for record in self.rows] for name in columns}
        lines = pl.Series(LINE, [record.line for record in self.rows], pl.Int64)
        return pl.DataFrame([lines, *(pl.Series(name, cells, pl.String) for name, cells in texts.items())])


def rejection(file: str, line: int | None, reason: str, raw: object) -> RejectedRow:
    try:
        text = raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False, default=str)
    except RecursionError:
        text = "(nested too deeply to show)"
    return RejectedRow(file, line, printable(reason), printable(text[:MAX_RAW_CHARS]))


def printable(text: str) -> str:
    """Text that can be stored although the file held bytes that are none."""
    return text.encode(errors="backslashreplace").decode()


def place(row: RejectedRow) -> str:
    return row.file if row.line is None else f"{row.file}, line {row.line}"


def require_mostly_read(source: str, n_read: int, rejected: list[RejectedRow], hint: str = "") -> None:
    total = n_read + len(rejected)
    if rejected and len(rejected) > MAX_REJECTED_SHARE * total:
        raise InputError(
            f"{source}: {len(rejected):,} of {total:,} rows cannot be read. "
            f"The first is {place(rejected[0])}: {rejected[0].reason}. {hint}".strip()
        )


def _text(value: object) -> str | None:
    if value is None or value != value:
        return None
    return printable(json.dumps(value, default=str) if isinstance(value, list | dict) else str(value))


def _text_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return pl.Series(column.name, map(_text, column.to_list()), pl.String)
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
