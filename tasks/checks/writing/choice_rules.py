"""Rules about what the choices say. Each returns its evidence where the item fails, and None where it passes."""

import re

from itemlint.tasks.checks.writing.wording import Choice, Wording, quote

_ABSOLUTE_WORDS = frozenset(
    """always never only all every everyone everybody everything everywhere nobody nothing nowhere none completely
    entirely totally absolutely solely exclusively impossible invariably definitely certainly forever""".split()  # noqa: SIM905
)
_NOT_ABSOLUTE = re.compile(
    r"\bevery (?:other|\d+|one|two|three|four|five|six|ten|few|second|minute|hour|day"
    r"|night|morning|week|month|year)\b"
    r"|\b(?:not|almost|nearly|virtually) (?:always|only|all|every\w*|never|completely|entirely|impossible)\b"
    r"|\b(?:at|after|above|first of|for) all\b(?! (?:times|costs))"
    r"|\ball (?:right|of a sudden|the while|real|over|day)\b"
    r"|\bif and only if\b|\b(?:all|never|only)-\w+|\w+-(?:all|only)\b|\bonly (?:child|\$?\d)|\ball or no\w+"
    r"|\bonly\W*$"
)
_VAGUE_WORDS = frozenset(
    """often usually sometimes somewhat frequently occasionally rarely seldom generally typically commonly may might
    probably possibly perhaps mostly fairly relatively normally""".split()  # noqa: SIM905
)
_NOT_VAGUE = re.compile(
    r"\b(?:more|most|less|least|as|how) (?:often|frequently|commonly)\b|\bnormally distributed"
    r"|\brelatively prime"
    r"|\bgenerally accepted|\b(?:in|of|on|\d+|early|late) may\b|\bmay,? \d|^may\W*$"
    r"|\b(?:the|its|their|military) might"
)
MIN_WORDS_OF_A_CLAIM = 2

_NUMERAL = r"\(?(?:i{1,3}|iv|vi{0,3})\)?"
_TRUTH = r"(?:true|false|yes|no|(?:not )?wrong|(?:in)?correct|t|f)"
_FILLER = (
    r"(?:both|only|either|neither|statements?|options?|is|are|true|false|correct|incorrect|not|but|and|or|nor)"
)
_JOINT = rf"(?:[ ,;&+.]+(?:{_FILLER}[ ,;&]+)*)"


def _combination(part: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{_FILLER} )*{part}(?:{_JOINT}{part})+(?:[ ,]+{_FILLER})*\.?")


_OF_NUMERALS = _combination(_NUMERAL)
_OF_NUMBERS = _combination(r"\(?[1-9]\)?")
_OF_LETTERS = _combination(r"\(?[a-h]\)?")
_OF_TRUTHS = _combination(_TRUTH)
_NUMBERED = re.compile(r"(?<![\w.])1[.):] ?\D.*(?<![\w.])2[.):] ?\D")
_LETTERED = re.compile(r"(?<![\w.])(?<!\w\()a[.)] ?\w.*(?<![\w.])(?<!\w\()b[.)] ?\w", re.IGNORECASE)
_BOTH = re.compile(r"(?:both|neither|either) (.+) (?:and|n?or) (.+?)\.?")


def no_all_of_the_above(wording: Wording) -> str | None:
    return _first([choice for kind, choice in wording.meta if kind == "all"])


def no_none_of_the_above(wording: Wording) -> str | None:
    return _first([choice for kind, choice in wording.meta if kind == "none"])


def avoid_k_type(wording: Wording) -> str | None:
    combining = [choice for kind, choice in wording.meta if kind == "combination"]
    return _first(combining or _combine_statements(wording) or _combine_choices(wording))


def no_absolute_terms(wording: Wording) -> str | None:
    return _first_with(wording, _ABSOLUTE_WORDS, _NOT_ABSOLUTE)


def no_vague_terms(wording: Wording) -> str | None:
    return _first_with(wording, _VAGUE_WORDS, _NOT_VAGUE)


def _combine_statements(wording: Wording) -> list[Choice]:
    """Choices like "I and III". Numbers and letters count only where the stem lists statements under them."""
    patterns = [_OF_NUMERALS, _OF_TRUTHS]
    if "1" in wording.stem_words and _NUMBERED.search(wording.stem):
        patterns.append(_OF_NUMBERS)
    if "b" in wording.stem_words and _LETTERED.search(wording.stem):
        patterns.append(_OF_LETTERS)
    short = [choice for choice in wording.choices if len(choice.words) > 1 and not set(choice.words) - _K_WORDS]
    return [choice for choice in short if any(pattern.fullmatch(choice.lower) for pattern in patterns)]


_K_WORDS = frozenset(
    """both only either neither statement statements option options is are true false correct incorrect not but
    and or nor yes no wrong t i ii iii iv v vi vii viii 1 2 3 4 5 6 7 8 9 a b c d e f g h""".split()  # noqa: SIM905
)


def _combine_choices(wording: Wording) -> list[Choice]:
    """Choices like "both heat and light", beside the choices "heat" and "light"."""
    both = [(choice, match) for choice in wording.choices if (match := _BOTH.fullmatch(choice.lower))]
    others = {choice.lower.rstrip(".").removesuffix(" only") for choice in wording.choices} if both else set()
    return [choice for choice, match in both if others.issuperset(match.groups())]


def _first(choices: list[Choice]) -> str | None:
    return f"{choices[0].name} is {quote(choices[0].text)}" if choices else None


def _first_with(wording: Wording, terms: frozenset[str], harmless: re.Pattern[str]) -> str | None:
    for choice in wording.choices:
        if terms.isdisjoint(choice.words):
            continue
        for word in re.findall(r"\w+", harmless.sub(" ", choice.lower)):
            if word in terms:
                return f"{choice.name} has {quote(word)}: {quote(choice.text)}"
    return None
