"""The `gates:` section."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from itemlint.config.base import OneOrMany, Section, suggest
from itemlint.finding import FLAWS


class GateConfig(Section):
    """A limit on one flaw or one check. A run that breaks it exits with 1."""

    flaw: str | None = None
    """A family, or `any`, which needs every family in `checks` to have been checked."""
    check: str | None = None
    """A check or writing rule, as in `check_rates`."""
    max_rate: float | None = Field(default=None, ge=0, le=1)
    """The highest share of checked items that may be flagged: `0.02`, or `2%`."""
    max_count: int | None = Field(default=None, ge=0)
    """The most items that may be flagged."""
    min_coverage: float = Field(default=1, gt=0, le=1)
    """The share of items that must have been checked. Lower it where a check does not apply to them all."""
    benchmarks: OneOrMany[str] = Field(default=[])
    """The names of the benchmarks that it holds for. By default, all."""

    @field_validator("max_rate", "min_coverage", mode="before")
    @classmethod
    def _from_percent(cls, given: Any) -> Any:
        if isinstance(given, str) and given.endswith("%"):
            return round(float(given[:-1]) / 100, 12)
        if isinstance(given, int | float) and given > 1:
            raise ValueError(f"a share is at most 1; for {given} in 100, write {given}%")
        return given

    @field_validator("flaw")
    @classmethod
    def _known_flaw(cls, flaw: str | None) -> str | None:
        if flaw is not None and flaw not in FLAWS:
            raise ValueError(
                f"unknown flaw '{flaw}' (a single check goes under `check`); {suggest(flaw, [*FLAWS])}"
            )
        return flaw

    @model_validator(mode="after")
    def _one_subject_and_a_limit(self) -> Self:
        if bool(self.flaw) == bool(self.check):
            raise ValueError("a gate needs either `flaw` or `check`")
        if self.max_rate is None and self.max_count is None:
            raise ValueError("a gate needs `max_rate` or `max_count`")
        return self
