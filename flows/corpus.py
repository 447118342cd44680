"""The corpus scan: one pass for all benchmarks, a task for each shard that is not in the cache."""

import asyncio
import logging
from collections import UserDict
from collections.abc import AsyncGenerator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import aclosing
from itertools import islice
from typing import Any

from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.finding import Finding
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.corpus.results import ShardCache, Tally
from itemlint.tasks.corpus.scan import ShardResult, stop_scans
from itemlint.tasks.corpus.shards import Shard, bundles, list_shards
from itemlint.tasks.corpus.task import build_index, scan, task_runner

log = logging.getLogger(__name__)

IN_FLIGHT = 512  # tasks; enough for a large cluster, and results do not pile up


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
            # Prefect and Dask would both walk through every item of a plain dict in search of futures.
            index = runner.submit(build_index, {"benchmarks": UserDict(items)})
        except OSError as error:
            raise ConfigError(f"contamination.dask: the cluster cannot be reached: {error}") from None
        waiting = bundles(shards)
        running = {_start(runner, bundle, index): bundle for bundle in islice(waiting, IN_FLIGHT)}
        try:
            while running:
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for ended in done:
                    for scanned in _results(running.pop(ended), ended.result()):
                        yield scanned
                running |= {_start(runner, bundle, index): bundle for bundle in islice(waiting, len(done))}
        finally:
            stop_scans()


def _start(runner: TaskRunner[Any], bundle: Sequence[Shard], index: PrefectFuture[Any]) -> asyncio.Future[Any]:
    """Resolves to the task's own future once that is done."""
    ended: Future[PrefectFuture[Any]] = Future()
    ended.set_running_or_notify_cancel()
    parameters = {"name": bundle[0].name, "paths": [shard.path for shard in bundle], "index": index}
    runner.submit(scan, parameters).add_done_callback(ended.set_result)
    return asyncio.wrap_future(ended)


def _results(bundle: Sequence[Shard], future: PrefectFuture[list[ShardResult]]) -> list[tuple[Shard, ShardResult]]:
    """Shards whose task crashed, or killed each worker that tried it, count as unread."""
    try:
        return list(zip(bundle, future.result(), strict=True))
    except Exception as error:
        failure = ShardResult({}, error=f"the scan failed with {type(error).__name__}: {error}")
        return [(shard, failure) for shard in bundle]
