"""How a published run ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from itemlint.errors import ExitCode

RunStatus = Literal["complete", "gate_failed", "incomplete", "failed", "crashed"]


@dataclass(frozen=True)
class RunOutcome:
    run_id: str
    benchmarks: Sequence[str]
    """Those whose audit finished."""
    problems: Sequence[str] = ()
    """What makes the run incomplete."""
    failed_gates: Sequence[str] = ()
    spent: str | None = None
    """The calls and their cost, in words."""

    @property
    def status(self) -> RunStatus:
        return "gate_failed" if self.failed_gates else "incomplete" if self.problems else "complete"

    @property
    def message(self) -> str | None:
        return "\n".join([*self.failed_gates, *self.problems]) or None

    @property
    def exit_code(self) -> ExitCode:
        return (
            ExitCode.GATE_FAILED if self.failed_gates else ExitCode.INCOMPLETE if self.problems else ExitCode.DONE
        )
