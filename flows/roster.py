"""How each benchmark of a run fared, so that one that fails does not stop the others."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from itemlint.errors import InputError, ItemlintError, StoreError

log = logging.getLogger(__name__)


class Roster:
    def __init__(self) -> None:
        self._tried: set[str] = set()
        self._failed: dict[str, str] = {}
        self._finished: dict[str, Sequence[str]] = {}

    @contextmanager
    def attempt(self, benchmark: str) -> Iterator[None]:
        self._tried.add(benchmark)
        try:
            yield
        except StoreError:
            raise
        except ItemlintError as error:
            self._failed[benchmark] = str(error)
        except Exception as error:
            log.exception("The audit of %s failed", benchmark)
            self._failed[benchmark] = f"{type(error).__name__}: {error}"

    def finish(self, benchmark: str, gaps: Sequence[str]) -> None:
        self._finished[benchmark] = gaps

    def require_survivor(self) -> None:
        """With every benchmark failed there is nothing to publish."""
        if len(self._failed) == len(self._tried):
            raise InputError(
                "\n".join(self._failed.values()) or "Nothing to audit: the config lists no benchmarks."
            )

    @property
    def finished(self) -> list[str]:
        return list(self._finished)

    @property
    def problems(self) -> list[str]:
        failed = [f"{name} was not audited: {reason}" for name, reason in self._failed.items()]
        return failed + [f"{name}: {gap}" for name, gaps in self._finished.items() for gap in gaps]

    def rows(self) -> pl.DataFrame:
        """For `benchmark_runs`."""
        rows: list[tuple[str, str, str | None]] = [
            (name, "failed", reason) for name, reason in self._failed.items()
        ]
        for name, gaps in self._finished.items():
            rows.append((name, "incomplete" if gaps else "complete", "\n".join(gaps) or None))
        return pl.DataFrame(rows, dict.fromkeys(("benchmark", "status", "message"), pl.String), orient="row")
