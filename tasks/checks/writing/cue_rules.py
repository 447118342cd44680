"""Rules about what makes a choice stand out. Each returns its evidence where the item fails, else None."""

from collections import Counter
from collections.abc import Iterable

from itemlint.tasks.checks.writing.wording import Choice, Wording, quote

_FUNCTION_WORDS = frozenset(
    """a an the of in on at to for from by with without into onto over under about as and or but nor not no if then
    than that this these those which what who whom whose where when why how is are was were be been being am do does
    did have has had will would can could should may might must shall it its he she they them his her their you your
    i we our my me him us s t there so such also more most some any all each both only other following up out one
    very because""".split()  # noqa: SIM905
)

LENGTH_RATIO = 1.6
KEY_LENGTH_RATIO = 1.25
MIN_LENGTH_GAP = 8
MIN_ECHO_LEAD = 1
MIN_RECURRING_PARTS = 2


def equal_length_options(
    wording: Wording, ratio: float = LENGTH_RATIO, key_ratio: float = KEY_LENGTH_RATIO, gap: int = MIN_LENGTH_GAP
) -> str | None:
    if len(wording.choices) < 2:
        return None
    ranked = sorted(wording.choices, key=lambda choice: len(choice.text))
    for odd, nearest, word in ((ranked[-1], ranked[-2], "longer"), (ranked[0], ranked[1], "shorter")):
        short, long = sorted((len(odd.text), len(nearest.text)))
        needed = key_ratio if odd is wording.key and word == "longer" else ratio
        if long >= needed * short and long - short >= gap:
            return f"{odd.name} is much {word} than the rest: {len(odd.text)} characters to {len(nearest.text)}."
    return None


def avoid_repetition(wording: Wording, lead: int = MIN_ECHO_LEAD) -> str | None:
    if wording.key is None or not wording.distractors:
        return None
    in_key = _roots(wording.key.words)
    if not in_key:
        return None
    in_stem = _roots(wording.stem_words)
    echoed = in_key.keys() & in_stem.keys()
    if not echoed:
        return None
    if all(len(in_stem.keys() & _roots(other.words).keys()) + lead <= len(echoed) for other in wording.distractors):
        words = ", ".join(sorted(in_key[root] for root in echoed))
        return f"The key repeats more of the stem than any distractor does: {words}."
    return None


def no_convergence_cues(wording: Wording, parts: int = MIN_RECURRING_PARTS) -> str | None:
    if wording.key is None or len(wording.distractors) < 2:
        return None
    own = set(wording.key.words) - _FUNCTION_WORDS
    if len(own) < parts:
        return None
    others = [own.intersection(choice.words) for choice in wording.distractors]
    counts = Counter(word for words in others for word in words)
    recurring = {word for word, count in counts.items() if len(others) <= 2 * count < 2 * len(others)}
    # Words that always come together are one part.
    distinct = {tuple(word in words for words in others) for word in recurring}
    if len(distinct) >= parts:
        return f"The key is made of parts that recur in the distractors: {', '.join(sorted(recurring))}."
    return None


def grammatical_consistency(wording: Wording) -> str | None:
    forms: dict[str, Choice] = {}
    for choice in wording.choices:
        if choice.words:
            forms.setdefault(_form(choice), choice)
    if len(forms) < 2:
        return None
    (one, first), (other, second) = list(forms.items())[:2]
    return f"{first.name} is {one} and {second.name} {other}: {quote(first.text, 30)}, {quote(second.text, 30)}"


def _form(choice: Choice) -> str:
    first = choice.words[0]
    if first in ("to", "in", "on", "at", "by", "for", "from", "with", "during", "so", "because"):
        return "prep"
    if first in ("it", "they", "he", "she", "there", "we", "you", "i") or not {
        "is",
        "are",
        "was",
        "were",
    }.isdisjoint(choice.words[:5]):
        return "clause"
    if first.endswith("ing") and len(first) > 5:
        return "ing"
    return "other"


def _roots(words: Iterable[str]) -> dict[str, str]:
    """Content words by their first letters, which is stemming enough to pair "mineral" with "minerals"."""
    return {
        word.removesuffix("s")[:6]: word
        for word in words
        if len(word) > 2 and word not in _FUNCTION_WORDS and word.isalpha()
    }
