"""What the calls cost. A price that is not known is counted apart, never as zero."""

from dataclasses import dataclass

from itemlint.tasks.report.rows import Row, grouped, rows
from itemlint.tasks.warehouse.connection import Connection

RUNS_SHOWN = 10

# A failed call that got no reply has no cost either, and that is no unknown price.
_BILL = """
    count(request_hash) as n_calls,
    count(*) filter (cached) as n_cached,
    count(error) as n_failed,
    sum(prompt_tokens) filter (not cached) as prompt_tokens,
    sum(completion_tokens) filter (not cached) as completion_tokens,
    coalesce(sum(cost::decimal(18, 10)) filter (not cached), 0)::double as paid,
    count(*) filter (not cached and cost is null and (error is null or prompt_tokens > 0)) as n_unpriced
"""


@dataclass(frozen=True)
class Cost:
    total: Row
    by_purpose: list[Row]
    by_benchmark: list[Row]


def cost(db: Connection) -> Cost:
    """Of each benchmark's latest audit."""
    parts = grouped(
        rows(
            db,
            f"""
            select
                case grouping(purpose, benchmark) when 1 then 'purpose' when 2 then 'benchmark' end as part,
                benchmark,
                purpose,
                model,
                {_BILL}
            from calls
            group by grouping sets ((), (purpose, model), (benchmark))
            order by paid desc, n_calls desc, benchmark, purpose, model
            """,
        ),
        "part",
    )
    return Cost(parts[None][0], parts["purpose"], parts["benchmark"])


def recent_runs(db: Connection) -> list[Row]:
    """Newest first. `audited` is false where history holds no calls of the run, so that its bill is not known."""
    return rows(
        db,
        f"""
        with recent as (
            select * exclude (config) from runs order by run_number desc limit {RUNS_SHOWN}
        ),
        bills as (
            select run_id, {_BILL} from history.calls semi join recent using (run_id) group by run_id
        )
        select
            recent.*,
            bills.* exclude (run_id),
            epoch(finished_at - started_at) as seconds,
            run_id in (select run_id from history.benchmarks) as audited
        from recent
        left join bills using (run_id)
        order by run_number desc
        """,
    )
