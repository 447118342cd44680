"""The `repair:` section."""

from typing import Literal

from pydantic import Field

from itemlint.config.base import Section

Mode = Literal["fix", "distractors", "bloom"]


class RepairConfig(Section):
    """The models of `itemlint repair`."""

    writer: str | None = None
    """The judge that rewrites items. By default, the first."""
    solver: str | None = None
    """The judge that answers each rewrite without seeing its key. By default, the first that is not the writer."""
    attempts: int = Field(default=2, ge=1, le=5)
    """The most rewrites of one item. Each is told why the last was rejected."""

    def judge_names(self) -> list[str]:
        return [name for name in (self.writer, self.solver) if name]
