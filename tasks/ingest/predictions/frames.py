"""A table's columns as text in polars, and scores among them."""

import json
from collections.abc import Iterable

import polars as pl

from itemlint.tasks.ingest.containers.table import LINE, Table, storable

_WORDS_FOR_SCORES = {"true": "1", "false": "0", "yes": "1", "no": "0", "correct": "1", "incorrect": "0"}


def text_frame(table: Table, columns: Iterable[str]) -> pl.DataFrame:
    """`LINE` and these columns. Lists and dicts become JSON."""
    rows = table.rows
    if not isinstance(rows, list):
        return pl.DataFrame([rows[LINE], *(_text_column(rows[name]) for name in columns)])
    texts = [pl.Series(name, [_text(record.fields.get(name)) for record in rows], pl.String) for name in columns]
    return pl.DataFrame([pl.Series(LINE, [record.line for record in rows], pl.Int64), *texts])


def as_score(text: pl.Expr) -> pl.Expr:
    """Null for anything but a number from 0 to 1 or a word for one."""
    word = text.str.strip_chars().str.to_lowercase().replace(_WORDS_FOR_SCORES).str.replace(",", ".")
    number = word.cast(pl.Float64, strict=False)
    return pl.when(number.is_between(0, 1)).then(number)


def _text(value: object) -> str | None:
    if value is None or value != value:
        return None
    return json.dumps(value, default=str) if isinstance(value, list | dict) else storable(str(value))


def _text_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return pl.Series(column.name, [_text(value) for value in column.to_list()], pl.String)
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
