"""The steps of an audit that cost money. `plan` and batch mode run them dry, to learn what they would ask."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from itemlint.benchmark import Benchmark, Tables
from itemlint.config.root import Config
from itemlint.tasks.answering.answer import answer_benchmark
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import CheckResult, all_checks, makes_calls, run_check
from itemlint.tasks.grading.grade import grade_benchmark
from itemlint.tasks.llm.request import Caller
from itemlint.tasks.pairwise.judge import judge_pairs


@dataclass(frozen=True)
class CallResults:
    benchmark: Benchmark
    """With the answers of the config's `models`."""
    checks: Sequence[CheckResult]
    tables: Tables


async def make_calls(benchmark: Benchmark, config: Config, llm: Caller) -> CallResults:
    benchmark = grade_benchmark(await answer_benchmark(benchmark, config, llm))
    # Side by side, so that a budget is shared among the checks and not used up by the first.
    context = Context(benchmark, config, llm)
    checks, tables = await asyncio.gather(
        asyncio.gather(*(run_check(check, context) for check in all_checks() if makes_calls(check))),
        judge_pairs(benchmark, config, llm),
    )
    return CallResults(benchmark, checks, tables)
