"""What a check is given and what it returns."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field

from itemlint.benchmark import Benchmark, Tables
from itemlint.config.root import Config
from itemlint.finding import Family, Finding
from itemlint.tasks.llm.request import Caller


class Unchecked(Exception):
    """Raised by a check that cannot run. The message says how to turn it on, and closes the run's summary."""


class NotAskedFor(Unchecked):
    """Raised by a check that runs only on request. Its absence does not make the flaw's rate a lower bound."""


@dataclass(frozen=True)
class Context:
    benchmark: Benchmark
    config: Config
    llm: Caller
    others: Sequence[Benchmark] = ()
    """The run's other benchmarks, in the config's order."""
    corpus_findings: Sequence[Finding] = ()
    """This benchmark's part of the corpus scan, which reads the corpus once for all benchmarks."""


@dataclass(frozen=True)
class Outcome:
    findings: Iterable[Finding]
    """Read once, so a check with many of them can yield them."""
    tables: Tables = field(default_factory=dict)
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Check:
    name: str
    family: Family
    run: Callable[[Context], Outcome | Awaitable[Outcome]]
    """A coroutine function where the check makes calls. A plain one must depend on its context alone,
    for it is not run again while that stays the same."""
    ids: Callable[[Config], Sequence[str]] | None = None
    """The `check_id`s that it answers for, where that is not just its name."""
    is_flaw: bool = True
    """False where a flag is worth knowing but does not make the item flawed."""

    def check_ids(self, config: Config) -> Sequence[str]:
        return self.ids(config) if self.ids else (self.name,)
