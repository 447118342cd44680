"""A benchmark once it is read: what ingest hands to every later stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.finding import Label
from itemlint.item import Item, RejectedRow

DEFAULT_VARIANT = "default"

# The columns are described in sql/tables/predictions.sql.
PREDICTION_SCHEMA = pl.Schema(
    {
        "item_id": pl.String(),
        "model": pl.String(),
        "variant": pl.String(),
        "epoch": pl.Int32(),
        "prediction": pl.String(),
        "score": pl.Float64(),
        "unparsed": pl.Boolean(),
        "setup": pl.String(),
    }
)

Tables = Mapping[str, pl.DataFrame]
"""Rows for tables declared under sql/, by table name. The warehouse adds the `benchmark` column."""


@dataclass(frozen=True)
class Benchmark:
    config: BenchmarkConfig
    items: Sequence[Item]
    """In the file's order."""
    predictions: pl.DataFrame = field(default_factory=PREDICTION_SCHEMA.to_frame)
    labels: Sequence[Label] = ()
    train_items: Sequence[Item] = ()
    rejected: Sequence[RejectedRow] = ()
    n_items_rejected: int = 0
    """Those of the rejected rows that were meant as items."""
    origin: str | None = None
    revision: str | None = None
    """The commit that a Hub dataset was pinned to."""
    tables: Tables = field(default_factory=dict)
    warnings: Sequence[str] = ()
    """What the user should hear about although the audit goes on."""

    @property
    def name(self) -> str:
        return self.config.name
