"""One shard against all benchmarks, on all cores."""

import os
from collections import deque
from collections.abc import Collection, Container, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from itemlint.tasks.corpus.index import Index, Key
from itemlint.tasks.corpus.match import Match, Page
from itemlint.tasks.corpus.shards import READ_ERRORS, Block, read_blocks

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class ShardResult:
    matches: dict[Key, Match]
    """The best copy of each item; of equal ones, the first."""
    unsearched: Collection[Key] = ()
    """Kept with every result, so that a run with nothing new to scan needs no index."""
    error: str | None = None
    """Why the shard was not read to its end. What was found before that stands."""


def scan_shard(path: str, index: Index) -> ShardResult:
    best: dict[Key, Match] = {}
    complete: set[Key] = set()
    try:
        for found in _scan_blocks(path, index, complete):
            for key, match in found.items():
                if key not in best or match.score > best[key].score:
                    best[key] = match
                if match.score == 1:
                    complete.add(key)
    except _Unreadable as error:
        return ShardResult(best, index.unsearched, str(error))
    return ShardResult(best, index.unsearched)


def stop_scans() -> None:
    """End the scans of this process after the blocks in hand, so that an interrupt need not wait for a shard."""
    _pool().shutdown(cancel_futures=True)
    _pool.cache_clear()


class _Unreadable(Exception):
    pass


@cache
def _pool() -> ThreadPoolExecutor:
    """Shared by all shards. NumPy and polars release the interpreter's lock, so threads do."""
    return ThreadPoolExecutor(CORES, "corpus")


def _scan_blocks(path: str, index: Index, complete: Container[Key]) -> Iterator[dict[Key, Match]]:
    """In the file's order, with a bounded number of blocks in memory."""
    pool = _pool()
    pending: deque[Future[dict[Key, Match]]] = deque()
    blocks = read_blocks(path)
    problem = None
    while True:
        try:
            block = next(blocks, None)
        except READ_ERRORS as error:
            block, problem = None, str(error) or type(error).__name__
        if block is None:
            break
        pending.append(pool.submit(_scan_block, block, index, complete))
        if len(pending) > min(CORES, 8):
            yield pending.popleft().result()
    yield from (future.result() for future in pending)
    if problem:
        raise _Unreadable(problem)


def _scan_block(block: Block, index: Index, complete: Container[Key]) -> dict[Key, Match]:
    """`complete` holds items of which an earlier block had a full copy, which nothing here could displace."""
    page = Page(block)
    found: dict[Key, Match] = {}
    for number, place in index.candidates(page.skeleton):
        needle, key = index.needles[number], index.key(number)
        score = found[key].score if key in found else 0
        if score < 1 and key not in complete and (match := page.match(needle, place, better_than=score)):
            found[key] = match
    return found
