"""How much two texts differ, in ways that matter to what an item asks."""

import re
from collections.abc import Sequence
from enum import IntEnum

from rapidfuzz.distance import OSA, Indel

from itemlint.tasks.text.normalize import normalize, tidy

# A rewording changes at most this many content words, and this share of all words.
MAX_CHANGED_WORDS = 3
MAX_CHANGED_SHARE = 0.25
# Shorter words that differ in one letter are mostly different words.
MIN_TYPO_LENGTH = 5

_FILLER = frozenset(
    """a an the of following these those this that which what one is are was were be been being would will do does
    did please among below listed given here there it its s question answer choose select option options choice
    choices""".split()  # noqa: SIM905
)
_DECISIVE = frozenset(
    """not no non t never cannot except without neither nor none false true incorrect correct least most more less
    fewer only all always before after first second third fourth fifth last maximum minimum zero two three four five
    six seven eight nine ten twice half ii iii iv vi vii viii ix and or
    nicht kein keine pas não nunca non ikke inte niet nie не нет 不 非 无 没 未""".split()  # noqa: SIM905
)
_NUMBERING = re.compile(r"(?:q(?:uestion)? ?\d*[.:)]|\d{1,4}[.)]) (?=\D)")
# Prose punctuation. What carries meaning in a formula stays: 1.5, 1:2, x-y, f'(x), n!, brackets and operators.
_PUNCTUATION = re.compile(
    r"""["`$_?;。、….,:'!(-]  # one class first, which lets the engine skip along quickly
    (?: (?<=["`$_?;。、…])
      | (?<=[.,:]) (?!\d)
      | (?<=[a-z]{2}[.,:'!])
      | (?<=[a-z]{2}-) (?=[a-z]{2})
      | (?<=') (?=[a-z])
      | (?<=\() [ ]? \)
    )""",
    re.VERBOSE,
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W\d{_UNSPACED}]|[\u0900-\u0dff])+|\d+|\S")
_IDEOGRAPH = re.compile(f"[{_UNSPACED}]")
_SYMBOL = re.compile(r"\b(?:(?:([a-z])\1)+|[b-z])\b", re.IGNORECASE)


class Change(IntEnum):
    """From the least to the greatest."""

    FILLER = 0
    TYPOS = 1
    WORDS_ADDED = 2
    WORDS_REPLACED = 3
    MEANING = 4


def plain(text: str) -> str:
    """Without case, prose punctuation or a question's number."""
    text = normalize(text)
    numbering = _NUMBERING.match(text)
    return _PUNCTUATION.sub(" ", text[numbering.end() :] if numbering else text)


def compact(text: str) -> str:
    """Equal for texts that differ in form alone."""
    return plain(text).replace(" ", "") or text.strip()


def compact_all(texts: Sequence[str]) -> list[str]:
    """`compact` for an item's choices, in one pass. A number that opens a choice is part of it."""
    joined = _PUNCTUATION.sub("", normalize("\0".join(text.replace("\0", "") for text in texts)))
    return [short or text.strip() for short, text in zip(joined.replace(" ", "").split("\0"), texts, strict=False)]


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(plain(text))


def content_words(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in _FILLER and token not in _DECISIVE and token.isalnum()]


def symbols(text: str) -> list[str]:
    """The letters whose case carries meaning, such as genotypes and variables."""
    return [match[0] for match in _SYMBOL.finditer(tidy(text))]


def change(old: list[str], new: list[str]) -> Change:
    """Another number, operator, variable or negation changes the meaning, however long the rest is."""
    worst = Change.FILLER
    removed: list[str] = []
    added: list[str] = []
    for before, after in _edits(old, new):
        if "".join(before) == "".join(after):
            continue
        before, after = ([token for token in side if token not in _FILLER] for side in (before, after))
        if any(map(_is_decisive, before + after)):
            return Change.MEANING
        if _is_typo("".join(before), "".join(after)):
            worst = Change.TYPOS
        else:
            removed += before
            added += after
    if not removed and not added:
        return worst
    if max(len(removed), len(added)) > min(MAX_CHANGED_WORDS, MAX_CHANGED_SHARE * max(len(old), len(new))):
        return Change.MEANING
    # Words that only moved count as replaced: "A causes B" is not "B causes A".
    return Change.WORDS_REPLACED if removed and added else Change.WORDS_ADDED


def _edits(old: list[str], new: list[str]) -> list[tuple[list[str], list[str]]]:
    """What stands in each text between the stretches that they share."""
    edits = []
    at_old = at_new = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if block.a > at_old or block.b > at_new:
            edits.append((old[at_old : block.a], new[at_new : block.b]))
        at_old, at_new = block.a + block.size, block.b + block.size
    return edits


def _is_decisive(token: str) -> bool:
    return token in _DECISIVE or token.isdigit() or (len(token) == 1 and not _IDEOGRAPH.match(token))


def _is_typo(before: str, after: str) -> bool:
    """An edit to the first letter is none: typical and atypical, afferent and efferent."""
    return (
        max(len(before), len(after)) >= MIN_TYPO_LENGTH
        and before[:1] == after[:1]
        and OSA.distance(before, after) == 1
    )
