"""SIGTERM while calls are in flight, which is also how Prefect cancels a run."""

import asyncio
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cancelled_by_sigterm() -> Iterator[None]:
    """Cancel the current task first, and only then let the handler that was in place have the signal.

    Prefect's handler raises wherever the event loop happens to be. In a callback, asyncio would log the exception
    and go on, and the run would keep spending. The price is that a cancelled run shows as crashed for some seconds.
    """
    previous, task = signal.getsignal(signal.SIGTERM), asyncio.current_task()
    if not (task and callable(previous) and threading.current_thread() is threading.main_thread()):
        yield
        return
    received = False

    def cancel(*_: object) -> None:
        nonlocal received
        received = True
        task.get_loop().call_soon_threadsafe(task.cancel)

    signal.signal(signal.SIGTERM, cancel)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        if received:
            signal.raise_signal(signal.SIGTERM)
