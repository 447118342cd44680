"""The headline tables of a run, as Prefect artifacts."""

import re
from contextlib import closing

import polars as pl
from prefect.artifacts import acreate_markdown_artifact

from itemlint.home import Home
from itemlint.outcome import RunOutcome
from itemlint.tasks.door import door
from itemlint.tasks.warehouse.connection import open_published, select

MAX_ROWS = 300

# Key, description and query. A query is given the run's benchmarks.
_TABLES = (
    (
        "flaw-rates",
        "Flaw rates with 95% intervals. An empty rate means that the flaw was not checked.",
        """
        select benchmark, flaw, n_checked, n_flagged, rate, ci_low, ci_high, n_checks_run, n_checks
        from flaw_rates where benchmark in $benchmarks order by benchmark, flaw
        """,
    ),
    (
        "ranking-shifts",
        "The ranking on all items against the ranking without the flawed ones.",
        """
        select benchmark, flaw, n_removed, spearman, kendall, p_value, significant, circular, winner_after, reason
        from ranking_shifts where benchmark in $benchmarks order by benchmark, flaw
        """,
    ),
    (
        "leaderboard",
        "Accuracy on all items that the ranked models answered.",
        """
        select benchmark, rank, model, n, accuracy, ci_low, ci_high
        from leaderboard where benchmark in $benchmarks and subset = 'all' order by benchmark, rank, model
        """,
    ),
)


@door("leave artifacts")
async def leave_artifacts(home: Home, outcome: RunOutcome) -> None:
    with closing(open_published(home)) as db:
        for key, description, query in _TABLES:
            rows = select(db, query, {"benchmarks": list(outcome.benchmarks)})
            await acreate_markdown_artifact(markdown_table(rows), key=key, description=description)


def markdown_table(rows: pl.DataFrame) -> str:
    if rows.is_empty():
        return "No rows."
    lines = [[_cell(name) for name in rows.columns], ["---"] * rows.width]
    lines += [[_cell(value) for value in row] for row in rows.head(MAX_ROWS).iter_rows()]
    rest = f"\n\n{len(rows) - MAX_ROWS} more rows are in the database." if len(rows) > MAX_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + rest


def _cell(value: object) -> str:
    """The UI renders Markdown and HTML, so every sign that could start either is escaped."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(value).split()))
