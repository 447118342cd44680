"""Items that repeat an earlier one of the same benchmark."""

import polars as pl

from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Context, Outcome


def run(context: Context) -> Outcome:
    firsts: dict[object, str] = {}
    findings = []
    groups = {}
    for item in context.benchmark.items:
        first = firsts.setdefault((item.full_question, item.choices), item.item_id)
        if first == item.item_id:
            findings.append(Finding(item.item_id, "exact_duplicate", "clear"))
        else:
            groups |= {first: first, item.item_id: first}
            findings.append(Finding(item.item_id, "exact_duplicate", "flagged", f"Repeats {first}."))
    table = pl.DataFrame({"item_id": list(groups), "group_id": list(groups.values())})
    return Outcome(findings, {"duplicate_groups": table})


CHECK = Check("exact_duplicate", "duplicate", run)
