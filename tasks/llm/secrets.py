"""Keeps API keys out of all that is stored or shown. Providers echo them, in 401 replies above all."""

import os
import re
from collections.abc import Iterable

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(r"(KEY|KEY_ID|TOKEN|SECRET|PASSWORD|AUTH_STRING)$")
_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{6,}|\w*\*{4,}\w+|(?<=Bearer )\S{8,}|(?<=key=)[\w-]{8,}")

# Local servers are given stand-in keys such as "x" or "anything", which must not be cut out of ordinary text.
_SHORTEST_IN_ERRORS = 6
_SHORTEST_IN_REPLIES = 12
_LONGEST_ERROR = 400


class Secrets:
    def __init__(self, names: Iterable[str | None] = ()) -> None:
        """The values of the variables in `names`, and of all that are named like a secret."""
        named = set(names)
        values = {value.strip() for name, value in os.environ.items() if name in named or _SECRET_NAME.search(name)}
        self._values = sorted(values, key=len, reverse=True)

    def clean_reply(self, text: str) -> str:
        return self._without_values(text, _SHORTEST_IN_REPLIES)

    def clean_error(self, text: str) -> str:
        """One short line, also without partly masked keys."""
        line = " ".join(_KEY_SHAPED.sub(REDACTED, self._without_values(text, _SHORTEST_IN_ERRORS)).split())
        return line if len(line) <= _LONGEST_ERROR else f"{line[:_LONGEST_ERROR]}…"

    def _without_values(self, text: str, shortest: int) -> str:
        for value in self._values:
            if len(value) >= shortest:
                text = text.replace(value, REDACTED)
        return whole_characters(text)


def whole_characters(text: str) -> str:
    """JSON can carry half of a surrogate pair, which neither SQLite nor Arrow accepts."""
    return text if text.isascii() else text.encode(errors="replace").decode()
