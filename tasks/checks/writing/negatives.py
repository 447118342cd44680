"""The rule `avoid_negatives`: the asking part of a stem should not want the false or excluded choice."""

import re

from itemlint.tasks.checks.writing.stem_rules import asks
from itemlint.tasks.checks.writing.wording import Wording, quote, quote_end
from itemlint.tasks.text.lexicon import lexicon
from itemlint.tasks.text.normalize import words

_NEGATIVE_WORDS = lexicon("negative")
_NEGATIVE = re.compile(
    r"\b(?:not(?! only)|cannot|never|\w+n't|incorrect|incorrectly|untrue|inaccurate|unlikely"
    r"|(?<=[se] )wrong(?=\W*$)|(?:(?<=is )|(?<=are )|(?<=be ))false|false(?= (?:statement|claim))"
    r"|(?<!at )least (?:likely|accurate|appropriate|effective|useful|important|helpful|consistent))\b(?!-)",
    re.IGNORECASE,
)
_SHOUTED = re.compile(r"\b(?:NOT|EXCEPT|FALSE|INCORRECT|CANNOT|NEVER|(?<!AT )LEAST)\b")
_EXCEPT = re.compile(
    r"\b(?:except(?: for)?|with the exception of)(?=(?: one| which(?: one| of \w+(?: \w+)?)?)?[\W_]*$)"
    r"|\b(?:all|each) (?:but|except)(?= one\b| which\b|[\W_]*$)|(?<=is the )exception\b",
    re.IGNORECASE,
)
_SELECTING = re.compile(
    r"(?:^|[,:;] )(?:\w+ )?(?:what|which|who|identify|select|choose|pick)\b|which (?:one )?of", re.I
)
_BACKGROUND = re.compile(
    r"\b(?:if|when|because|since|although|though|while|unless|whether|why|but|assuming|given|so|despite|reason"
    r"|explains?)\b|\"",
    re.IGNORECASE,
)
_RELATIVE = re.compile(r"\b(?:that|who|which|where)\b", re.IGNORECASE)
_ASKS_FOR_A_QUANTITY = re.compile(
    r"\bhow (?:many|much)\b|\bprobability\b|\bwhat (?:percent|fraction|proport)", re.I
)
_NEUTRAL = re.compile(r"\btrue(?: or |/| and |, )false\b|\b(?:or|and) not\b", re.IGNORECASE)

# In a sentence to finish, a negative this near the end governs the gap: "Enzymes are not made of".
MAX_WORDS_TO_THE_GAP = 4


def avoid_negatives(wording: Wording) -> str | None:
    if _NEGATIVE_WORDS.isdisjoint(wording.stem_words):
        return None
    last = wording.sentences[-1]
    if found := _EXCEPT.search(last):
        return _evidence(found[0], last)
    backwards = wording.sentences[::-1]
    sentence = next((s for s in backwards if "?" in s), None) or next(filter(asks, backwards), last)
    if _NEGATIVE_WORDS.isdisjoint(words(sentence)):
        return None
    word = _negative(_NEUTRAL.sub("", sentence))
    return word and _evidence(word, sentence)


def _evidence(word: str, sentence: str) -> str:
    return f"The question turns on {quote(word)}: {quote_end(sentence)}"


def _negative(sentence: str) -> str | None:
    if _ASKS_FOR_A_QUANTITY.search(sentence):
        return None
    selecting = _SELECTING.search(sentence)
    shouted = None if sentence.isupper() else _SHOUTED.search(sentence, selecting.end() if selecting else 0)
    if found := shouted or _EXCEPT.search(sentence):
        return found[0]
    for found in _NEGATIVE.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if selecting and selecting.end() <= found.start():
            if not _BACKGROUND.search(before, selecting.end()):
                return found[0]
        elif len(after.split()) <= MAX_WORDS_TO_THE_GAP and not after.endswith((".", "?")):
            clause = before.rpartition(",")[2] + after
            if not _BACKGROUND.search(clause) and not _RELATIVE.search(clause):
                return found[0]
    return None
