"""How the results came about: their runs and rules, the checks that did not run, and warnings."""

import json

from itemlint.config.writing import builtin_rules
from itemlint.tasks.report.rows import Row, rows
from itemlint.tasks.warehouse.connection import Connection


def latest_audit(db: Connection) -> Row | None:
    found = rows(db, "select * exclude (config) from runs where kind = 'audit' order by run_number desc limit 1")
    return found[0] if found else None


def benchmarks(db: Connection) -> list[Row]:
    """Each benchmark with the run that its results come from, and how the last attempt to audit it ended."""
    return rows(
        db,
        """
        with shown as (
            select benchmark, max(run_number) as run_number, arg_max(started_at, run_number) as audited_at
            from history.benchmarks
            join runs using (run_id)
            group by benchmark
        ),
        attempts as (
            select benchmark, benchmark_runs.status, benchmark_runs.message
            from benchmark_runs
            join runs using (run_id)
            qualify run_number = max(run_number) over (partition by benchmark)
        ),
        models as (
            select benchmark, count(*) as n_models from model_coverage group by benchmark
        )
        select benchmarks.*, run_number, audited_at, status, message, coalesce(n_models, 0) as n_models
        from benchmarks
        left join shown using (benchmark)
        left join attempts using (benchmark)
        left join models using (benchmark)
        order by lower(benchmark), benchmark
        """,
    )


def gaps(db: Connection) -> list[Row]:
    """Checks that failed, were put off or ran on no item, a row for each cause."""
    return rows(
        db,
        """
        with causes as (
            select benchmark, family, check_id, 'failed' as kind, error_reason as reason
            from check_rates
            where n_error > 0
            union all
            select benchmark, family, check_id, if(n_deferred > 0, 'put off', 'off'), unchecked_reason
            from check_rates
            where n_deferred > 0 or (n_checked = 0 and n_error = 0)
        )
        select
            family,
            kind,
            reason,
            list_sort(list(distinct check_id)) as checks,
            list_sort(list(distinct benchmark)) as benchmarks
        from causes
        group by family, kind, reason
        order by list_position(['failed', 'put off', 'off'], kind), len(benchmarks) desc, family, checks, reason
        """,
    )


def warnings(db: Connection) -> list[Row]:
    return rows(
        db,
        """
        select message, list_sort(list(distinct benchmark)) as benchmarks
        from warnings
        group by message
        order by len(benchmarks) desc, benchmarks, message
        """,
    )


def rule_texts(db: Connection) -> dict[str, str]:
    """When each writing rule fails, with the changes that the latest audit's config made."""
    texts = {rule_id: rule.fails_when for rule_id, rule in builtin_rules().items() if rule.fails_when}
    latest = "select config from runs semi join history.benchmarks using (run_id) order by run_number desc limit 1"
    for run in rows(db, latest):
        given = json.loads(run.config)["writing"]["rules"]
        texts |= {rule_id: rule["fails_when"] for rule_id, rule in given.items() if rule["fails_when"]}
    return texts
