"""The rates behind the flaws: by check, by category, and of guessing from the choices."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from itemlint.finding import FAMILIES
from itemlint.tasks.report.rows import Row, grouped, keyed, rows
from itemlint.tasks.warehouse.connection import Connection

# Most rules fail on a few items in a hundred and a few on half of them, so the steps grow.
HEAT_STEPS = (0.01, 0.05, 0.1, 0.25, 0.5)
CATEGORIES_SHOWN = 8
AXIS_ENDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1)


@dataclass(frozen=True)
class HeatRow:
    check_id: str
    model: str | None
    is_flaw: bool
    cells: dict[str, Row]
    """By benchmark."""


def axis_end(values: Sequence[float | None]) -> float:
    """The round share at which an axis that holds all the values ends."""
    highest = max(filter(None, values), default=0)
    return next((end for end in AXIS_ENDS if end >= highest), 1)


def heat(rate: float) -> int:
    return 1 + bisect_right(HEAT_STEPS, rate) if rate else 0


def heat_map(db: Connection) -> dict[str, list[HeatRow]]:
    """By family, the checks that flag most first and those that ran nowhere last."""
    cells = rows(
        db,
        """
        with flaws as (
            select distinct check_id from findings where is_flaw
        )
        select
            check_rates.*,
            (check_id, model) as line,
            model is null and check_id in (from flaws) as is_flaw
        from check_rates
        order by avg(rate order by rate) over (partition by family, check_id, model) desc nulls last, line
        """,
    )
    families = grouped(cells, "family")
    return {
        family: [
            HeatRow(line[0].check_id, line[0].model, line[0].is_flaw, keyed(line))
            for line in grouped(families[family], "line").values()
        ]
        for family in FAMILIES
        if family in families
    }


def worst_categories(db: Connection) -> dict[str, dict[str, dict[str, Row]]]:
    """By benchmark, category and flaw. They are chosen by the interval's lower end, which no tiny category tops."""
    found = rows(
        db,
        f"""
        with worst as (
            select benchmark, category, ci_low as least_rate
            from category_flaw_rates
            where flaw = 'any' and category is not null
            qualify count(*) over (partition by benchmark) > 1
                and n_flagged > 0
                and row_number() over (partition by benchmark order by ci_low desc, category) <= {CATEGORIES_SHOWN}
        )
        from category_flaw_rates
        join worst using (benchmark, category)
        order by lower(benchmark), benchmark, least_rate desc, category
        """,
    )
    return {
        name: {category: keyed(of_one, "flaw") for category, of_one in grouped(lines, "category").items()}
        for name, lines in grouped(found).items()
    }


def guesses(db: Connection) -> dict[str, list[Row]]:
    return dict(grouped(rows(db, "from guessability where accuracy is not null order by method")))


def cues(db: Connection) -> dict[str, list[Row]]:
    """By benchmark, the cues that flagged an item, each with its surest test."""
    found = rows(
        db,
        """
        with flagging as (
            select distinct benchmark, try(details ->> 'cue') as cue
            from findings
            where family = 'shortcut' and status = 'flagged'
        )
        from cue_tests
        semi join flagging using (benchmark, cue)
        where gives_away
        qualify row_number() over (partition by benchmark, cue order by p_value, category nulls first) = 1
        order by p_value, cue
        """,
    )
    return dict(grouped(found))


def corrected(db: Connection) -> list[Row]:
    """Whole flaws first."""
    return rows(
        db,
        """
        from corrected_rates
        where corrected_rate is not null
        order by check_id <> flaw, lower(benchmark), benchmark, flaw, check_id, labels, label_set
        """,
    )
