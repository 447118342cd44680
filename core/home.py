"""Where each piece of state lives in the home folder."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, path: Path | str | None = None) -> "Home":
        """`path`, else `ITEMLINT_HOME`, else `.itemlint` in the working folder."""
        chosen = path or os.environ.get("ITEMLINT_HOME") or ".itemlint"
        return cls(Path(os.path.expanduser(chosen)).resolve())  # noqa: PTH111  (pathlib raises on a stray ~name)

    @property
    def database(self) -> Path:
        return self.root / "audit.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report" / "index.html"

    @property
    def replies(self) -> Path:
        """The reply cache: the one file here that costs money to rebuild."""
        return self.root / "replies.sqlite"

    @property
    def cache(self) -> Path:
        """Downloads and intermediate results. Safe to delete."""
        return self.root / "cache"

    @property
    def work(self) -> Path:
        """The private store of the run in progress."""
        return self.root / "work"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"
