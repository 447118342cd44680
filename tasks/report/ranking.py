"""The ranking before and after each flaw's items are removed, and the fix ladder."""

from dataclasses import dataclass

from itemlint.tasks.report.rows import Row, grouped, keyed, rows
from itemlint.tasks.warehouse.connection import Connection


@dataclass(frozen=True)
class Ranking:
    board: list[Row]
    """The models on all items, best first."""
    after: dict[str, list[Row]]
    """By flaw, the models without its items, best first. `place` and `old_place` count rows from 0."""
    shifts: list[Row]
    health: Row | None
    unranked: list[Row]
    memorised: list[Row]
    sensitivity: list[Row]
    ratings: list[Row]


@dataclass(frozen=True)
class Ladder:
    verdict: Row
    steps: list[Row]
    """No fix, each one alone, the smallest sets that change the outcome or are robust, and all of them."""
    others: list[Row]


def rankings(db: Connection) -> dict[str, Ranking]:
    """For the benchmarks of which anything is known about a model."""
    boards = grouped(_leaderboards(db))
    shifts = grouped(_shifts(db))
    health = keyed(rows(db, "from benchmark_health"))
    coverage = grouped(rows(db, "from model_coverage order by model"))
    memorised = grouped(rows(db, "from memorisation order by rate desc, model"))
    sensitivity = grouped(rows(db, "from variant_sensitivity order by kind, spread desc, model"))
    ratings = grouped(rows(db, "from pairwise_ratings order by rank, model"))
    found = {}
    for name in sorted({*coverage, *memorised}, key=str.lower):
        subsets = grouped(boards[name], "subset")
        after = {shift.flaw: subsets[f"without_{shift.flaw}"] for shift in shifts[name] if shift.n_removed}
        found[name] = Ranking(
            board=subsets["all"],
            after={flaw: board for flaw, board in after.items() if len(board) > 1},
            shifts=shifts[name],
            health=health.get(name),
            unranked=[model for model in coverage[name] if not model.ranked],
            memorised=memorised[name],
            sensitivity=sensitivity[name],
            ratings=ratings[name],
        )
    return found


def _leaderboards(db: Connection) -> list[Row]:
    return rows(
        db,
        """
        with published as (
            select
                benchmark,
                model,
                rank as old_rank,
                row_number() over (partition by benchmark order by rank, model) - 1 as old_place
            from leaderboard
            where subset = 'all'
        )
        select
            leaderboard.*,
            rank_low,
            rank_high,
            old_rank - leaderboard.rank as moved,
            old_place,
            row_number() over (partition by benchmark, subset order by leaderboard.rank, old_place) - 1 as place
        from leaderboard
        join published using (benchmark, model)
        left join rank_intervals using (benchmark, subset, model)
        order by place
        """,
    )


def _shifts(db: Connection) -> list[Row]:
    """`reading` is all that may be said of a shift. Only `significant` is a finding."""
    return rows(
        db,
        """
        select
            shifts.*,
            case
                when n_removed is null then 'unchecked'
                when shifts.circular then 'circular'
                when p_adjusted is null then 'untested'
                when shifts.significant then 'significant'
                else 'chance'
            end as reading,
            effects.association,
            effects.significant as associated
        from ranking_shifts as shifts
        left join (select benchmark, flaw, association, significant from flaw_effects where not circular) as effects
            using (benchmark, flaw)
        order by list_position(['significant', 'chance', 'circular', 'untested'], reading), n_removed desc, flaw
        """,
    )


def ladders(db: Connection) -> dict[str, Ladder]:
    steps = grouped(
        rows(
            db,
            """
            select
                benchmark,
                fixes,
                n_fixes,
                fully_audited,
                n,
                winner,
                lead,
                verdict,
                count(*) filter (contender) as n_contenders,
                list(model order by rank, model)[:2] as models,
                list(accuracy order by rank, model)[:2] as accuracies
            from fix_ladder
            group by benchmark, fixes, n_fixes, fully_audited, n, winner, lead, verdict
            order by n_fixes, fixes
            """,
        )
    )
    found = {}
    for verdict in rows(db, "from ladder_verdicts order by lower(benchmark), benchmark"):
        ladder = found[verdict.benchmark] = Ladder(verdict, [], [])
        robust = [step.fixes for step in steps[verdict.benchmark] if step.verdict == "robust"]
        telling = {*verdict.smallest_fixes, *robust[:1]}
        for step in steps[verdict.benchmark]:
            main = step.n_fixes <= 1 or step.fully_audited or step.fixes in telling
            (ladder.steps if main else ladder.others).append(step)
    return found
