"""`itemlint sql`."""

import csv
import json
import math
import sys
from collections.abc import Sequence
from contextlib import closing
from decimal import Decimal
from typing import Annotated, Any, Literal

import typer

from itemlint.cli.options import HomeOption
from itemlint.errors import InputError
from itemlint.home import Home

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})  # a query may open with a -- comment
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL, or - to read it from standard input.")],
    format: Annotated[
        Literal["table", "csv", "json"], typer.Option(help="json is one array of objects.")
    ] = "table",
    home: HomeOption = None,
) -> None:
    """Query the published tables."""
    import duckdb

    from itemlint.cli.output import print_table
    from itemlint.tasks.warehouse.connection import open_published

    if query.endswith(".sql") and not any(map(str.isspace, query)):
        raise InputError(f"To run a file, write: itemlint sql - < {query}")
    with closing(open_published(Home.at(home))) as db:
        try:
            result = db.execute(sys.stdin.read() if query == "-" else query)
            if result is None or not result.description:
                raise InputError("The query is empty.")
            header, rows = [column[0] for column in result.description], result.fetchall()
        except duckdb.Error as error:
            raise InputError(str(error)) from None
    {"table": print_table, "csv": _print_csv, "json": _print_json}[format](header, rows)


def _print_csv(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(_json(cell) if isinstance(cell, list | dict | bool) else cell for cell in row)


def _print_json(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if repeated := sorted({name for name in header if header.count(name) > 1}):
        raise InputError(
            f"JSON objects cannot repeat the column '{repeated[0]}'. Give one of them another name with AS."
        )
    print(_json([dict(zip(header, row, strict=True)) for row in rows]))


def _json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def _plain(value: Any) -> Any:
    """JSON has no decimals, NaN or infinity."""
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
