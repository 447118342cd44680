"""Rules about single words in the choices: absolute ones and vague ones."""

import re
from collections.abc import Set

from itemlint.tasks.checks.writing.wording import Wording, quote
from itemlint.tasks.text.lexicon import lexicon

_ALWAYS_ABSOLUTE = lexicon("absolute")
_ABSOLUTE = _ALWAYS_ABSOLUTE | lexicon("absolute_if_prominent")
_NOT_ABSOLUTE = re.compile(
    r"\bevery (?:other|\d+|one|two|three|four|five|six|ten|few)\b|\bfor every\b"
    r"|\bevery (?:second|minute|hour|day|night|morning|week|month|year)\b"
    r"|\b(?:not|almost|nearly|virtually) (?:always|only|all|every\w*|never|completely|entirely|impossible)\b"
    r"|\b(?:at|after|above|first of|for) all\b(?! times| costs)"
    r"|\ball (?:right|of a sudden|the while|over|day|or no\w+|real|integers|positive|negative|values)\b"
    r"|\bif and only if\b|\b(?:all|never|only)-\w+|\w+-(?:all|only)\b|\bonly (?:child|if|a few|\$?\d)"
    r"|\b(?:only|none)\W*$|^(?:only \S+(?: \S+)?|nothing|all)\W*$"
)
_VAGUE = lexicon("vague")
_NOT_VAGUE = re.compile(
    r"\b(?:more|most|less|least|as|how) (?:often|frequently|commonly|many)\b"
    r"|\b(?:the|at|its|their|is|are|be) most\b|\bmost \w+(?:ly|ant|ent|ive|able)\b"
    r"|\b(?:in|of|on|\d+|early|late) may\b|\bmay,? \d|^may\W*$|\bmay not\b|\b(?:the|its|their|military) might"
    r"|\bnormally distributed|\brelatively prime|\bgenerally accepted|\bfor some\b|\b(?:is|are|be|for) certain\b"
    r"|\binfinitely many|\w+-to-many|\bmany-|\bmany more\b|\b(?:parking|vacant) lot"
)

# The longest choice, in words, whose meaning is taken to hang on one such word.
MAX_WORDS_OF_AN_ABSOLUTE_CLAIM = 10
MAX_WORDS_OF_A_VAGUE_CLAIM = 8


def no_absolute_terms(wording: Wording, max_words: int = MAX_WORDS_OF_AN_ABSOLUTE_CLAIM) -> str | None:
    return _find(wording, _ABSOLUTE, _NOT_ABSOLUTE, max_words, at_any_length=_ALWAYS_ABSOLUTE)


def no_vague_terms(wording: Wording, max_words: int = MAX_WORDS_OF_A_VAGUE_CLAIM) -> str | None:
    return _find(wording, _VAGUE, _NOT_VAGUE, max_words)


def _find(
    wording: Wording,
    terms: Set[str],
    harmless: re.Pattern[str],
    max_words: int,
    at_any_length: Set[str] = frozenset(),
) -> str | None:
    """A word that every choice has is their frame, and tells none of them apart."""
    present = {
        word for word in terms & wording.choice_words if not all(word in choice.words for choice in wording.choices)
    }
    for choice in wording.choices if present else ():
        telling = present.intersection(choice.words)
        if telling and len(choice.words) > max_words:
            telling &= {*at_any_length, choice.words[0]}
        for word in re.findall(r"\w+", harmless.sub(" ", choice.lower)) if telling else ():
            if word in telling:
                return f"{choice.name} has {quote(word)}: {quote(choice.text)}"
    return None
