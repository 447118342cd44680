"""A trial's findings held against the labels."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.resources import files

import polars as pl

from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.tasks.calibration.labels import Expected
from itemlint.tasks.calibration.metrics import measure
from itemlint.tasks.calibration.trial import Trial
from itemlint.tasks.warehouse.connection import connect, select

# An item's labels settle whether it fails two rules only if they cover most. The public exam labels have 17 of 19.
MIN_SHARE_OF_RULES = 0.8


@dataclass(frozen=True)
class Agreement:
    rows: pl.DataFrame
    """For judge_agreement."""
    problems: Sequence[str]
    """What makes the calibration incomplete."""
    notes: Sequence[str]


def agreement(trial: Trial, labels: str, config: Config) -> Agreement:
    query = (files(__package__) / "agreement.sql").read_text("utf-8")
    with closing(connect()) as db:
        for name, frame in {**trial.tables, "expected": pl.DataFrame(trial.expected, Expected._fields)}.items():
            db.register(name, frame.to_arrow())
        needed = math.ceil(MIN_SHARE_OF_RULES * len(config.writing.rulebook()))
        db.execute("set variable min_labelled_rules = ?", [needed])
        rows = select(db, query)
        problems = [
            f"The check failed on {count:,} labels, which are left out. {reason}"
            for count, _, reason in select(db, _BY_STATUS + " group by family order by all", ["error"]).iter_rows()
        ]
        unchecked = select(db, _BY_STATUS + " group by evidence order by all desc", ["unchecked"]).rows()

    notes = [f"{count:,} labels are unchecked ({', '.join(ids)}). {reason}" for count, ids, reason in unchecked]
    if any("--predictions" in note for note in notes):
        notes.append("Here, predictions come from a config: pass --config, and their benchmark's name.")
    if rows.is_empty() or (rows["n_unchecked"] == rows["n_labels"]).all():
        if any("`web_search: true`" in note for note in notes):
            notes.append("For a label file, pass --web-search.")
        raise ConfigError("\n".join([f"Nothing in {labels} could be checked.", *notes]))
    measured = [measure(cells or [], config.seed) for cells in rows["cells"].to_list()]
    rows = rows.drop("cells").hstack(pl.DataFrame(measured, infer_schema_length=None))
    return Agreement(rows.with_columns(labels=pl.lit(labels)), problems, [*trial.warnings, *notes])


_BY_STATUS = """
    select count(*), list(distinct check_id order by check_id), min(evidence)
    from expected join raw_findings using (item_id, check_id)
    where status = ? and not deferred and not advisory
"""
