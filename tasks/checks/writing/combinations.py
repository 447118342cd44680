"""Rules about choices that speak of other choices or of listed statements."""

import re

from itemlint.item import letter
from itemlint.tasks.checks.writing.wording import Choice, Wording, quote
from itemlint.tasks.text.lexicon import any_of, lexicon

_NUMERALS = frozenset(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii"])
_TRUTHS = frozenset(["true", "false", "yes", "no", "wrong", "correct", "incorrect"])
_DIGITS, _LETTERS = frozenset("123456789"), frozenset("abcdefgh")
_COMBINING = lexicon("combining")
_ALL_WORDS = _NUMERALS | _TRUTHS | _DIGITS | _LETTERS | _COMBINING
_FORMULA = re.compile(r"[-=<>^*/\\$]|\d\.\d")
_LISTS_NUMBERS = re.compile(r"(?<![\w.])1[.):] ?\D.*(?<![\w.])2[.):] ?\D")
_LISTS_LETTERS = re.compile(r"(?<![\w.])(?<!\w\()a[.)] ?\w.*(?<![\w.])(?<!\w\()b[.)] ?\w")
_BOTH = re.compile(rf"{any_of('pairing')} (.+) (?:and|n?or) (.+?)\.?")

# "Both I and II" is an ordinary combination; from three statements on, naming them all reads as "all of them".
MIN_PARTS_OF_ALL = 3


def no_all_of_the_above(wording: Wording) -> str | None:
    return _first([choice for kind, choice in wording.meta if kind == "all"] or _name_everything(wording))


def no_none_of_the_above(wording: Wording) -> str | None:
    return _first([choice for kind, choice in wording.meta if kind == "none"])


def avoid_k_type(wording: Wording) -> str | None:
    by_letter = [choice for kind, choice in wording.meta if kind == "combination"]
    if len(by_letter) == 1 and by_letter == _name_everything(wording):
        by_letter = []
    return _first(by_letter or combine_statements(wording) or _combine_choices(wording))


def combine_statements(wording: Wording) -> list[Choice]:
    """Choices like "I and III". Numbers and letters count only where the stem lists statements under them."""
    candidates = [
        choice
        for choice in wording.choices
        if len(choice.words) > 1 and _ALL_WORDS.issuperset(choice.words) and not _FORMULA.search(choice.lower)
    ]
    if not candidates:
        return []
    labels = _NUMERALS | _TRUTHS
    labels |= _DIGITS if _LISTS_NUMBERS.search(wording.lower_stem) else set()
    labels |= _LETTERS if _LISTS_LETTERS.search(wording.lower_stem) else set()
    return [
        choice
        for choice in candidates
        if sum(word in labels for word in choice.words) > 1 and labels.issuperset(set(choice.words) - _COMBINING)
    ]


def _combine_choices(wording: Wording) -> list[Choice]:
    """Choices like "both heat and light", beside the choices "heat" and "light"."""
    if "and" not in wording.choice_words and wording.choice_words.isdisjoint(("or", "nor")):
        return []
    both = [(choice, match) for choice in wording.choices if (match := _BOTH.fullmatch(choice.lower))]
    others = {choice.lower.rstrip(".").removesuffix(" only") for choice in wording.choices} if both else set()
    return [choice for choice, match in both if others.issuperset(match.groups())]


def _name_everything(wording: Wording) -> list[Choice]:
    """Choices like "A, B and C are correct" as the fourth of four, or "I, II and III" where there is no IV."""
    for kind, choice in wording.meta:
        others = {letter(other.position).lower() for other in wording.choices}
        if kind == "combination" and _affirms(choice, others):
            return [choice]
    if "iii" not in wording.choice_words:
        return []
    numerals = _NUMERALS & wording.choice_words
    return [choice for choice in combine_statements(wording) if _affirms(choice, set(numerals))]


def _affirms(choice: Choice, parts: set[str]) -> bool:
    rest = set(choice.words) - parts
    return (
        len(parts) >= MIN_PARTS_OF_ALL and parts <= set(choice.words) and rest <= {"and", "are", "true", "correct"}
    )


def _first(choices: list[Choice]) -> str | None:
    return f"{choices[0].name} is {quote(choices[0].text)}" if choices else None
