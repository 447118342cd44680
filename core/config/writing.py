"""The `writing:` section."""

from itemlint.config.base import Section


class WritingConfig(Section):
    """The item-writing rules, and who decides each."""
