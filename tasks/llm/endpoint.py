"""One model or service during a run: its limits, and the breaker that stops it."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from itemlint.config.root import Config
from itemlint.tasks.llm.faults import FATAL, TRANSIENT, Fault, Kind
from itemlint.tasks.llm.limits import Pace, Window

# Failures with no success between them. One 403 or 400 can be about its item alone.
_FATAL_IN_A_ROW = 3
_REJECTED_IN_A_ROW = 8
# Where 30% of attempts fail by chance, this many in a row come once in 15,000.
_TRANSIENT_IN_A_ROW = 8
# Calls for one purpose that end unreadable while none has been read, in this run or from the cache.
_NEVER_READABLE = 20

_ADVICE = {
    Kind.BAD_KEY: "its key is missing or was refused. Set {key} and run again",
    Kind.NO_MODEL: "it was not found. Check its name (provider/model) and its api_base",
    Kind.NO_QUOTA: "the account's quota is used up. Add credit or raise the quota, and run again",
    Kind.REJECTED: "it rejects every request. Check its name and its params",
    Kind.BUSY: "it stays rate-limited. Run again later, or set its requests_per_minute or tokens_per_minute",
    Kind.TIMEOUT: "it does not answer in time. Check that it is up, or raise engine.timeout, and run again",
    Kind.DOWN: "it is down or cannot be reached. Check its address and status, and run again",
}


class Endpoint:
    def __init__(self, name: str, config: Config, pace: Pace, key_env: str | None = None) -> None:
        self.name = name
        self.window = Window(config.concurrency)
        self.pace = pace
        self.stopped: str | None = None
        self.dearest = 0.0
        """The highest bill for one attempt so far."""
        self.readable: set[str] = set()
        """The purposes for which it has given a good reply."""
        self._settings = config.engine
        self._key = key_env or "the provider's API key in the environment"
        self._unreadable: Counter[str] = Counter()
        self._failures: set[str] = set()
        self._streak: Counter[Kind] = Counter()
        self._answered_at: float | None = None
        self._tripped_at: float | None = None
        self._queue = asyncio.Lock()
        self._woken = asyncio.Event()

    async def turn(self, tokens: int, check: Callable[[], None]) -> None:
        """Wait until the limits allow a call. `check` raises where there is no longer a point in waiting."""
        async with self._queue:
            check()
            while (delay := self.pace.delay) > 0:
                await self.sleep(delay)
                check()
            self.pace.count(tokens)

    async def sleep(self, seconds: float) -> None:
        """Ends early when the endpoint is stopped."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()

    def check(self, purpose: str) -> None:
        if reason := self.stopped or self._given_up(purpose):
            raise Fault(Kind.STOPPED, reason)

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or f"{self.name} was stopped: {why}"
        self._woken.set()

    @property
    def messages(self) -> list[str]:
        return [message for message in (self.stopped, *map(self._given_up, self._unreadable)) if message]

    @property
    def odd_failures(self) -> set[str]:
        """The requests that failed in a run in which others were answered."""
        return self._failures if self._answered_at is not None else set()

    def answered(self) -> None:
        if self._answered_at is None:
            self.window.resize(self.window.most)
        self.window.grow()
        self._answered_at, self._tripped_at = time.monotonic(), None
        self._streak.clear()

    def ended_unreadable(self, purpose: str) -> None:
        self._unreadable[purpose] += 1

    def failed(self, fault: Fault, sent_at: float, request_hash: str) -> None:
        self._failures.add(request_hash)
        if fault.kind is Kind.BUSY:
            self.window.halve(sent_at)
        if fault.kind in TRANSIENT and (fault.retry_after or 0) > self._settings.max_wait:
            self.stop(f"it asks for a wait of {fault.retry_after:.0f} s, over engine.max_wait. Run again later.")
        # A call that hung while later ones were answered is no sign of an outage.
        if fault.kind is Kind.TIMEOUT and sent_at < (self._answered_at or 0):
            return
        self._streak[fault.kind] += 1
        if fault.kind in FATAL:
            self.window.resize(1)
            if self._in_a_row(FATAL) >= _FATAL_IN_A_ROW:
                self.stop_for(fault)
        elif fault.kind is Kind.REJECTED and not self.readable:
            if self._streak[Kind.REJECTED] >= _REJECTED_IN_A_ROW:
                self.stop_for(fault)
        elif fault.kind in TRANSIENT:
            if fault.retry_after and self._in_a_row(TRANSIENT) > 1:
                self.pace.pause(fault.retry_after)
            if self._in_a_row(TRANSIENT) >= _TRANSIENT_IN_A_ROW:
                self._trip(fault)

    def stop_for(self, fault: Fault) -> None:
        advice = _ADVICE.get(fault.kind, _ADVICE[Kind.REJECTED])
        self.stop(f"{advice.format(key=self._key)}. ({fault})")

    def _trip(self, fault: Fault) -> None:
        """Probe with one call at a time, ever more rarely. What has never answered is not waited for."""
        now = time.monotonic()
        self._tripped_at = self._tripped_at or now
        outage = now - self._tripped_at
        if outage >= self._settings.max_wait or (self._answered_at is None and not self._streak[Kind.BUSY]):
            self.stop_for(fault)
        self.window.resize(1)
        self.pace.pause(min(self._settings.backoff + outage / 2, self._settings.max_wait - outage))

    def _in_a_row(self, kinds: tuple[Kind, ...]) -> int:
        return sum(self._streak[kind] for kind in kinds)

    def _given_up(self, purpose: str) -> str | None:
        if purpose in self.readable or self._unreadable[purpose] < _NEVER_READABLE:
            return None
        return (
            f"{self.name} was stopped for {purpose}: none of its replies could be read. "
            "See them in the table replies, and try another model."
        )
