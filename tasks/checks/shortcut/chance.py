"""What the shortcut checks share: which items can be guessed at, and how a hit rate is held against chance."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from itemlint.item import Item
from itemlint.tasks.checks.base import Context, Unchecked
from itemlint.tasks.checks.duplicate.search import groups
from itemlint.tasks.checks.shortcut.cues import with_marks

# Strict, because a false alarm flags many items at once, and a suite has many benchmarks: at 0.05, half of all
# 15-benchmark suites with random keys would get one.
ALPHA = 0.001


def keyed(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.key is not None and len(item.choices) > 1]


def choice_table(context: Context, min_items: int) -> tuple[list[Item], pl.DataFrame]:
    """The items with one key, and a row per choice with the marks of the cues.

    `row` indexes the items, and `group` is the row of the first item among its duplicates.
    """
    items = keyed(context.benchmark.items)
    table = _choice_table(tuple(context.benchmark.items), context.config.duplicate.near) if items else None
    if table is None or table["group"].n_unique() < min_items:
        raise Unchecked(f"It needs at least {min_items} different multiple-choice items with one key each.")
    return items, table


@lru_cache(1)
def _choice_table(every_item: tuple[Item, ...], near: bool) -> pl.DataFrame:
    items, firsts = keyed(every_item), groups(every_item, near)
    rows: dict[str, int] = {}
    columns = {
        "group": [rows.setdefault(firsts.get(it.item_id, it.item_id), row) for row, it in enumerate(items)],
        "size": [len(item.choices) for item in items],
        "key": [item.key for item in items],
        "category": [item.category for item in items],
    }
    of_items = pl.DataFrame(columns, schema_overrides={"category": pl.String}).with_row_index("row")
    table = of_items[np.repeat(np.arange(len(items)), of_items["size"])].with_columns(
        pl.col("row").set_sorted(),
        text=pl.Series([choice for item in items for choice in item.choices]),
        position=pl.int_range(pl.len()).over("row"),
    )
    return with_marks(table.with_columns(is_key=pl.col("position") == pl.col("key")))


def at_least(hits: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> NDArray[np.float64]:
    """The binomial upper tail. It errs high where `chance` is a mean of unequal ones (Hoeffding 1956)."""
    from scipy.special import betainc

    hits, trials = np.asarray(hits, float), np.asarray(trials, float)
    return np.where(hits > 0, betainc(np.maximum(hits, 1), trials - hits + 1, np.asarray(chance, float)), 1.0)
