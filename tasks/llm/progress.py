"""A bar per running check on a terminal, and a log line now and then anywhere else."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from itemlint.tasks.llm.sender import Spent

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 30


class Bars:
    def __init__(self, spent: Spent, *, hidden: bool) -> None:
        self._spent = spent
        self._hidden = hidden
        console = Console(stderr=True)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[spent]}"),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=hidden or not console.is_terminal,
        )

    @contextmanager
    def bar(self, title: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives the function to call after each item."""
        task = self._progress.add_task(title, total=total, spent=self._spent)
        done, said_at = 0, time.monotonic()

        def advance() -> None:
            nonlocal done, said_at
            done += 1
            if not self._progress.disable:
                self._progress.advance(task)
            elif not self._hidden and time.monotonic() - said_at > _SECONDS_BETWEEN_LINES:
                said_at = time.monotonic()
                log.info("%s", f"{title}: {done:,} of {total:,} items. So far in the run: {self._spent}")

        if not self._progress.disable:
            self._progress.start()
        try:
            yield advance
        finally:
            self._progress.remove_task(task)
            if not self._progress.tasks and not self._progress.disable:
                self._progress.stop()
