"""Items that repeat an earlier one of the same benchmark."""

import polars as pl

from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.duplicate.compare import Twin
from itemlint.tasks.checks.duplicate.search import groups, twins_within

EXACT = "exact_duplicate"
NEAR = "near_duplicate"


def run(context: Context) -> Outcome:
    items, near = context.benchmark.items, context.config.duplicate.near
    twins, firsts = twins_within(items, near), groups(items, near)
    findings = [
        _finding(item.item_id, check_id, twins.get(item.item_id)) for check_id in (EXACT, NEAR) for item in items
    ]
    table = pl.DataFrame({"item_id": list(firsts), "group_id": list(firsts.values())})
    return Outcome(findings, {"duplicate_groups": table})


def _finding(item_id: str, check_id: str, twin: Twin | None) -> Finding:
    if twin is None or (twin.kind == "exact") != (check_id == EXACT):
        return Finding(item_id, check_id, "clear")
    return Finding(item_id, check_id, "flagged", f"Repeats {twin.describe()}.", details=twin.details())


CHECK = Check("duplicates", "duplicate", run, ids=lambda _: (EXACT, NEAR))
