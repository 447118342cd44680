"""The errors that users are meant to read, and the exit codes."""

from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    BUG = 4


class ItemlintError(Exception):
    """A problem that the user can mend. The message names the place, the cause and what to do."""


class ConfigError(ItemlintError):
    """The config file or a flag is wrong."""


class InputError(ItemlintError):
    """A benchmark, prediction, label or corpus file cannot be used."""


class StoreError(ItemlintError):
    """The home folder cannot be used: it is locked, full, damaged or from a newer version."""
