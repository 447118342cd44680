"""Query results as Markdown in which benchmark text stays text."""

import re

import polars as pl

MAX_ROWS = 60


def sections(rows: pl.DataFrame) -> str:
    """A heading and a table for each benchmark. The UI has room for about six columns."""
    parts = rows.partition_by("benchmark", as_dict=True, include_key=False, maintain_order=True)
    return "\n\n".join(f"### {_text(name)}\n\n{_table(part)}" for (name,), part in parts.items()) or "Nothing."


def _table(rows: pl.DataFrame) -> str:
    lines = [[_text(name) for name in rows.columns], ["---"] * rows.width]
    lines += [[_text(value) for value in row] for row in rows.head(MAX_ROWS).iter_rows()]
    rest = f"\n\n{len(rows) - MAX_ROWS} more rows are in the database." if len(rows) > MAX_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + rest


def _text(value: object) -> str:
    """The UI renders Markdown and HTML, so every sign that could start either is escaped."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    return re.sub(r"[\\`*\[\]<>|~&#$@:]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(value).split()))
