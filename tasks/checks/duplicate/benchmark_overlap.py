"""Items that another benchmark of the run holds too.

That is no flaw: a repair such as MMLU-Redux repeats its source on purpose, and a benchmark's flaw rates and
rankings should not depend on what else was audited that night.
"""

from collections import defaultdict

from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome
from itemlint.tasks.checks.duplicate.compare import Twin
from itemlint.tasks.checks.duplicate.search import twins_in

CHECK_ID = "benchmark_overlap"

# A smaller overlap stays in the findings, and is not worth a line in the summary.
WARN_SHARE = 0.01


def run(context: Context) -> Outcome:
    if not context.others:
        raise NotAskedFor("List several benchmarks in one config to compare them.")
    items = context.benchmark.items
    names = [entry.name for entry in context.config.benchmarks]
    later = set(names[names.index(context.benchmark.name) :]) if context.benchmark.name in names else set()
    found: defaultdict[str, dict[str, Twin]] = defaultdict(dict)
    warnings = []
    for other in context.others:
        twins = twins_in(items, other.items, context.config.duplicate.near)
        for item_id, twin in twins.items():
            found[item_id][other.name] = twin
        if len(twins) > WARN_SHARE * len(items):
            warnings.append(
                f"{len(twins)} of {len(items)} items are also in {other.name}, so the two are not independent "
                f"evidence. They do not count as flawed; see the check {CHECK_ID}."
            )
    return Outcome([_finding(item.item_id, found[item.item_id], later) for item in items], warnings=warnings)


def _finding(item_id: str, twins: dict[str, Twin], later: set[str]) -> Finding:
    """As within a benchmark, the first of a group is not flagged. The config's order says which that is."""
    if not twins:
        return Finding(item_id, CHECK_ID, "clear")
    name, twin = next(iter(twins.items()))
    is_first = name in later
    return Finding(
        item_id,
        CHECK_ID,
        "clear" if is_first else "flagged",
        f"{'Returns as' if is_first else 'Repeats'} {twin.describe(f' of {name}')}.",
        details={"twins": [{"benchmark": name, **twin.details()} for name, twin in twins.items()]},
    )


CHECK = Check(CHECK_ID, "duplicate", run, is_flaw=False)
