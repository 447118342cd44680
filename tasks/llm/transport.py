"""Where LiteLLM runs. It takes milliseconds of CPU a call, so a fast provider can fill a core.

A second process then takes a share of the attempts. It only relays them: the cache, the limits, the budget and
the retries stay here.
"""

import asyncio
import itertools
import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from itemlint.tasks.llm import library
from itemlint.tasks.llm.faults import Fault, Kind

# The second process costs seconds of CPU and 300 MB, so it starts only after this many calls in a row have kept
# this share of a core busy.
CALLS_PER_READING = 100
BUSY_SHARE = 0.7
_LONGEST_LINE = 2**28


class Transport:
    def __init__(self) -> None:
        self._in_flight = 0
        self._sent = 0
        self._reading: tuple[float, float] | None = None
        self._relay: Relay | None = None

    async def complete(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self._relay is None and self._is_busy():
            self._relay = Relay()
        if self._relay and self._relay.ready and self._relay.in_flight <= self._in_flight:
            return await self._relay.complete(arguments)
        self._in_flight += 1
        try:
            return await library.complete(arguments)
        finally:
            self._in_flight -= 1

    async def close(self) -> None:
        if self._relay:
            await self._relay.close()
        await library.close_clients()

    def _is_busy(self) -> bool:
        self._sent += 1
        if self._sent % CALLS_PER_READING != 1:
            return False
        last, self._reading = self._reading, (time.process_time(), time.monotonic())
        if last is None or self._in_flight < 2 or _cores() < 2 or library.has_callbacks():
            return False
        return self._reading[0] - last[0] >= BUSY_SHARE * (self._reading[1] - last[1])


class Relay:
    """The second process, spoken to in JSON lines. If it dies, its calls fail like dropped connections."""

    def __init__(self) -> None:
        self.ready = False
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._task = asyncio.create_task(self._run())

    @property
    def in_flight(self) -> int:
        return len(self._waiting)

    async def complete(self, arguments: dict[str, Any]) -> dict[str, Any]:
        number = next(self._numbers)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self._requests.write(f"{json.dumps([number, arguments])}\n".encode())
            return await self._waiting[number]
        finally:
            del self._waiting[number]

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    async def _run(self) -> None:
        # In a session of its own, Ctrl-C does not reach it. It ends when its input does, even after kill -9.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "itemlint.tasks.llm.relay"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        self._requests = process.stdin
        try:
            self.ready = bool(await process.stdout.readline())
            async for line in process.stdout:
                self._deliver(*json.loads(line))
        finally:
            self.ready = False
            for number in self._waiting:
                self._deliver(number, None, [Kind.DOWN.name, "the second process ended", None])
            process.stdin.close()
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    def _deliver(self, number: int, completion: Any, fault: list[Any] | None) -> None:
        if (future := self._waiting.get(number)) and not future.done():
            if fault:
                future.set_exception(Fault(Kind[fault[0]], *fault[1:]))
            else:
                future.set_result(completion)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
