"""What changed since each benchmark's previous audit, and how the gates came out."""

from dataclasses import dataclass

from itemlint.tasks.report.rows import Row, grouped, rows
from itemlint.tasks.warehouse.connection import Connection

# The rows of `changes` that lead up to the audits on show.
LATEST_CHANGES = """(
    select changes.* from changes semi join (
        select benchmark, arg_max(run_id, run_number) as run_id
        from history.benchmarks join runs using (run_id)
        group by benchmark
    ) using (benchmark, run_id)
)"""


@dataclass(frozen=True)
class Changes:
    """The three are kept apart, so that a new judge never reads as a change in the benchmark."""

    in_items: list[Row]
    in_audit: list[Row]
    in_results: list[Row]


def changes(db: Connection) -> dict[str, Changes]:
    """For the benchmarks in which anything changed. Changes of single items are counted."""
    found = rows(
        db,
        f"""
        with counted as (
            select
                benchmark,
                kind,
                subject,
                if(item_id is null, message, null) as sentence,
                item_id is not null and position is null as removed,
                cause,
                count(*) as n
            from {LATEST_CHANGES}
            left join items using (benchmark, item_id)
            where kind <> 'first_audit'
            group by all
        )
        select
            counted.* exclude (cause, n),
            sum(n) as total,
            list((cause, n) order by n desc, cause) as causes,
            if(kind like 'item%', 'items', if(kind like '%changed', 'audit', 'results')) as part
        from counted
        group by benchmark, kind, subject, sentence, removed
        order by lower(benchmark), benchmark, kind = 'rank_moved', total desc, kind, subject, sentence, removed
        """,
    )
    parts = {name: grouped(of_one, "part") for name, of_one in grouped(found).items()}
    return {name: Changes(part["items"], part["audit"], part["results"]) for name, part in parts.items()}


def gates(db: Connection) -> list[Row]:
    """Of each benchmark's last run, those that failed first."""
    return rows(
        db,
        """
        with attempts as (
            select benchmark, arg_max(run_id, run_number) as run_id
            from (
                select benchmark, run_id from benchmark_runs
                union all
                select benchmark, run_id from gate_results
            )
            join runs using (run_id)
            group by benchmark
        )
        select benchmark, passed, message
        from gate_results
        semi join attempts using (benchmark, run_id)
        order by passed, lower(benchmark), benchmark, message
        """,
    )
