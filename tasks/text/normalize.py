"""Text with the differences that a reader would not notice taken out."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans("‘’‚“”„‐‑‒–—−", "'''\"\"\"------", "\u00ad\u200b\u200c\u200d\u2060\ufeff")
_LOOK_ALIKE = re.compile(f"[{''.join(map(chr, _LOOK_ALIKES))}]")  # translating a whole text is slow
_WORD = re.compile(r"[^\W_]+")


def tidy(text: str) -> str:
    """One form of each character, quote and dash, and single spaces. Case is kept."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = _LOOK_ALIKE.sub(lambda found: found[0].translate(_LOOK_ALIKES), text)
    return " ".join(text.split())


def normalize(text: str) -> str:
    """`tidy`, in lower case."""
    return tidy(text).casefold()


def words(text: str) -> list[str]:
    """The runs of letters and digits, normalized."""
    return _WORD.findall(normalize(text))
