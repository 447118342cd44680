"""The ceiling on what a run spends. A call holds the most that it can cost until its bill is known."""

import asyncio

from itemlint.tasks.llm.faults import Fault, Kind


class Budget:
    def __init__(self, ceiling: float | None) -> None:
        self.ceiling = ceiling
        self.reached = False
        self._used = 0.0
        self._held = 0.0
        self._holders = 0
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    async def hold(self, most: float) -> None:
        """Wait for calls in flight to leave room. Raises once none are left and there still is none."""
        if self.ceiling is None or not most:
            return
        async with self._queue:
            while not self.reached and not self.fits(most) and self._holders:
                self._settled.clear()
                await self._settled.wait()
            # After one refusal nothing is sent: cheap items alone would be a biased sample.
            self.reached = self.reached or not self.fits(most)
            if self.reached:
                raise self.refusal()
            self._held += most
            self._holders += 1

    def settle(self, most: float, cost: float) -> None:
        self._used += cost
        if self.ceiling is not None and most:
            self._held -= most
            self._holders -= 1
            self._settled.set()

    def charge(self, cost: float) -> None:
        """Count money that is committed to a batch. A negative `cost` gives some back."""
        self._used += cost

    def refusal(self) -> Fault:
        return Fault(Kind.DEFERRED, "The run reached --max-cost. Run again to go on.")

    def fits(self, cost: float) -> bool:
        return self.ceiling is None or self._used + self._held + cost <= self.ceiling + 1e-12
