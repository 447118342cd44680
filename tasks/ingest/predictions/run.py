"""What every reader of predictions gives: rows as the log has them, not yet joined to the benchmark."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from itemlint.benchmark import DEFAULT_VARIANT
from itemlint.item import Item, RejectedRow


class Row(NamedTuple):
    line: int
    seen: int
    """The item, as a position in `Run.seen`."""
    model: str
    said: str | None = None
    """The answer as text: empty where the reply held none, and None where the log has no text."""
    position: int | None = None
    """The chosen one among the choices as seen, where the log settles it."""
    given: float | None = None
    """The log's own score."""
    epoch: int = 1
    variant: str = DEFAULT_VARIANT


ROW_SCHEMA = pl.Schema(
    {
        "line": pl.Int64(),
        "seen": pl.Int64(),
        "model": pl.String(),
        "said": pl.String(),
        "position": pl.Int64(),
        "given": pl.Float64(),
        "epoch": pl.Int32(),
        "variant": pl.String(),
    }
)


class Setup(NamedTuple):
    shots: int | None = None
    chain_of_thought: bool | None = None
    prompt: str | None = None

    def to_json(self) -> str | None:
        known = {name: value for name, value in self._asdict().items() if value is not None}
        return json.dumps(known, sort_keys=True) if known else None


@dataclass
class Run:
    file: str
    seen: list[Item]
    """The items as the models saw them, with whatever the file has of id, text and key."""
    rows: pl.DataFrame
    setup: Setup = field(default_factory=Setup)
    rejected: list[RejectedRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    in_prompt: bool = False
    """The questions may be wrapped in a prompt template."""
    plain: bool = False
    """A table, whose answers may be indexes or scores."""
    wide: bool = False
    """Its models are its columns, so one may be no model at all."""
    maybe_key: str | None = None
    """The column that the answers were read from, where its name would suit the key as well."""
    unread: list[str] = field(default_factory=list)
    """The columns that might hold the answers instead."""


def to_frame(rows: list[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, ROW_SCHEMA, orient="row")
