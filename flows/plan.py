"""What an audit would still spend. It sends nothing and needs no Prefect server."""

from collections.abc import Sequence

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.calls import make_calls
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.estimate import estimate


async def plan(config: Config, home: Home) -> pl.DataFrame:
    async with Engine(config, home, dry=True) as engine:
        await find_pending(load_all(config, home), engine)
        return estimate(engine)


def load_all(config: Config, home: Home) -> list[Benchmark]:
    return [load_benchmark(entry, home, config.writing.rulebook()) for entry in config.benchmarks]


async def find_pending(benchmarks: Sequence[Benchmark], engine: Engine) -> None:
    """Go through the audit's calls, so that `engine.pending` holds those that are left."""
    engine.pending.clear()
    for benchmark in benchmarks:
        await make_calls(benchmark, engine.config, engine.caller(benchmark, recorded=False))
