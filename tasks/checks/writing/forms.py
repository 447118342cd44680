"""Rules about the choices' grammatical form, which is told from their words where those leave little doubt."""

import re
from functools import lru_cache
from typing import Literal

from itemlint.tasks.checks.writing.combinations import combine_statements
from itemlint.tasks.checks.writing.wording import Choice, Wording, quote
from itemlint.tasks.text.lexicon import lexicon

Form = Literal[
    "a noun",
    "an adjective",
    "an activity",
    "a verb phrase",
    "a verb phrase in the past",
    "a prepositional phrase",
    "a sentence",
]

_SUBJECTS, _AUXILIARIES, _PREPOSITIONS = lexicon("subjects"), lexicon("auxiliaries"), lexicon("prepositions")
_VERBS, _VERBS_OR_NOUNS = lexicon("verbs"), lexicon("verbs_or_nouns")
_ADJECTIVES, _DEGREE, _OBJECTS = lexicon("adjectives"), lexicon("degree"), lexicon("object_openers")
_SUBORDINATORS, _ARTICLES = lexicon("subordinators"), frozenset(["a", "an", "the"])
_ADJECTIVE_ENDING = re.compile(r"\w{3}(?:ous|ful|less|[^e]t?ive|able|ible|ical|[^e]ed)$")
_MAYBE_ADJECTIVE = re.compile(r"(?:ly|[^t]ry|tory|nal|ral|ic|ler)$")
_PLAIN_WORDS = re.compile(r"[A-Za-z]+(?:[ ,][-A-Za-z' ,\d]*)?\.?")
_NUMBER = re.compile(r"[\d.]+ ?%?")

# Longer choices hide their verb or subject too often for their first words to be trusted.
MAX_WORDS_OF_A_PHRASE = 8
MAX_WORDS_OF_A_NOUN = 4
WORDS_OF_A_FRAME = 3
MIN_DISTRACTORS_IN_A_FRAME = 3

_SUBJECT = r"\b(?:what|which|who)(?: of the(?:se| following))?"
_WANTS_SINGULAR = re.compile(
    rf"{_SUBJECT} (?:is|has|(?!does)\w+[^su]s) (?!the\b|its\b|their\b|your\b)|\ban?(?: what)?\W*$"
)
_WANTS_PLURAL = re.compile(rf"{_SUBJECT} (?:are|have) (?!the\b)|\bare what\W*$")
# What a question can be answered with. The first pattern that matches counts.
_WANTS: list[tuple[re.Pattern[str], tuple[Form, ...]]] = [
    (re.compile(r"\bhow (?:would|does|did|will|might) .*\b(?:feel|describe)\b"), ("an adjective", "an activity")),
    (re.compile(r"\bwhat\b.+ do\b(?! you)|\bdo what\b|\b(?:will|would|can|should|must)\W*$"), ("a verb phrase",)),
    (re.compile(r"\bwhere\b[^,]*\?"), ("a noun", "a prepositional phrase")),
    (re.compile(r"\bhappens?\b|\btrue\b|\bwhy\b|\bhow\b"), ()),
    (re.compile(r"\bwhat (?:kind|type|sort) of"), ("a noun", "an adjective")),
    (re.compile(r"\bwho\b[^,]*\?|\bwhich (?!of|one|statem)[^,]*\?"), ("a noun", "an activity")),
    (re.compile(r"\bwhat\b|\b(?:an?|the|by|of|into|called)\W*$"), ("a noun", "an activity")),
]


def grammatical_consistency(wording: Wording) -> str | None:
    forms = _forms(wording)
    # "Watching birds" is a noun to the grammar.
    unlike = [
        (form, choices[0]) for form, choices in forms.items() if form != "an activity" or "a noun" not in forms
    ]
    if len(unlike) > 1:
        (one, first), (other, second) = unlike[:2]
        return f"{_named(first)} is {one}, and {_named(second)} is {other}."
    nouns = forms.get("a noun", [])
    counted = next((noun for noun in nouns if noun.words[0] in ("a", "an")), None)
    bare = next((noun for noun in nouns if len(noun.words) <= 2 and noun.words[0] not in _ARTICLES), None)
    if counted and bare:
        return f"{_named(counted)} has an article, and {_named(bare)} has none."
    return _wrong_number(wording, nouns) or _stray_percentage(wording)


def no_logical_cues(wording: Wording) -> str | None:
    forms = _forms(wording)
    if len(forms) > 1:
        question = wording.sentences[-1].lower()
        wanted = next((fitting for pattern, fitting in _WANTS if pattern.search(question)), ())
        misfits = [form for form in forms if form not in wanted]
        if 0 < len(misfits) < len(forms):
            return f"The stem asks for {wanted[0]}, which rules out {_named(forms[misfits[0]][0])}: {misfits[0]}."
    return _wrong_number(wording, forms.get("a noun", [])) or _odd_one_out(wording)


