"""Each benchmark's verdict in a few plain sentences, for the report, the terminal and the Prefect UI.

The sentences hold models' names as they were given. Whoever shows them escapes them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from itemlint.finding import FAMILIES
from itemlint.tasks.report import words
from itemlint.tasks.report.rows import Row, grouped, keyed, rows
from itemlint.tasks.report.words import FLAWS, capital, listed, percent, plural
from itemlint.tasks.warehouse.connection import Connection

# A check that decided less than this share of the items behind a rate leaves that rate a lower bound.
MIN_SHARE_OF_A_CHECK = 0.9


@dataclass(frozen=True)
class Verdict:
    benchmark: str
    headline: str
    """How much of the benchmark is flawed."""
    flaws: str
    """Which flaws. Empty where none was found."""
    winner: str
    """Whether the fixes change who wins."""
    ranking: str
    """Whether a flaw moves the ranking more than chance does. Empty where there is nothing to test."""
    unchecked: str
    """What the verdict says nothing about. Empty where every check ran on every item."""

    @property
    def sentences(self) -> list[str]:
        return [text for text in (self.headline, self.flaws, self.winner, self.ranking, self.unchecked) if text]


def verdicts(db: Connection, rates: Sequence[Row]) -> list[Verdict]:
    """One for each published benchmark, by name. `rates` are those of `flaw_rates`."""
    shifts = grouped(rows(db, "from ranking_shifts order by flaw = 'any', flaw"))
    ladders = keyed(rows(db, "from ladder_verdicts"))
    answered = keyed(rows(db, "select distinct benchmark from model_coverage"))
    ranked = grouped(rows(db, "select benchmark from leaderboard where subset = 'all'"))
    leaders = keyed(rows(db, "from rank_intervals where subset = 'all' and rank = 1"))
    guesses = keyed(rows(db, "from guessability where guessable order by accuracy - chance, method"))
    found = []
    for name, rates_of_one in grouped(rates).items():
        by_flaw = keyed(rates_of_one, "flaw")
        if len(ranked[name]) > 1:
            winner = _winner(ladders[name]) + _certainty(ladders[name], leaders[name])
            ranking = _ranking(shifts[name])
        else:
            winner, ranking = _no_contest(len(ranked[name]), name in answered), ""
        flaws = f"{_flaws(by_flaw)} {_guess(guesses.get(name))}".strip()
        found.append(Verdict(name, _headline(by_flaw["any"]), flaws, winner, ranking, _unchecked(by_flaw)))
    return found


def flaw_rates(db: Connection) -> list[Row]:
    """The table's rows. `n_flawed` also counts the items that stay out of the rate as a check was cut short."""
    return rows(
        db,
        f"""
        with states as (
            unpivot item_flaws on columns(* exclude (benchmark, item_id)) into name flaw value flawed
        ),
        known as (
            select benchmark, flaw, count(*) filter (flawed) as n_flawed, count(*) filter (not flawed) as n_clean
            from states
            group by benchmark, flaw
        ),
        gaps as (
            select
                benchmark,
                coalesce(family, 'any') as flaw,
                sum(n_error) as n_error,
                sum(n_deferred) as n_deferred,
                -- key_review is meant to take only the suspects.
                min(n_checked) filter (n_checked > 0 and check_id <> 'key_review') as n_thinnest
            from check_rates
            semi join (from findings where is_flaw and source <> 'human') using (benchmark, check_id)
            group by benchmark, rollup (family)
        )
        select
            flaw_rates.*,
            coalesce(n_flawed, 0) as n_flawed,
            coalesce(n_clean, 0) as n_clean,
            coalesce(n_error > 0, false) as failed,
            coalesce(n_deferred > 0, false) as deferred,
            coalesce(n_thinnest < {MIN_SHARE_OF_A_CHECK} * n_checked, false) as patchy,
            n_checks_run < n_checks
                or patchy
                or (flaw = 'any' and bool_or(rate is null) over (partition by benchmark)) as lower_bound
        from flaw_rates
        left join known using (benchmark, flaw)
        left join gaps using (benchmark, flaw)
        order by lower(benchmark), benchmark, flaw
        """,
    )


def _headline(rate: Row) -> str:
    if rate.n_flawed and not rate.n_flagged:
        return f"At least {rate.n_flawed:,} of {plural(rate.n_items, 'item')} {_have(rate.n_flawed)} a flaw."
    if rate.rate is None:
        return "Nothing is known about these items: no check finished."
    items = plural(rate.n_checked, "item" if rate.n_checked == rate.n_items else "checked item")
    if not rate.n_flagged:
        return f"{'The checks that ran' if rate.lower_bound else 'The checks'} found no flaw in {items}."
    bound = "At least " if rate.lower_bound and rate.rate < 1 else ""
    return f"{bound}{rate.n_flagged:,} of {items} ({percent(rate.rate)}) {_have(rate.n_flagged)} a flaw."


def _have(count: int) -> str:
    return "has" if count == 1 else "have"


