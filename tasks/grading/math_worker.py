"""The process that compares mathematical answers: a JSON pair a line in, `true` or `false` a line out."""

import json
import logging
import re
import signal
import sys
from functools import lru_cache
from typing import Any

from math_verify import parse, verify

# Ends a comparison that has outlived its parent, which would have ended it long before.
_ORPHAN_SECONDS = 120

_DELIMITED = re.compile(r"\$.+\$|\\boxed|\\\(|\\\[", re.DOTALL)
_TEXT_GROUP = re.compile(r"\\(?:text|mathrm|mbox)\w*\{[^{}]*\}")
_WORD = re.compile(r"(?<!\S)(?!(?:sin|cos|tan|cot|sec|csc|log|exp|mod)\b)[^\W\d_]{3,}[.,:;!?]?(?!\S)")


@lru_cache(maxsize=1024)
def _read(text: str) -> Any:
    """math-verify reads LaTeX only between delimiters, so a bare formula is given some. Prose is left alone."""
    bare = not _DELIMITED.search(text) and not _WORD.search(_TEXT_GROUP.sub("", text))
    return parse(f"\\boxed{{{text.strip().rstrip('.')}}}" if bare else text, parsing_timeout=None)


def main() -> None:
    logging.disable()
    replies, sys.stdout = sys.stdout, sys.stderr  # whatever the libraries print must not pass for a reply
    for line in sys.stdin:
        if hasattr(signal, "alarm"):
            signal.alarm(_ORPHAN_SECONDS)
        answer, reference = json.loads(line)
        print(
            json.dumps(bool(verify(_read(reference), _read(answer), timeout_seconds=None))),
            file=replies,
            flush=True,
        )


if __name__ == "__main__":
    main()
