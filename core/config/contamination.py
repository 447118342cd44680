"""The `contamination:` section."""

from pydantic import Field

from itemlint.config.base import LocalPath, OneOrMany, Section


class ContaminationConfig(Section):
    corpus: OneOrMany[LocalPath] = Field(default=[])
    """Files, folders or globs of training text to scan."""
