"""Running on labelled items just the checks that the labels are about, as an audit would run them."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from contextlib import closing
from dataclasses import dataclass, replace

import polars as pl

from itemlint.config.base import suggest
from itemlint.config.overrides import without_batches
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.finding import FAMILIES, Finding
from itemlint.hashing import digest
from itemlint.item import Item
from itemlint.tasks.calibration.labels import Expected, LabelledItems, known_checks
from itemlint.tasks.calibration.question_match import QUESTION_MATCH, question_match
from itemlint.tasks.checks.base import Check, Context
from itemlint.tasks.checks.runner import all_checks, run_check
from itemlint.tasks.checks.writing import prompt as writing_prompt
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.request import Answer, Caller, Lookup, NoAnswer, Request, T
from itemlint.tasks.warehouse.workspace import Workspace


@dataclass(frozen=True)
class Trial:
    expected: Sequence[Expected]
    tables: Mapping[str, pl.DataFrame]
    """The tables of the audit that agreement.sql reads."""
    warnings: Sequence[str]


@dataclass(frozen=True)
class _OnlyLabelled:
    """Puts off every call whose reply no label could be compared with."""

    llm: Caller
    wanted: Mapping[str, Set[str]]

    async def ask(self, request: Request[T] | Lookup[T]) -> Answer[T] | NoAnswer:
        wanted = self.wanted.get(request.item_id)
        if wanted and isinstance(request, Request) and request.purpose == writing_prompt.PURPOSE:
            wanted = wanted & {"writing", *writing_prompt.rules_of(request)}
        return await self.llm.ask(request) if wanted else NoAnswer("deferred", "Has no label.", "")

    async def each(self, items: Sequence[Item], work: Callable[[Item], Awaitable[T]], title: str) -> list[T]:
        return await self.llm.each(items, work, title)


def for_calibration(config: Config) -> Config:
    """Every family is on, and no judge waits for a batch. Neither changes a fingerprint."""
    return without_batches(config).model_copy(update={"checks": list(FAMILIES)})


def narrowed(labelled: LabelledItems, config: Config, check: str | None) -> LabelledItems:
    """The labels to measure against: those on `check`, if given, and on the config's sample of items.

    A label on a whole flaw is repeated for each of its checks, any one of which makes an item flawed. That does not
    hold for writing, which takes two rules.
    """
    known = known_checks(config)
    expected: dict[tuple[str, str, str], Expected] = {}
    for label in labelled.expected:
        if label.check_id in FAMILIES and label.check_id != "writing":
            own = [name for name, family in known.items() if family == label.check_id and name != QUESTION_MATCH]
            expected |= {(*label[:2], name): label._replace(check_id=name) for name in own}
    expected |= {label[:3]: label for label in labelled.expected}
    kept = [label for label in expected.values() if check in (None, label.check_id, known[label.check_id])]
    if check and not kept:
        present = sorted({label.check_id for label in expected.values()})
        raise ConfigError(f"--check: {labelled.path} has no label on '{check}'; {suggest(check, present)}")
    # Code is held to the sample too, or its rules would outweigh a judge's in the pool.
    ids = sorted({label.item_id for label in kept}, key=lambda item_id: digest(config.seed, item_id))
    sample = set(ids[: config.sample])
    return replace(labelled, expected=[label for label in kept if label.item_id in sample])


def checks_for(labelled: LabelledItems, config: Config) -> list[Check]:
    wanted = {label.check_id for label in labelled.expected}
    if not wanted.isdisjoint(config.writing.rulebook()):
        wanted.add("writing")  # The flaw's fingerprint takes all of its rules.
    checks = [check for check in all_checks() if not wanted.isdisjoint((check.family, *check.check_ids(config)))]
    return [*checks, question_match(labelled.guesses)] if QUESTION_MATCH in wanted else checks


async def run_trial(
    labelled: LabelledItems, config: Config, engine: Engine, corpus_findings: Sequence[Finding] = ()
) -> Trial:
    wanted = defaultdict(set)
    for label in labelled.expected:
        wanted[label.item_id].add(label.check_id)
    benchmark = labelled.benchmark
    # Calls are for the labelled items. Checks in code see all, since some compare an item with the rest.
    llm = engine.caller(replace(benchmark, items=[item for item in benchmark.items if item.item_id in wanted]))
    context = Context(benchmark, config, _OnlyLabelled(llm, wanted), corpus_findings=corpus_findings)
    results = await asyncio.gather(*(run_check(check, context) for check in checks_for(labelled, config)))

    with closing(Workspace(benchmark.name, config)) as workspace:
        workspace.add_inputs(benchmark)
        for result in results:
            workspace.add_result(result)
        workspace.add(llm.tables())
        workspace.build_marts()
        tables = {name: workspace.table(name) for name in ("raw_findings", "flaw_states", "judged_rates", "calls")}
    return Trial(labelled.expected, tables, [*labelled.warnings, *llm.warnings()])