def _stray_percentage(wording: Wording) -> str | None:
    if not any("%" in text for text in wording.item.choices):
        return None
    numbers = {"%" in choice.text: choice for choice in wording.choices if _NUMBER.fullmatch(choice.text)}
    if len(numbers) == 2 and numbers[False].text != "0":
        return f"{_named(numbers[True])} is a percentage, and {_named(numbers[False])} is not."
    return None


def _odd_one_out(wording: Wording) -> str | None:
    """The key alone departs from a frame that all distractors share."""
    if wording.key is None or len(wording.distractors) < MIN_DISTRACTORS_IN_A_FRAME:
        return None
    first = wording.distractors[0].words
    frame = first[: 1 if first[:1] in (["yes"], ["no"]) else WORDS_OF_A_FRAME]
    if len(first) <= len(frame) or wording.key.words[: len(frame)] == frame:
        return None
    if all(other.words[: len(frame)] == frame for other in wording.distractors):
        return f"The key is the only choice that does not open with {quote(' '.join(frame))}."
    return None


def _wrong_number(wording: Wording, nouns: list[Choice]) -> str | None:
    by_number = {_is_plural(noun): noun for noun in reversed(nouns) if "of" not in noun.words}
    if len(by_number) == 2:
        question = wording.sentences[-1].lower()
        if _WANTS_SINGULAR.search(question):
            return f"The stem asks for one thing, and {_named(by_number[True])} is plural."
        if _WANTS_PLURAL.search(question):
            return f"The stem asks for a plural, and {_named(by_number[False])} is singular."
    return None


@lru_cache(maxsize=1)  # Both rules ask, one after the other.
def _forms(wording: Wording) -> dict[Form, list[Choice]]:
    forms: dict[Form, list[Choice]] = {}
    if all(len(choice.words) > MAX_WORDS_OF_A_PHRASE + 1 for choice in wording.choices):
        return forms  # Each is a sentence or of no known form, so none differ.
    for choice in wording.choices:
        is_words = len(choice.text) > 2 and choice.text[0].isalpha()
        if is_words and (form := _form(choice.words)) and _PLAIN_WORDS.fullmatch(choice.text):
            forms.setdefault(form, []).append(choice)
    return {} if len(forms) > 1 and combine_statements(wording) else forms


def _form(words: list[str]) -> Form | None:
    if words[0] == "not" and len(words) > 1:
        return _form(words[1:])
    first, second = words[0], words[1] if len(words) > 1 else None
    if words[-1] in ("only", "none") or (len(words) == 2 and len(words[1]) == 1):  # "II only", "Plan A"
        return None
    if first in _SUBJECTS and second:
        return "a sentence"
    if opened := _opened_by(first, second):
        return opened if len(words) <= MAX_WORDS_OF_A_PHRASE else None
    if not _AUXILIARIES.isdisjoint(words[1:-1]):
        verb = next(at for at, word in enumerate(words) if word in _AUXILIARIES)
        return "a sentence" if _SUBORDINATORS.isdisjoint(words[:verb]) and not first.endswith("s") else None
    if len(words) > MAX_WORDS_OF_A_NOUN or first in _PREPOSITIONS:
        return None
    if _DEGREE.issuperset(words[:-1]) and (words[-1] in _ADJECTIVES or _ADJECTIVE_ENDING.search(words[-1])):
        return "an adjective"
    if first in _ARTICLES or second == "of":
        return "a noun"
    doubtful = first in _DEGREE or first.removesuffix("s") in _VERBS_OR_NOUNS or _is_gerund(first)
    return "a noun" if len(words) <= 2 and not doubtful and not _MAYBE_ADJECTIVE.search(words[-1]) else None


def _opened_by(first: str, second: str | None) -> Form | None:
    if second == "of":
        return None
    if first in _PREPOSITIONS and second:
        return "a prepositional phrase"
    if first in _VERBS or (second and (first in _AUXILIARIES or first.removesuffix("s") in _VERBS)):
        return "a verb phrase"
    if first.endswith("ed") and (second == "to" or second in _OBJECTS) and first not in _ADJECTIVES:
        return "a verb phrase in the past"
    if second in _OBJECTS and first.removesuffix("s") in _VERBS_OR_NOUNS:
        return "a verb phrase"
    if (
        second
        and _is_gerund(first)
        and (second in _OBJECTS or not _VERBS.isdisjoint((first[:-3], first[:-3] + "e")))
    ):
        return "an activity"
    return None


def _is_gerund(word: str) -> bool:
    return len(word) > 4 and word.endswith("ing") and not word.endswith("thing")


def _is_plural(noun: Choice) -> bool:
    last = noun.text.rstrip(".").rpartition(" ")[2]
    return len(last) > 3 and last.endswith("s") and not last.endswith(("ss", "us", "is", "ics", "'s"))


def _named(choice: Choice) -> str:
    return f"{choice.name.removeprefix('Choice ')} ({quote(choice.text, 30)})"
