"""Test items that are also in the benchmark's train split."""

from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome
from itemlint.tasks.checks.duplicate.search import twins_in

CHECK_ID = "train_overlap"


def run(context: Context) -> Outcome:
    benchmark = context.benchmark
    if not benchmark.train_items:
        raise NotAskedFor("Set the benchmark's `train` to look for its items in the train split.")
    twins = twins_in(benchmark.items, benchmark.train_items, context.config.duplicate.near)
    findings = []
    for item in benchmark.items:
        if twin := twins.get(item.item_id):
            evidence = f"Repeats {twin.describe(' of the train split')}."
            findings.append(Finding(item.item_id, CHECK_ID, "flagged", evidence, details=twin.details()))
        else:
            findings.append(Finding(item.item_id, CHECK_ID, "clear"))
    return Outcome(findings)


CHECK = Check(CHECK_ID, "duplicate", run)
