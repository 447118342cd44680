"""The corpus scan as Prefect tasks, and the runners that they are submitted to."""

from collections.abc import Mapping, Sequence
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from itemlint.errors import ConfigError
from itemlint.item import Item
from itemlint.tasks.corpus.index import Index
from itemlint.tasks.corpus.scan import CORES, ShardResult, scan_shard


@task(task_run_name="index the benchmarks", cache_policy=NO_CACHE, persist_result=False)
def build_index(benchmarks: Mapping[str, Sequence[Item]]) -> Index:
    """A task, so that a cluster holds one copy a worker and can make it again when workers die."""
    return Index(benchmarks)


@task(task_run_name="scan {name}", cache_policy=NO_CACHE, persist_result=False)
def scan(name: str, paths: Sequence[str], index: Index) -> list[ShardResult]:
    return [scan_shard(path, index) for path in paths]


def task_runner(dask: int | str | None) -> TaskRunner[Any]:
    if dask is None:
        return ThreadPoolTaskRunner(max_workers=CORES)
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise ConfigError("contamination.dask needs Dask. Install itemlint with its extra `dask`.") from None
    return (
        DaskTaskRunner(address=dask)
        if isinstance(dask, str)
        else DaskTaskRunner(cluster_kwargs=local_cluster(dask))
    )


def local_cluster(n_workers: int) -> dict[str, Any]:
    return {
        "n_workers": n_workers,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        # Without a dashboard the scheduler still serves its health pages.
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
