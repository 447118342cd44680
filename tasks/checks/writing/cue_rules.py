"""Rules about what makes one choice stand out: its length, or the words that it shares."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain

from itemlint.tasks.checks.writing.combinations import combine_statements
from itemlint.tasks.checks.writing.wording import Choice, Wording
from itemlint.tasks.text.lexicon import lexicon

_FUNCTION_WORDS = lexicon("function_words")
_NO_ECHO = _FUNCTION_WORDS | lexicon("stem_frame")
_PART = re.compile(r"[-+]?\d(?:[\d,.]*\d)?|[^\W\d_]+|[<>]")
_QUANTITY = re.compile(r"[^\d\s]{0,3} ?\d[\d,.]*(?: ?[^\d\s]+){0,2}")

# A choice stands out where it is this many times as long as the next longest. A long key is the cue that test
# takers know, so it needs less; so does one choice of two. A short choice is noticed least.
# The exam labels favour a LENGTH_RATIO of 3, but they mark only long keys, so it follows the NLP labels.
LENGTH_RATIO = 2.0
KEY_LENGTH_RATIO = 1.2
SHORTNESS_RATIO = 3.0
# A difference of less than a word is not seen, whatever the ratio.
MIN_GAP = {"characters": 6, "digits": 3}

# Where no two of the key's parts are frequent, the distractors must repeat this share of them.
MIN_SHARED_PARTS = 0.75


def equal_length_options(
    wording: Wording, ratio: float = LENGTH_RATIO, key_ratio: float = KEY_LENGTH_RATIO
) -> str | None:
    choices = wording.choices
    unit, sizes = "characters", [len(choice.text) for choice in choices]
    if len(sizes) < 2 or max(sizes) - min(sizes) < min(MIN_GAP.values()):
        return None
    if all(_QUANTITY.fullmatch(choice.text) for choice in choices):
        unit, sizes = "digits", [sum(map(str.isdigit, choice.text)) for choice in choices]

    ranked = sorted(sizes)
    longest, shortest = choices[sizes.index(ranked[-1])], choices[sizes.index(ranked[0])]
    needed = key_ratio if longest is wording.key or len(choices) == 2 else ratio
    if ranked[-1] >= max(needed * ranked[-2], ranked[-2] + MIN_GAP[unit]):
        return f"{longest.name} has {ranked[-1]} {unit}, and the others at most {ranked[-2]}."
    if ranked[1] >= max(SHORTNESS_RATIO * ranked[0], ranked[0] + 2 * MIN_GAP[unit]):
        return f"{shortest.name} has {ranked[0]} {unit}, and the others at least {ranked[1]}."
    return None


def avoid_repetition(wording: Wording) -> str | None:
    """The key echoes more of the stem than any distractor, counting all echoes or only each choice's own."""
    if wording.key is None or not wording.distractors:
        return None
    in_key = {root: word for word in wording.key.words if (root := _root(word)) and root in wording.lower_stem}
    if not in_key:
        return None
    in_stem = set(map(_root, wording.stem_words)) - {""}
    if in_stem.isdisjoint(in_key):
        return None
    echoes = [in_stem.intersection(map(_root, choice.words)) for choice in (wording.key, *wording.distractors)]
    counts = Counter(chain.from_iterable(echoes))
    once = {root for root, count in counts.items() if count == 1}
    for own, *rivals in ([roots & once for roots in echoes], echoes):
        if len(own) > max(map(len, rivals)):
            return (
                f"The key echoes the stem as no distractor does: {', '.join(sorted(in_key[root] for root in own))}."
            )
    return None


def no_convergence_cues(wording: Wording, min_shared: float = MIN_SHARED_PARTS) -> str | None:
    if wording.key is None or len(wording.distractors) < 2 or _QUANTITY.fullmatch(wording.key.text):
        return None
    key = _parts(wording.key)
    if len(key) < 2:
        return None
    others = [_parts(choice) for choice in wording.distractors]
    own = key.difference(key.intersection(*others))  # What all choices have is their template.
    shared = own.intersection(set().union(*others))
    if not shared or 2 * len(shared) < len(own) or combine_statements(wording):
        return None
    frequent = [part for part in shared if 2 * sum(part in parts for parts in others) >= len(others)]
    if len(frequent) < 2 and len(shared) < min_shared * len(own):
        return None
    everyone = [key, *others]
    centre = lowest = _centrality(key, everyone)
    for parts in others:
        if (rival := _centrality(parts, everyone)) > centre:
            return None
        lowest = min(lowest, rival)
    if lowest == centre:  # A balanced design has no centre.
        return None
    return f"The key is made of the parts that recur most among the choices: {', '.join(sorted(shared))}."


def _parts(choice: Choice) -> set[str]:
    plain = "".join(choice.words).isalpha() and "<" not in choice.text and ">" not in choice.text
    return set(choice.words if plain else _PART.findall(choice.lower)) - _FUNCTION_WORDS


def _centrality(parts: set[str], everyone: list[set[str]]) -> float:
    """The sum of its Jaccard similarities to the choices."""
    size, total = len(parts), 0.0
    for other in everyone:
        if shared := len(parts & other):
            total += shared / (size + len(other) - shared)
    return round(total, 9)


@lru_cache(maxsize=1 << 16)
def _root(word: str) -> str:
    """A content word's first letters, which is stemming enough to pair "mineral" with "minerals"; else empty."""
    return word.removesuffix("s")[:6] if len(word) > 1 and word not in _NO_ECHO and word.isalpha() else ""
