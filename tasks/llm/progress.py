"""A bar per running check on a terminal, and a line now and then anywhere else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from itemlint.tasks.llm.sender import Spent

_SECONDS_BETWEEN_LINES = 30


class Bars:
    def __init__(self, spent: Spent, *, hidden: bool) -> None:
        self._spent = spent
        self._hidden = hidden
        self._console = Console(stderr=True)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[spent]}"),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=hidden or not self._console.is_terminal,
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
            elif time.monotonic() - said_at > _SECONDS_BETWEEN_LINES:
                said_at = time.monotonic()
                self.say(f"{title}: {done:,} of {total:,} items. {self._spent}")

        self._progress.start()
        try:
            yield advance
        finally:
            self._progress.remove_task(task)
            if not self._progress.tasks and not self._progress.disable:
                self._progress.stop()

    def say(self, line: str) -> None:
        if not self._hidden:
            self._console.print(line, markup=False, highlight=False, soft_wrap=True)