def _flaws(rates: Mapping[str, Row]) -> str:
    found = sorted((rates[flaw] for flaw in FAMILIES if rates[flaw].n_flawed), key=lambda rate: -rate.n_flawed)
    if not found:
        return ""
    overall = rates["any"]
    scope = "" if overall.n_flawed == overall.n_flagged else f" among all {overall.n_items:,} items"
    return f"Flagged{scope}: {listed([f'{rate.n_flawed:,} {FLAWS[rate.flaw].state}' for rate in found])}."


def _guess(guess: Row | None) -> str:
    if guess is None:
        return ""
    return f"The choices alone score {percent(guess.accuracy)}, where chance scores {percent(guess.chance)}."


def _no_contest(n_ranked: int, answered: bool) -> str:
    if not answered:
        return "No models' answers were given, so there is no ranking to test."
    return f"{'Only one' if n_ranked else 'No'} model could be ranked, so there is no ranking to test."


def _winner(ladder: Row) -> str:
    if ladder.verdict is None:
        return f"Whether fixes change the winner is not known. {ladder.reason}"
    margin = words.points(ladder.margin)
    nobody = f"no model leads by {margin}" if ladder.margin else "the best models tie"
    before, after = (nobody if name == "tie" else f"{name} wins" for name in (ladder.winner, ladder.audited_winner))
    opening = capital(before) if ladder.winner == "tie" else before
    if ladder.audited_fixes == "none":
        return f"{opening}. The audit had no fix to put that to the test."
    if ladder.verdict == "robust":
        return f"{opening}, with or without the fixes."
    change = "the tie is between other models" if before == after else after
    text = f"As published, {before}; with every fix, {change}."
    return f"{text} {capital(words.fixes(ladder.smallest_fixes[0]))} is enough to change the outcome."


def _certainty(ladder: Row, leader: Row) -> str:
    """The margin is no test: with few items chance can exceed it, and with many a real lead can miss it."""
    rivals = leader.indistinguishable_from
    if ladder.winner == "tie" and not rivals:
        return f" As published, {leader.model} is still first by more than chance."
    if ladder.winner != leader.model or not rivals:
        return ""
    others = rivals[0] if len(rivals) == 1 else f"{len(rivals)} other models"
    return f" The published lead over {others} could be chance."


def _ranking(shifts: Sequence[Row]) -> str:
    tested = [shift for shift in shifts if shift.p_adjusted is not None and not shift.circular]
    circular = [shift for shift in shifts if shift.circular and shift.flaw != "any"]
    parts = []
    if moved := _named([shift for shift in tested if shift.significant]):
        moves = listed([f"{FLAWS[shift.flaw].items} ({words.p_value(shift.p_adjusted)})" for shift in moved], "or")
        parts.append(f"Removing {moves} moves the ranking more than chance would.")
    elif tested:
        parts.append("No tested flaw moves the ranking more than chance would.")
    elif few := next((shift for shift in shifts if shift.n_removed and not shift.circular and shift.reason), None):
        parts.append(f"The ranking's shift was not tested. {few.reason}")
    if circular:
        nouns = listed([FLAWS[shift.flaw].noun for shift in circular])
        parts.append(f"The effect of {nouns} cannot be tested in full: some flags came from these models' answers.")
        parts += [
            f"The other flags of {FLAWS[shift.flaw].noun}, by themselves, give "
            f"{words.p_value(shift.p_independent)}, not adjusted for multiple tests."
            for shift in circular
            if shift.p_independent is not None
        ]
    return " ".join(parts)


def _named(shifts: Sequence[Row]) -> Sequence[Row]:
    """`any` is named only where no single flaw is."""
    return [shift for shift in shifts if shift.flaw != "any"] or shifts


def _unchecked(rates: Mapping[str, Row]) -> str:
    missing, partial = [], []
    for flaw in FAMILIES:
        rate, noun = rates[flaw], FLAWS[flaw].noun
        limits = ["some checks failed"] if rate.failed else ["some checks were put off"] if rate.deferred else []
        if rate.rate is None:
            missing.append(f"{noun} ({limits[0]})" if limits else noun)
            continue
        if rate.n_checked < rate.n_items:
            limits.insert(0, f"{rate.n_checked:,} of {plural(rate.n_items, 'item')}")
        if rate.lower_bound:
            limits.insert(0, checks_run(rate))
        if limits:
            partial.append(f"{noun} ({', '.join(limits)})")
    labelled = (("Not checked", missing), ("Checked in part", partial))
    return " ".join(f"{label}: {listed(parts)}." for label, parts in labelled if parts)


def checks_run(rate: Row) -> str:
    if not rate.n_checks_run:
        return "labels only"
    ran = f"{rate.n_checks_run} of {plural(rate.n_checks, 'rule' if rate.flaw == 'writing' else 'check')}"
    return f"{ran}, not all on every item" if rate.patchy and rate.n_checks_run == rate.n_checks else ran
