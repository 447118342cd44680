"""The way of every call: cache, then limits and budget, then retries, then the provider."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple, Self

from itemlint.benchmark import Benchmark, Tables
from itemlint.config.root import Config
from itemlint.errors import StoreError
from itemlint.hashing import digest
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.llm.cache import Receipt, ReplyCache
from itemlint.tasks.llm.call import Call, LookupCall
from itemlint.tasks.llm.chat import ChatCall, Dialect
from itemlint.tasks.llm.endpoint import Endpoint
from itemlint.tasks.llm.faults import Fault, Kind
from itemlint.tasks.llm.ledger import Ledger
from itemlint.tasks.llm.limits import Pace
from itemlint.tasks.llm.progress import Bars
from itemlint.tasks.llm.request import Answer, Lookup, NoAnswer, Request, T
from itemlint.tasks.llm.sender import Sender
from itemlint.tasks.llm.transport import Transport

log = logging.getLogger(__name__)

# More items are in hand than calls in flight, so that those waiting to retry leave no slot idle.
_WORKERS_PER_SLOT = 2


class Pending(NamedTuple):
    """A call that is not in the cache and was not sent."""

    benchmark: str
    call: Call[Any]


class Engine:
    """One for a run, on one event loop. A `dry` one sends nothing, and collects its misses in `pending`."""

    def __init__(self, config: Config, home: Home, *, dry: bool = False) -> None:
        self.config = config
        self.dry = dry
        self.cache = ReplyCache(home.replies, create=not dry)
        self.sender = Sender(config, self.cache)
        self.spent = self.sender.spent
        self.bars = Bars(self.spent, hidden=dry)
        self.pending: dict[str, Pending] = {}
        self.hits: Counter[tuple[str, str, str]] = Counter()
        """What a dry engine found in the cache, by benchmark, purpose and model."""
        self.unbatched: dict[str, Receipt] = {}
        """Requests that a batch did not answer well, and that are now sent directly."""
        self.unrecorded: set[str] = set()
        """Requests that this run paid for, and that have no row in a ledger yet."""
        self._transport = Transport()
        self._endpoints: dict[object, Endpoint] = {}
        self._dialects: defaultdict[object, Dialect] = defaultdict(Dialect)
        self._in_flight: dict[str, asyncio.Event] = {}
        self._failed: dict[str, tuple[NoAnswer, Receipt]] = {}
        self._bypassed_batches: set[str] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with closing(self.cache), suppress(StoreError):
            for endpoint in self._endpoints.values():
                if odd := endpoint.odd_failures & self._failed.keys():
                    self.cache.remember_failures(odd)
        if not self.dry:
            await self._transport.close()

    def caller(self, benchmark: Benchmark, *, recorded: bool = True) -> "BenchmarkCaller":
        """One that is not `recorded` only fills the cache, and leaves the rows to the next."""
        return BenchmarkCaller(self, benchmark, recorded)

    @property
    def stopped(self) -> list[str]:
        """Why the run is incomplete, and what to do about it."""
        messages = [message for endpoint in self._endpoints.values() for message in endpoint.messages]
        if self.sender.budget.reached:
            messages.append(
                f"The next call could have passed --max-cost (${self.config.max_cost:g}). "
                "Run again to go on: the replies so far are kept."
            )
        if self.pending and not self.dry:
            messages.append(
                f"{len(self.pending):,} calls wait for a batch. Run again to go on: "
                "the next run collects what is submitted, and submits the rest."
            )
        return [*messages, *self.sender.notices]

    def place(self, item_id: str) -> str:
        """Sorts items into the seeded order. It is a hash, so that adding an item moves no other."""
        return digest(self.config.seed, item_id)

    def call(self, request: Request[T] | Lookup[T]) -> Call[T]:
        if isinstance(request, Lookup):
            return LookupCall(request)
        return ChatCall(request, self._dialects[request.model.model, request.model.api_base], self._transport)

    def endpoint(self, call: Call[Any]) -> Endpoint:
        request = call.request
        key = call.name if isinstance(request, Lookup) else (call.name, request.model.model, request.model.api_base)
        if key not in self._endpoints:
            if isinstance(request, Lookup):
                self._endpoints[key] = Endpoint(call.name, self.config, Pace(request.requests_per_minute, None))
            else:
                pace = Pace(request.model.requests_per_minute, request.model.tokens_per_minute)
                self._endpoints[key] = Endpoint(call.name, self.config, pace, request.model.api_key_env)
        return self._endpoints[key]

    async def resolve(self, call: Call[T], benchmark: str) -> tuple[Answer[T] | NoAnswer, Receipt]:
        key, endpoint = call.request_hash, self.endpoint(call)
        while twin := self._in_flight.get(key):
            await twin.wait()
        if known := self._from_cache(call) or self._failed.get(key):
            return known
        if reason := self._put_off(call, endpoint):
            self.pending.setdefault(key, Pending(benchmark, call))
            return NoAnswer("deferred", reason, key), call.receipt
        self._warn_if_batched(call)
        call.receipt = self.unbatched.get(key, call.receipt)
        self._in_flight[key] = asyncio.Event()
        try:
            answer = Answer(await self.sender.send(call, endpoint), key)
            endpoint.readable.add(call.request.purpose)
            return answer, call.receipt
        except Fault as fault:
            failure = _no_answer(fault, call), call.receipt
            if call.receipt.attempts:
                self._failed[key] = failure
            return failure
        finally:
            if call.receipt.attempts:
                self.unrecorded.add(key)
            self._in_flight.pop(key).set()

    def _from_cache(self, call: Call[T]) -> tuple[Answer[T], Receipt] | None:
        receipt = self.cache.get(call.request_hash, call.max_age)
        if receipt is None or receipt.reply is None:
            return None
        try:
            value = call.read(receipt.reply)
        except Fault:  # The check has become stricter since.
            return None
        self.endpoint(call).readable.add(call.request.purpose)
        return Answer(value, call.request_hash), receipt

    def _put_off(self, call: Call[Any], endpoint: Endpoint) -> str | None:
        if self.dry:
            return "Only planned."
        batched = isinstance(call, ChatCall) and call.request.model.batch
        if batched and call.request_hash not in self.unbatched and not endpoint.stopped:
            return "Left to a batch. Run again to go on."
        return None

    def _warn_if_batched(self, call: Call[Any]) -> None:
        if not isinstance(call, ChatCall) or call.request.model.batch:
            return
        if (batch := self.cache.batch_of(call.request_hash)) and batch not in self._bypassed_batches:
            self._bypassed_batches.add(batch)
            log.warning(
                "The batch %s holds calls to %s that are now sent directly, and so paid for twice. "
                "Only a run with `batch: true` collects it.",
                *(batch, call.name),
            )


def _no_answer(fault: Fault, call: Call[Any]) -> NoAnswer:
    if fault.kind in (Kind.DEFERRED, Kind.STOPPED):
        return NoAnswer("deferred" if fault.kind is Kind.DEFERRED else "error", str(fault), call.request_hash)
    cause = f"the item is too long for it ({fault})" if fault.kind is Kind.TOO_LONG else fault
    return NoAnswer("error", f"The call to {call.name} failed: {cause}", call.request_hash)


class BenchmarkCaller:
    """The `Caller` that one benchmark's checks share."""

    def __init__(self, engine: Engine, benchmark: Benchmark, recorded: bool) -> None:
        self._engine = engine
        self._name = benchmark.name
        self._ledger = Ledger()
        self._recorded = recorded
        self._put_off = 0
        self._outside_sample: set[str] = set()
        if size := engine.config.sample:
            self._outside_sample.update(sorted((item.item_id for item in benchmark.items), key=engine.place)[size:])

    async def ask(self, request: Request[T] | Lookup[T]) -> Answer[T] | NoAnswer:
        engine = self._engine
        if request.item_id in self._outside_sample:
            return NoAnswer(
                "deferred", f"Outside the sample of {engine.config.sample}. Raise or drop --sample.", ""
            )
        call = engine.call(request)
        answer, receipt = await engine.resolve(call, self._name)
        self._put_off += isinstance(answer, NoAnswer) and answer.kind == "deferred"
        if engine.dry and isinstance(answer, Answer):
            engine.hits[self._name, request.purpose, call.name] += 1
        if self._recorded and (receipt.attempts or (isinstance(answer, NoAnswer) and answer.kind == "error")):
            reused = receipt.attempts > 0 and call.request_hash not in engine.unrecorded
            engine.unrecorded.discard(call.request_hash)
            if reused and isinstance(answer, Answer):
                engine.spent.cache_hits += 1
            error = answer.reason if isinstance(answer, NoAnswer) else None
            self._ledger.add(call, receipt, cached=reused, error=error)
        return answer

    async def each(self, items: Sequence[Item], work: Callable[[Item], Awaitable[T]], title: str) -> list[T]:
        order = iter(sorted(range(len(items)), key=lambda index: self._engine.place(items[index].item_id)))
        results: dict[int, T] = {}

        async def worker(advance: Callable[[], None]) -> None:
            for index in order:
                results[index] = await work(items[index])
                advance()
                await asyncio.sleep(0)  # A cache hit never waits, and would keep the loop from all else.

        with self._engine.bars.bar(f"{self._name}: {title}", len(items)) as advance:
            count = min(len(items), self._engine.config.concurrency * _WORKERS_PER_SLOT)
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in range(count):
                        group.create_task(worker(advance))
            except BaseExceptionGroup as errors:
                raise errors.exceptions[0] from None
        return [results[index] for index in range(len(items))]

    def tables(self) -> Tables:
        return self._ledger.tables()

    def gaps(self) -> list[str]:
        """Calls that wait for a budget, a price or a batch. Those outside the sample are not owed."""
        return [f"{self._put_off:,} of its calls are left for the next run."] if self._put_off else []

    def warnings(self) -> list[str]:
        return [
            f"{count:,} of the calls to {model} for {purpose} failed, and the next run tries them again. "
            f"Most often: {cause}"
            for purpose, model, count, cause in self._ledger.failures()
        ]
