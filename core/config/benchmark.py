"""The `benchmarks:` section."""

from pathlib import PurePath
from typing import Any, Literal

from pydantic import Field, model_validator

from itemlint.config.base import LocalPath, OneOrMany, Section, Source

Origin = Literal["exam", "crowdsourced", "generated", "expert"]
Grader = Literal["exact", "normalized", "quasi_exact", "token_f1", "bleu", "math"]


class BenchmarkConfig(Section):
    name: str = Field(min_length=1)
    """The name in every table. By default, the file's stem."""
    path: Source | None = None
    """A file, folder or glob, an `hf://` dataset or a catalogue name. Without it, items come from the logs."""
    predictions: OneOrMany[LocalPath] = Field(default=[])
    """Tables of models' answers, or evaluation logs."""
    labels: OneOrMany[LocalPath] = Field(default=[])
    """People's labels on items."""
    train: Source | None = None
    """A train split to look for duplicates in."""
    origin: Origin | None = None
    """Who wrote the items."""
    grader: Grader = "exact"
    """How answers to open-ended items are compared with the reference."""
    web_search: bool = False
    """Allow sending this benchmark's text to remote search services, which leaks a private benchmark."""

    @model_validator(mode="before")
    @classmethod
    def _name_after_file(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"path": given}
        if isinstance(given, dict) and not given.get("name") and given.get("path"):
            return {**given, "name": PurePath(str(given["path"])).stem}
        return given
