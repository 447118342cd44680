"""Flaw rates over the last runs."""

from dataclasses import dataclass
from itertools import groupby

from itemlint.tasks.report.rows import Row, grouped, rows
from itemlint.tasks.warehouse.connection import Connection

AUDITS_SHOWN = 60


@dataclass(frozen=True)
class Trend:
    points: list[Row]
    """A flaw's rate in each audit, oldest first. `place` runs from 0 to 1."""

    @property
    def lines(self) -> list[list[Row]]:
        """The stretches within which rates can be compared: the flaw was checked, and in the same way."""
        stretches = groupby(self.points, lambda point: None if point.rate is None else point.method)
        return [list(points) for method, points in stretches if method is not None]

    @property
    def top(self) -> float:
        return max((point.rate or 0 for point in self.points), default=0)

    @property
    def change(self) -> float | None:
        """From the start of the last stretch. None where the latest rate has nothing to be compared with."""
        if self.points[-1].rate is None or len(last := self.lines[-1]) < 2:
            return None
        return float(last[-1].rate - last[0].rate)


def trends(db: Connection) -> dict[str, dict[str, Trend]]:
    """By benchmark and flaw, for the benchmarks that were audited more than once."""
    points = rows(
        db,
        f"""
        with audits as (
            select benchmark, run_id, run_number, started_at
            from history.benchmarks
            join runs using (run_id)
            qualify count(*) over (partition by benchmark) > 1
                and row_number() over (partition by benchmark order by run_number desc) <= {AUDITS_SHOWN}
        ),
        methods as (
            select
                benchmark,
                run_id,
                coalesce(family, 'any') as flaw,
                list_sort(list(distinct check_id)) as checks
            from history.check_rates
            semi join audits using (benchmark, run_id)
            where n_checked > 0 and model is null
            group by benchmark, run_id, rollup (family)
        ),
        breaks as (
            select benchmark, run_id, coalesce(subject, 'any') as flaw, true as broken
            from changes
            where kind = 'judge_changed' or (starts_with(kind, 'flaw_') and cause not in ('benchmark', 'sources'))
            group by benchmark, run_id, rollup (subject)
        )
        select
            benchmark,
            flaw,
            run_number,
            started_at,
            n_checked,
            n_flagged,
            rate,
            n_checks_run < n_checks as lower_bound,
            (checks, count(broken) over in_order) as method,
            percent_rank() over in_order as place
        from history.flaw_rates
        join audits using (benchmark, run_id)
        left join methods using (benchmark, run_id, flaw)
        left join (select distinct * from breaks) using (benchmark, run_id, flaw)
        window in_order as (partition by benchmark, flaw order by run_number)
        order by lower(benchmark), benchmark, run_number
        """,
    )
    return {
        name: {flaw: Trend(line) for flaw, line in grouped(of_one, "flaw").items()}
        for name, of_one in grouped(points).items()
    }
