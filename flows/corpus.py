"""The corpus scan: one pass for all benchmarks, a task for each shard that is not in the cache."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import aclosing
from itertools import islice
from typing import Any

from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner
from prefect.utilities.annotations import quote

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.finding import Finding
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.corpus.results import ShardCache, Tally
from itemlint.tasks.corpus.scan import ShardResult, stop_scans
from itemlint.tasks.corpus.shards import Shard, list_shards
from itemlint.tasks.corpus.task import build_index, scan, task_runner

log = logging.getLogger(__name__)

IN_FLIGHT = 512  # shards; enough for a large cluster, and results do not pile up


async def scan_corpus(benchmarks: Sequence[Benchmark], config: Config, home: Home) -> dict[str, list[Finding]]:
    """Findings by benchmark. Workers only return matches; the cache is written here, as each shard ends."""
    if not config.contamination.corpus or "contamination" not in config.checks:
        return {}
    items = {benchmark.name: benchmark.items for benchmark in benchmarks}
    shards = list_shards(config.contamination.corpus)
    cache, tally, new = ShardCache(home.cache / "corpus", items), Tally(), []
    for shard in shards:
        if kept := cache.load(shard):
            tally.add(shard, kept)
        else:
            new.append(shard)
    if new:
        log.info("Scanning %d of %d corpus files, %.1f MB", len(new), len(shards), sum(s.size for s in new) / 1e6)
        async with aclosing(_scan_all(new, items, config.contamination.dask)) as results:
            async for shard, result in results:
                cache.save(shard, result)
                tally.add(shard, result)
    return {name: list(tally.findings(name, own)) for name, own in items.items()}


async def _scan_all(
    shards: Sequence[Shard], items: Mapping[str, Sequence[Item]], dask: int | str | None
) -> AsyncGenerator[tuple[Shard, ShardResult], None]:
    with task_runner(dask) as runner:
        try:
            index = runner.submit(build_index, {"benchmarks": quote(items)})
        except OSError as error:
            raise ConfigError(f"contamination.dask: the cluster cannot be reached: {error}") from None
        waiting = iter(shards)
        running = {_start(runner, shard, index): shard for shard in islice(waiting, IN_FLIGHT)}
        try:
            while running:
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for ended in done:
                    yield running.pop(ended), _result(ended.result())
                running |= {_start(runner, shard, index): shard for shard in islice(waiting, len(done))}
        finally:
            stop_scans()


def _start(runner: TaskRunner[Any], shard: Shard, index: PrefectFuture[Any]) -> asyncio.Future[PrefectFuture[Any]]:
    ended: Future[PrefectFuture[Any]] = Future()
    ended.set_running_or_notify_cancel()
    runner.submit(scan, {"name": shard.name, "path": shard.path, "index": index}).add_done_callback(
        ended.set_result
    )
    return asyncio.wrap_future(ended)


def _result(future: PrefectFuture[ShardResult]) -> ShardResult:
    """A shard whose task crashed, or killed each worker that tried it, counts as unread."""
    try:
        return future.result()
    except Exception as error:
        return ShardResult({}, error=f"the scan failed with {type(error).__name__}: {error}")
