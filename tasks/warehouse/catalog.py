"""The tables declared under sql/, a table a file.

A file opens with a comment that says what a row is, then a `create table` whose every column ends in a comment.
In marts/ and staging/ an `insert` follows. In overviews/ a `select` over all benchmarks follows. A table with a
`run_id` column is a log that runs append to. Any other holds each benchmark's latest audit.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from itertools import takewhile
from typing import Literal, NamedTuple, get_args

Folder = Literal["tables", "staging", "marts", "overviews"]

_COLUMN = re.compile(r'\s+"?(?P<name>\w+)"?\s+(?P<type>[\w\[\]]+),?\s+-- (?P<comment>.+)')


class Column(NamedTuple):
    name: str
    type: str
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    folder: Folder
    comment: str
    columns: tuple[Column, ...]
    query: str

    @property
    def is_log(self) -> bool:
        return any(column.name == "run_id" for column in self.columns)


def definition(columns: Sequence[Column]) -> str:
    return ", ".join(f'"{column.name}" {column.type}' for column in columns)


@cache
def declared() -> dict[str, Table]:
    tables = [
        _parse(file.name.removesuffix(".sql"), folder, file.read_text("utf-8"))
        for folder in get_args(Folder)
        if (directory := files("itemlint.sql") / folder).is_dir()
        for file in directory.iterdir()
        if file.name.endswith(".sql")
    ]
    return {table.name: table for table in sorted(tables, key=lambda table: table.name)}


def stored() -> list[Table]:
    """The tables whose rows are kept in the warehouse."""
    return [table for table in declared().values() if table.folder != "staging"]


def per_benchmark() -> list[Table]:
    return [table for table in stored() if not table.is_log and table.folder != "overviews"]


def in_order(*folders: Folder) -> list[Table]:
    """The folders' tables that have a query, each after those that it reads."""
    tables = {table.name: table for table in declared().values() if table.query and table.folder in folders}
    inputs = {
        name: sorted(set(re.findall(r"\b(?:from|join)\s+(\w+)", table.query)) & tables.keys() - {name})
        for name, table in tables.items()
    }
    return [tables[name] for name in TopologicalSorter(inputs).static_order()]


def _parse(name: str, folder: Folder, text: str) -> Table:
    heading, opening, rest = text.partition(f"create table {name} (\n")
    body, closing, query = rest.partition("\n);")
    if not (heading.startswith("--") and opening and closing):
        raise ValueError(f"sql/{folder}/{name}.sql must open with a comment and `create table {name} (`")
    columns = []
    for line in body.splitlines():
        if not (match := _COLUMN.fullmatch(line)):
            raise ValueError(f"sql/{folder}/{name}.sql: expected `name type, -- comment` in {line!r}")
        columns.append(Column(**match.groupdict()))
    comment = " ".join(line[2:].strip() for line in takewhile(str.strip, heading.splitlines()))
    return Table(name, folder, comment, tuple(columns), query.strip())
