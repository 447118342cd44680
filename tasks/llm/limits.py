"""How many calls go to one endpoint at once, and how fast."""

import asyncio
import time
from collections import deque

# Until an endpoint has answered once, so that a bad key costs a handful of calls.
FIRST_WINDOW = 4
# Slots regained per success: from half the window back to all of it in four round trips.
_RECOVERY = 0.2


class Window:
    """A first-come semaphore whose size halves when the provider is busy, and grows back with each success."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.size = float(min(most, FIRST_WINDOW))
        self._in_use = 0
        self._cut_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._in_use -= 1
        self._admit()

    def resize(self, size: float) -> None:
        self.size = min(max(size, 1), self.most)
        self._admit()

    def grow(self) -> None:
        self.resize(self.size + _RECOVERY)

    def halve(self, sent_at: float) -> None:
        """Once per round trip: calls sent before the last cut say nothing about the new size."""
        if sent_at > self._cut_at:
            self._cut_at = time.monotonic()
            self.resize(min(self.size, self._in_use) / 2)

    def _admit(self) -> None:
        while self._waiting and self._in_use < int(self.size):
            if not (turn := self._waiting.popleft()).done():
                self._in_use += 1
                turn.set_result(None)


class Pace:
    """Spreads calls evenly, since providers enforce a limit per minute over much shorter spans."""

    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._per_request = 60 / requests_per_minute if requests_per_minute else 0
        self.per_token = 60 / tokens_per_minute if tokens_per_minute else 0
        self._next_at = 0.0

    @property
    def delay(self) -> float:
        return self._next_at - time.monotonic()

    def count(self, tokens: int) -> None:
        self.pause(max(self._per_request, self.per_token * tokens))

    def pause(self, seconds: float) -> None:
        self._next_at = max(self._next_at, time.monotonic() + seconds)
