"""The one shape that every file format is read into."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from itemlint.errors import InputError
from itemlint.item import RejectedRow
from itemlint.tasks.ingest.limits import MAX_RAW_CHARS, MAX_REJECTED_SHARE
from itemlint.tasks.ingest.names import squash

if TYPE_CHECKING:
    import polars as pl

LINE = "\0line"
"""The column of a frame that holds line numbers, named so that no file's column can be."""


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
    rows: "list[Record] | pl.DataFrame"
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    header: list[str] | None = None
    """The columns of a CSV file or a sheet. A record that was cut short has fewer."""
    named: bool = True
    """False where there is no header, and the columns are called by their numbers."""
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
        if not isinstance(self.rows, list):
            return [name for name in self.rows.columns if name != LINE]
        return self.header or list(dict.fromkeys(name for record in self.rows for name in record.fields))


def rejection(file: str, line: int | None, reason: str, raw: object) -> RejectedRow:
    try:
        text = raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False, default=str)
    except RecursionError:
        text = "(nested too deeply to show)"
    return RejectedRow(file, line, storable(reason), storable(text[:MAX_RAW_CHARS]))


def storable(text: str) -> str:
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
