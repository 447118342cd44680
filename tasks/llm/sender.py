"""Takes one call through limits, budget and retries, and commits its reply to the cache."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_random_exponential

from itemlint.config.root import Config
from itemlint.errors import StoreError
from itemlint.tasks.llm.budget import Budget
from itemlint.tasks.llm.cache import ReplyCache
from itemlint.tasks.llm.call import Call, Reply
from itemlint.tasks.llm.endpoint import Endpoint
from itemlint.tasks.llm.faults import TRANSIENT, Fault, Kind, classify
from itemlint.tasks.llm.request import T
from itemlint.tasks.llm.secrets import Secrets

ASKS = 3
"""How often an unreadable reply is asked for. Each time is paid."""


@dataclass
class Spent:
    calls: int = 0
    """Calls sent, however many attempts each took."""
    cache_hits: int = 0
    known_dollars: float = 0.0
    unpriced: int = 0
    """Replies whose price is unknown."""

    @property
    def dollars(self) -> float | None:
        return None if self.unpriced else self.known_dollars

    @property
    def summary(self) -> str | None:
        return str(self) if self.calls or self.cache_hits else None

    def add(self, cost: float | None) -> None:
        self.known_dollars += cost or 0
        self.unpriced += cost is None

    def __str__(self) -> str:
        cost = "cost unknown" if self.dollars is None else f"${self.dollars:,.2f}"
        return f"{self.calls:,} calls sent, {self.cache_hits:,} from the cache, {cost}"


class Sender:
    def __init__(self, config: Config, cache: ReplyCache) -> None:
        self.budget = Budget(config.max_cost)
        self.spent = Spent()
        keyed = (*config.judges, *config.models, config.contamination.search)
        self.secrets = Secrets(entry.api_key_env for entry in keyed if entry)
        self.notices: dict[str, None] = {}
        """Why work was left for a later run, in order and without repeats."""
        self._settings = config.engine
        self._cache = cache
        self._slots = asyncio.Semaphore(config.concurrency)
        self._jitter = wait_random_exponential(config.engine.backoff, max=config.engine.max_wait)

    async def send(self, call: Call[T], endpoint: Endpoint) -> T:
        """Raises a Fault, whose text holds no secret, once no further attempt is allowed."""
        faults: Counter[Kind] = Counter()

        def worth_another(error: BaseException) -> bool:
            if not isinstance(error, Fault):
                return False
            faults[error.kind] += 1
            if error.kind in TRANSIENT:
                return sum(faults[kind] for kind in TRANSIENT) < self._settings.attempts
            return error.kind is Kind.ADAPTED or (error.kind is Kind.UNREADABLE and faults[error.kind] < ASKS)

        retrying = AsyncRetrying(retry=retry_if_exception(worth_another), wait=self.wait, sleep=endpoint.sleep)
        try:
            return await retrying(self._attempt, call, endpoint)
        except Fault as fault:
            if fault.kind is Kind.UNREADABLE:
                endpoint.ended_unreadable(call.request.purpose)
            raise
        finally:
            self.spent.calls += call.receipt.attempts > 0

    def most_cost(self, call: Call[Any]) -> float:
        """What the call must hold of the budget. A ceiling cannot be kept without a price."""
        if self.budget.ceiling is None:
            return 0
        if (most := call.most_cost()) is None:
            notice = f"{call.name} was not called: its price is unknown, so --max-cost cannot be kept. "
            notice += "Set its price in the config, or drop --max-cost."
            self.notices[notice] = None
            raise Fault(Kind.DEFERRED, notice)
        return most

    def keep(self, call: Call[T], reply: Reply) -> T:
        """Bill a reply, read it, and cache it if it is good."""
        self.spent.add(reply.cost)
        value = call.accept(reply._replace(text=self.secrets.clean_reply(reply.text)))
        self._cache.put(call.request_hash, call.prompt_hash, call.receipt)
        return value

    def cleaned(self, error: Exception) -> Fault:
        fault = classify(error)
        return Fault(fault.kind, self.secrets.clean_error(str(fault)), fault.retry_after)

    def wait(self, state: RetryCallState) -> float:
        fault = state.outcome and state.outcome.exception()
        if not isinstance(fault, Fault) or fault.kind not in TRANSIENT:
            return 0
        return min((fault.retry_after or 0) + self._jitter(state), self._settings.max_wait)

    async def _attempt(self, call: Call[T], endpoint: Endpoint) -> T:
        def check() -> None:
            endpoint.check(call.request.purpose)
            if self.budget.reached and self.most_cost(call):
                raise self.budget.refusal()

        check()
        call.prepare()
        self.most_cost(call)
        async with endpoint.window:
            await endpoint.turn(call.most_tokens() if endpoint.pace.per_token else 0, check)
            async with self._slots:
                # A provider may bill more than the request explains, for a hidden prompt of its own.
                most = max(self.most_cost(call), endpoint.dearest)
                await self.budget.hold(most)
                cost = 0.0
                try:
                    endpoint.check(call.request.purpose)
                    reply = await self._exchange(call, endpoint)
                    cost = reply.cost or 0
                    endpoint.dearest = max(endpoint.dearest, cost)
                    # Before the slot is given up, so that a kill loses no more replies than there are slots.
                    return self._keep_or_stop(call, reply, endpoint)
                except Fault as fault:
                    if fault.kind is Kind.TIMEOUT:
                        cost = most  # The provider may have finished it, and billed it.
                    raise
                finally:
                    self.budget.settle(most, cost)

    async def _exchange(self, call: Call[Any], endpoint: Endpoint) -> Reply:
        sent_at = time.monotonic()
        try:
            async with asyncio.timeout(self._settings.timeout):
                reply = await call.send(self._settings.timeout)
        except Exception as error:
            fault = self.cleaned(error)
            if call.adapt(fault):
                raise Fault(Kind.ADAPTED, str(fault)) from None
            # Once all else is cached, a few items that always fail would look like a provider that is down.
            if fault.kind is Kind.BUSY or not self._cache.failed_before(call.request_hash):
                endpoint.failed(fault, sent_at, call.request_hash)
            raise fault from None
        finally:
            latency = round(time.monotonic() - sent_at, 3)
            call.receipt = call.receipt._replace(latency=latency, attempts=call.receipt.attempts + 1)
        endpoint.answered()
        return reply

    def _keep_or_stop(self, call: Call[T], reply: Reply, endpoint: Endpoint) -> T:
        try:
            return self.keep(call, reply)
        except Fault as fault:
            call.adapt(fault)
            raise self.cleaned(fault) from None
        except StoreError as error:
            endpoint.stop(f"its replies cannot be kept. {error}")
            raise Fault(Kind.STOPPED, str(endpoint.stopped)) from None
