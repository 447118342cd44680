"""The `shortcut:`, `label_error:` and `duplicate:` sections."""

from itemlint.config.base import Section


class ShortcutConfig(Section):
    """Items that can be answered from the choices alone."""


class LabelErrorConfig(Section):
    """Wrong keys."""


class DuplicateConfig(Section):
    """Repeated items."""
