"""The words in which label files say that an item is flawed, or is not."""

from itemlint.tasks.ingest.cells import RowError, as_flag
from itemlint.tasks.ingest.names import squash

_CLEAR = ("ok", "none", "clear", "clean", "noerror", "no", "false", "0", "pass")
_FLAGGED = ("flagged", "flawed", "fail")
_NOTHING = ("", "-", "–", "?", "na", "n/a", "#n/a", "nan", "null")


def _is_nothing(word: str) -> bool:
    return word.strip().casefold() in _NOTHING


def is_clear(word: str) -> bool:
    return as_flag(word) is False or squash(word) in _CLEAR


def as_verdict(word: str) -> bool | None:
    """Whether the item is flawed. None where the cell is empty, or holds a stand-in for nothing like NA or -."""
    if _is_nothing(word):
        return None
    if not (is_clear(word) or as_flag(word) or squash(word) in _FLAGGED):
        raise RowError(f"the verdict {word!r} is neither yes nor no")
    return not is_clear(word)


def is_error(error_type: str) -> bool | None:
    """As `as_verdict`, for a column in which any other word names a kind of error."""
    return None if _is_nothing(error_type) else not is_clear(error_type)
