"""The ranked models' scores as arrays, which every statistic starts from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemlint.finding import FLAWS
from itemlint.tasks.stats.clusters import item_clusters
from itemlint.tasks.warehouse.workspace import Workspace

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Past this share, as with a small sample, most flawed items are not found, and "no change" would mean nothing.
MAX_CUT_SHORT = 0.5


@dataclass(frozen=True)
class Flags:
    """One flaw, item by item."""

    flawed: Mask
    known: Mask
    circular: Mask
    cut_short: Mask

    @property
    def independent(self) -> Mask:
        """Flawed on other grounds than the ranked models' answers."""
        return self.flawed & ~self.circular

    @property
    def mostly_cut_short(self) -> bool:
        return bool(self.cut_short.sum() > MAX_CUT_SHORT * len(self.cut_short))


@dataclass(frozen=True)
class ScoreMatrix:
    """Items are in the order of their ids, so that moving a row in the file changes no result."""

    item_ids: pl.Series
    models: list[str]
    """Best first."""
    scores: Floats
    """Items by models."""
    flags: dict[str, Flags]
    clusters: Ints
    """A number per item, shared by items with one passage or in one duplicate group."""
    categories: Ints


def read_matrix(workspace: Workspace) -> ScoreMatrix:
    models = workspace.query("select model from leaderboard where subset = 'all' order by rank, model")["model"]
    items = workspace.query(
        """
        select item_id, dense_rank() over (order by category) as category
        from items semi join ranked_scores using (item_id) order by item_id
        """
    ).join(item_clusters(workspace), on="item_id", maintain_order="left")
    scores = workspace.query(
        """
        select score from ranked_scores join leaderboard using (model)
        where subset = 'all' order by item_id, rank, model
        """
    )["score"]
    return ScoreMatrix(
        items["item_id"],
        models.to_list(),
        scores.to_numpy().reshape(len(items), len(models)),
        {flaw: _read_flags(workspace, flaw) for flaw in FLAWS},
        items["cluster"].to_numpy(),
        items["category"].to_numpy(),
    )


def _read_flags(workspace: Workspace, flaw: str) -> Flags:
    states = workspace.query(
        """
        select flawed is true as flawed, flawed is not null as known, circular, cut_short
        from flaw_states semi join ranked_scores using (item_id)
        where flaw = ? order by item_id
        """,
        flaw,
    )
    return Flags(*(column.to_numpy() for column in states))
