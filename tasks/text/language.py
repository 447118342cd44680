"""Whether text is English, told from its script and its function words."""

import re
from collections.abc import Collection, Sequence

from itemlint.tasks.text.lexicon import lexicon

_ENGLISH, _OTHER = lexicon("english"), lexicon("not_english")
# Two or more letters in a row that are neither Latin nor mathematical.
_NOT_LATIN = re.compile(r"[^\W\d_A-Za-z\u00aa-\u024f\u1e00-\u1eff\u2070-\u218f\U0001d400-\U0001d7ff]{2,}")

# Formulas hold a few Greek letters, and an English item may quote a foreign word or name.
MIN_FOREIGN_LETTERS = 4
MIN_FOREIGN_SHARE = 0.3
MIN_FOREIGN_WORDS = 2
# Below this share of plainly English items, a benchmark is in a language that the word lists do not know.
MIN_ENGLISH_SHARE = 0.25


def is_english(text: str, words: Collection[str]) -> bool | None:
    """`words` are the text's, in lower case. None where it gives no sign, as a bare formula does."""
    english, other = len(_ENGLISH.intersection(words)), len(_OTHER.intersection(words))
    if not text.isascii():
        foreign = sum(map(len, _NOT_LATIN.findall(text)))
        if foreign >= MIN_FOREIGN_LETTERS and (not english or foreign > MIN_FOREIGN_SHARE * len(text)):
            return False
    if other >= MIN_FOREIGN_WORDS and other > english:
        return False
    return True if english > other else None


def mostly_english(signs: Sequence[bool | None]) -> bool:
    """From `is_english` on each item of a benchmark. An item that gives no sign is taken to be like the rest."""
    return signs.count(True) >= max(signs.count(False), MIN_ENGLISH_SHARE * len(signs))
