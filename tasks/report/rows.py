"""Query results as objects whose attributes are the columns."""

from collections import defaultdict
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from itemlint.tasks.warehouse.connection import Connection

Row = SimpleNamespace


def rows(db: Connection, sql: str) -> list[Row]:
    result = db.execute(sql)
    names = [column[0] for column in result.description]
    return [Row(**dict(zip(names, values, strict=True))) for values in result.fetchall()]


def grouped(found: Iterable[Row], column: str = "benchmark") -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in found:
        groups[getattr(row, column)].append(row)
    return groups


def keyed(found: Iterable[Row], column: str = "benchmark") -> dict[Any, Row]:
    return {getattr(row, column): row for row in found}
