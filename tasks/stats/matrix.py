"""The ranked models' scores as arrays, which every statistic starts from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemlint.finding import FAMILIES
from itemlint.tasks.warehouse.workspace import Workspace

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

FLAWS = (*FAMILIES, "any")


@dataclass(frozen=True)
class Flags:
    """One flaw, item by item."""

    flawed: Mask
    known: Mask
    circular: Mask

    @property
    def independent(self) -> Mask:
        """Flawed on other grounds than the ranked models' answers."""
        return self.flawed & ~self.circular


@dataclass(frozen=True)
class ScoreMatrix:
    """Items are in the order of their ids, so that moving a row in the file changes no result."""

    item_ids: pl.Series
    models: list[str]
    """Best first."""
    scores: Floats
    """Items by models."""
    flags: dict[str, Flags]


def read_matrix(workspace: Workspace) -> ScoreMatrix:
    models = workspace.query("select model from leaderboard where subset = 'all' order by rank, model")["model"]
    item_ids = workspace.query("select distinct item_id from ranked_scores order by item_id")["item_id"]
    scores = workspace.query(
        """
        select score from ranked_scores join leaderboard using (model)
        where subset = 'all' order by item_id, rank, model
        """
    )["score"]
    return ScoreMatrix(
        item_ids,
        models.to_list(),
        scores.to_numpy().reshape(len(item_ids), len(models)),
        {flaw: _read_flags(workspace, flaw) for flaw in FLAWS},
    )


def _read_flags(workspace: Workspace, flaw: str) -> Flags:
    states = workspace.query(
        """
        select flawed is true as flawed, flawed is not null as known, circular
        from flaw_states semi join ranked_scores using (item_id)
        where flaw = ? order by item_id
        """,
        flaw,
    )
    return Flags(*(column.to_numpy() for column in states))
