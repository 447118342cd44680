"""Filling the reply cache in bulk: through a provider's batch API, or through files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from itemlint.benchmark import Benchmark
from itemlint.config.base import require_known
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.flows.plan import find_pending, load_all
from itemlint.home import Home
from itemlint.tasks.llm import batch_file
from itemlint.tasks.llm.batch_api import Batches
from itemlint.tasks.llm.cache import ReplyCache
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.faults import Fault
from itemlint.tasks.llm.termination import cancelled_by_sigterm


@dataclass
class Exported:
    requests: int
    models: list[str]
    more_rounds: bool
    """Some replies will lead to further requests."""
    notes: list[str]


@dataclass
class Imported:
    kept: int = 0
    known: int = 0
    """Replies to requests that the cache had an answer to already."""
    refused: list[str] = field(default_factory=list)
    still_pending: int = 0


async def fill_cache_by_batch(benchmarks: Sequence[Benchmark], engine: Engine) -> None:
    """The audit's step for models with `batch`. It goes in rounds, since a reply may lead to another request."""
    if not any(model.batch for model in (*engine.config.judges, *engine.config.models)):
        return
    batches = Batches(engine)
    with cancelled_by_sigterm():
        await find_pending(benchmarks, engine)
        while await batches.advance():
            await find_pending(benchmarks, engine)
    engine.pending.clear()


async def export_batch(file: Path, only: str | None, config: Config, home: Home) -> Exported:
    if only:
        require_known(only, {model.name for model in (*config.judges, *config.models)}, "--model")
    async with Engine(config, home, dry=True) as engine:
        await find_pending(load_all(config, home), engine)
        wanted = [call for call in batch_file.pending_chats(engine).values() if only in (None, call.name)]
        batched = engine.cache.batched()
        n_batched = sum(call.request_hash in batched for call in wanted)
        wanted = [call for call in wanted if call.request_hash not in batched]
        calls = batch_file.affordable(engine, wanted)
        batch_file.write(file, calls)
        notes = engine.stopped
        if n_batched:
            notes.append(f"{n_batched:,} requests were left out because a provider's batch is working on them.")
        if left := len(wanted) - len(calls):
            notes.append(f"{left:,} more requests were left out to keep --max-cost.")
        more_rounds = any(call.request.follow_ups for call in calls)
        return Exported(len(calls), sorted({call.name for call in calls}), more_rounds, notes)


async def import_batch(file: Path, config: Config, home: Home) -> Imported:
    lines, benchmarks = batch_file.read(file), load_all(config, home)
    tried: dict[int, Fault | None] = {}
    ReplyCache(home.replies).close()  # A dry engine creates none.
    async with Engine(config, home, dry=True) as engine:
        # In rounds, since the file may also answer requests that only its other replies lead to.
        await find_pending(benchmarks, engine)
        while batch_file.keep_all(engine, lines, tried):
            await find_pending(benchmarks, engine)
        result = Imported(still_pending=len(batch_file.pending_chats(engine)))
        for line in lines:
            key = line.request_hash
            if line.number in tried and tried[line.number] is None:
                result.kept += 1
            elif key and key not in engine.pending and engine.cache.get(key):
                result.known += 1
            else:
                result.refused.append(f"{file}:{line.number}: {tried.get(line.number) or _stray(line)}")
    if not (result.kept or result.known):
        raise InputError("\n".join([f"{file} holds no reply that can be used.", *result.refused[:3]]))
    return result


def _stray(line: batch_file.Line) -> str:
    if line.request_hash is None:
        return "expected a JSON object with a `custom_id`"
    return "it answers no pending request; give the config and flags of the export, with the same items"
