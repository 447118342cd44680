"""What `itemlint run` prints at the end, read from the file that it has just published."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from typing import Any

from itemlint.cli.output import print_table, say
from itemlint.finding import FAMILIES
from itemlint.home import Home
from itemlint.outcome import RunOutcome
from itemlint.tasks.report.rows import Row
from itemlint.tasks.report.verdict import flaw_rates, verdicts
from itemlint.tasks.warehouse.connection import open_published

Query = Callable[[str], list[tuple[Any, ...]]]

MAX_LINES = 8
ALIKE_SHARE = 0.75
NEXT_QUERY = "select benchmark, item_id, check_id, evidence from findings where status = 'flagged' limit 10"


def print_summary(home: Home, outcome: RunOutcome, *, named_home: bool) -> None:
    with closing(open_published(home)) as db:

        def query(sql: str) -> list[tuple[Any, ...]]:
            return db.execute(sql, {"audited": list(outcome.benchmarks)}).fetchall()

        say()
        rates = flaw_rates(db)
        _print_rates(rates, outcome.benchmarks)
        for verdict in verdicts(db, rates):
            if verdict.benchmark in outcome.benchmarks and verdict.ranking:
                _print_section(verdict.benchmark, [verdict.winner, verdict.ranking])
        _print_section("Memorised", _memorised(query))
        _print_section("Not checked", _not_checked(query))
        _print_section("Warnings", _warnings(query), more="the table `warnings`")
        passed = db.execute("select message from gate_results where passed and run_id = ?", [outcome.run_id])
        _print_section("Passed gates", [message for (message,) in passed.fetchall()], more="`gate_results`")
    _print_section("Failed gates", list(outcome.failed_gates), "bold red")
    _print_section("Incomplete", _cause_once(outcome.problems), "bold red", more="`runs.message`")
    say()
    if outcome.spent:
        say(f"Spent:  {outcome.spent}")
    say(f"Tables: {home.database}\nReport: {home.report}")
    option = f" --home {shlex.quote(str(home.root))}" if named_home else ""
    say(f'Try:    itemlint sql{option} "{NEXT_QUERY}"')


def _print_rates(rates: Sequence[Row], audited: Sequence[str]) -> None:
    cells: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for row in (row for name in audited for row in rates if row.benchmark == name and row.flaw in FAMILIES):
        count = f"{row.n_flagged:,}" if row.n_checked == row.n_items else f"{row.n_flagged:,}/{row.n_checked:,}"
        cell = "unchecked" if row.rate is None else f"{'≥' if row.lower_bound else ''}{count} ({row.rate:.1%})"
        cells[row.benchmark, row.n_items][row.flaw] = cell
    print_table(("benchmark", "items", *FAMILIES), [(*key, *map(row.get, FAMILIES)) for key, row in cells.items()])
    if any(cell.startswith("≥") for row in cells.values() for cell in row.values()):
        say("≥ marks a lower bound: some of the flaw's checks did not run, or not on every item.")


def _not_checked(query: Query) -> list[str]:
    """The checks that ran on no item, a line for each way to turn some on."""
    return [
        f"{', '.join(checks) if len(checks) <= 3 else f'{len(checks)} checks'} ({family}"
        f"{'' if everywhere else ', on ' + ', '.join(names)}): {reason}"
        for family, reason, checks, names, everywhere in query(
            """
            select
                family,
                unchecked_reason,
                list(distinct check_id order by check_id),
                list(distinct benchmark order by benchmark),
                count(distinct benchmark) = len($audited)
            from check_rates
            where benchmark in $audited and n_checked = 0 and n_error = 0
            group by family, unchecked_reason
            order by family, unchecked_reason
            """
        )
    ]


def _memorised(query: Query) -> list[str]:
    return [
        f"{name}: {model} recites {n_memorised:,} of {n_probed:,} probed items."
        for name, model, n_memorised, n_probed in query(
            """
            select benchmark, model, n_memorised, n_probed from memorisation
            where benchmark in $audited and n_probed > 0 order by all
            """
        )
    ]


def _warnings(query: Query) -> list[str]:
    """A line for each kind of warning, so that one kind cannot crowd out the others."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for name, message in query("select benchmark, message from warnings where benchmark in $audited order by all"):
        first = next((known for known in kinds if _alike(known, message)), message)
        kinds.setdefault(first, []).append((name, message))
    lines = []
    for first, rows in kinds.items():
        line = f"{_names(name for name, message in rows if message == first)}: {first}"
        if others := [name for name, message in rows if message != first]:
            line += f" (And {len(others):,} like it for {_names(others)}, in the table `warnings`.)"
        lines.append(line)
    return lines


def _alike(one: str, other: str) -> bool:
    """The same sentence, but for numbers and a few names."""
    a, b = (re.sub(r"\d[\d,.]*", "0", text).split() for text in (one, other))
    words = SequenceMatcher(a=a, b=b)
    return words.quick_ratio() >= ALIKE_SHARE and words.ratio() >= ALIKE_SHARE


def _names(benchmarks: Iterable[str]) -> str:
    names = list(dict.fromkeys(benchmarks))
    return ", ".join(names) if len(names) <= 3 else f"{len(names)} benchmarks"


def _cause_once(problems: Sequence[str]) -> list[str]:
    """Why a model was stopped comes first, and would come again with every benchmark and family."""
    lines: list[str] = []
    for problem in problems:
        cause = next((line for line in lines if problem.endswith(f". {line}")), None)
        lines.append(f"{problem.removesuffix(cause)}See above." if cause else problem)
    return lines


def _print_section(title: str, lines: list[str], style: str = "bold", more: str | None = None) -> None:
    if lines:
        say(f"\n{title}", style)
        for line in lines[:MAX_LINES] if more else lines:
            say(f"  {line}")
        if more and len(lines) > MAX_LINES:
            say(f"  and {len(lines) - MAX_LINES} more, in {more}")
