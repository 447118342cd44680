"""Reads two versions of a benchmark, and puts both to the same checks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from itemlint.benchmark import Benchmark
from itemlint.config import overrides
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import label_findings, makes_calls
from itemlint.tasks.compare.matching import Matching, match_items
from itemlint.tasks.grading.grade import grade_benchmark
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.validation import check_bounds
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.recheck import Audit, at_once, decide, item_checks, raw_findings


class Version(NamedTuple):
    benchmark: Benchmark
    audit: Audit


class Versions(NamedTuple):
    old: Version
    new: Version
    matching: Matching
    problems: list[str]
    """What makes the comparison incomplete."""
    spent: str | None


def read_version(source: str, config: Config, home: Home) -> Benchmark:
    """`source` is a path, or the name of one of the config's benchmarks, with its predictions and labels."""
    entry = overrides.benchmark_entry(config, source)
    return grade_benchmark(load_benchmark(entry, home, config.writing.rulebook(), check_bounds))


async def audit_versions(old: Benchmark, new: Benchmark, config: Config, home: Home) -> Versions:
    matching = match_items(old.items, new.items)
    async with Engine(at_once(config), home, dry=not config.judges) as engine:
        versions = [
            await _audit(benchmark, [pair[side] for pair in matching.pairs], engine)
            for side, benchmark in enumerate((old, new))
        ]
    problems = list(engine.stopped)
    for age, version in zip(("old", "new"), versions, strict=True):
        if len(failed := version.audit.findings.filter(status="error")):
            count = failed["item_id"].n_unique()
            problems.append(f"Checks failed on {count:,} items of the {age} version. {failed['evidence'][0]}")
    return Versions(versions[0], versions[1], matching, problems, str(engine.spent) if config.judges else None)


async def _audit(benchmark: Benchmark, paired: Sequence[Item], engine: Engine) -> Version:
    """Code sees the whole version, as twins and cues need. Calls are spent on the paired items alone."""
    context = Context(benchmark, engine.config, engine.caller(benchmark))
    raw = await raw_findings([check for check in item_checks() if not makes_calls(check)], context)
    if paired:
        judged = replace(context, benchmark=replace(benchmark, items=paired))
        raw += await raw_findings(filter(makes_calls, item_checks()), judged)
    return Version(benchmark, decide(benchmark, engine.config, [*raw, label_findings(benchmark.labels)]))
