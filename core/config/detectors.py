"""The `shortcut:`, `label_error:` and `duplicate:` sections."""

from pydantic import Field

from itemlint.config.base import OneOrMany, Section


class ShortcutConfig(Section):
    """Items that can be answered from the choices alone."""

    guessers: OneOrMany[str] | None = None
    """The judges that see only the choices, by majority. By default, the first; `[]` makes no calls."""
    judge: str | None = None
    """The judge that compares a guessed question with the real one. By default, the first."""

    def judge_names(self) -> list[str]:
        return [*(self.guessers or []), *filter(None, [self.judge])]


class LabelErrorConfig(Section):
    """Wrong keys."""

    judge: str | None = None
    """The judge that reviews the most suspect keys. Without it there is no review."""
    review_top: int = Field(default=50, ge=1)
    """How many of each benchmark's most suspect keys the judge reviews."""

    def judge_names(self) -> list[str]:
        return [self.judge] if self.judge else []


class DuplicateConfig(Section):
    """Repeated items."""

    near: bool = True
    """Also match items that are reworded or have other distractors. Order, case and spacing never count."""
