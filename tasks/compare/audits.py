"""Reads two versions of a benchmark, and puts both to the same checks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from itemlint.benchmark import Benchmark
from itemlint.config import overrides
from itemlint.config.root import Config
from itemlint.finding import Label
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import label_findings, makes_calls
from itemlint.tasks.compare.matching import Matching, Pair, match_items
from itemlint.tasks.grading.grade import grade_benchmark
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.validation import check_bounds
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.recheck import Audit, at_once, audit_in, item_checks, marts, raw_findings
from itemlint.tasks.review.labels import standing_labels
from itemlint.tasks.warehouse.readback import published


class Version(NamedTuple):
    benchmark: Benchmark
    audit: Audit
    guess_chances: Mapping[str, float]
    """By item."""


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
    benchmark = grade_benchmark(load_benchmark(entry, home, config.writing.rulebook(), check_bounds))
    return replace(benchmark, labels=[*benchmark.labels, *_reviews(benchmark, home)])


def _reviews(benchmark: Benchmark, home: Home) -> list[Label]:
    """Those imported for an audit of this name or this path."""
    if not home.database.exists():
        return []
    with published(home) as query:
        audits = "select benchmark from benchmarks where benchmark = ? or source = ? order by benchmark"
        names = query(audits, benchmark.name, benchmark.config.path)["benchmark"]
        return [label for name in names for label in standing_labels(query, name, benchmark.items)]


async def audit_versions(old: Benchmark, new: Benchmark, config: Config, home: Home) -> Versions:
    matching = match_items(old.items, new.items)
    backwards = [(after, before) for before, after in matching.pairs]
    old, new = _with_labels_of(new, old, backwards), _with_labels_of(old, new, matching.pairs)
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


def _with_labels_of(other: Benchmark, own: Benchmark, pairs: Sequence[Pair]) -> Benchmark:
    """A label holds for the same item in the other version, or a flaw that only a person sees would seem fixed.

    `pairs` have the other's item first. A label on duplicates stays behind, as it depends on the version.
    """
    twins = {theirs.item_id: (ours.item_id, theirs.content_hash == ours.content_hash) for theirs, ours in pairs}
    settled = {(label.item_id, label.check_id) for label in own.labels}
    carried, one_sided = [], set()
    for label in other.labels:
        item_id, same = twins.get(label.item_id, (None, False))
        if item_id is None or (item_id, label.check_id) in settled:
            continue
        if same and label.family != "duplicate":
            carried.append(label._replace(item_id=item_id))
        else:
            one_sided.add(item_id)
    warning = (
        f"{len(one_sided):,} paired items have a person's label in {other.config.path} that does not hold for "
        f"{own.config.path}. There the checks alone decide, so a flaw that they miss counts as absent."
    )
    return replace(own, labels=[*carried, *own.labels], warnings=[*own.warnings, *([warning] if one_sided else [])])


async def _audit(benchmark: Benchmark, paired: Sequence[Item], engine: Engine) -> Version:
    """Code sees the whole version, as twins and cues need. Calls are spent on the paired items alone."""
    context = Context(benchmark, engine.config, engine.caller(benchmark))
    raw = await raw_findings([check for check in item_checks() if not makes_calls(check)], context)
    if paired:
        judged = replace(context, benchmark=replace(benchmark, items=paired))
        raw += await raw_findings(filter(makes_calls, item_checks()), judged)
    with marts(benchmark, engine.config, [*raw, label_findings(benchmark.labels)]) as workspace:
        chances = workspace.query("select item_id, chance from guess_chances")
        return Version(benchmark, audit_in(workspace), dict(chances.iter_rows()))
