"""Rules about the stem: whether it asks something, and how."""

import re
from functools import lru_cache

from itemlint.tasks.checks.writing.wording import Wording, quote, quote_end
from itemlint.tasks.text.lexicon import any_of, lexicon

# These two read a sentence in lower case with a full stop put before it, which is faster to search than an anchor.
_COMMAND = re.compile(rf"(?:[,:;.] ?|\(\w\) | (?:and|then) |[ .]please ){any_of('commands')} ")
_QUESTION = re.compile(
    r"[,:;.] ?(?:\w+ )?(?:what|how (?:many|much))\b(?! to\b)| which (?:one )?of\b"
    r"|\.(?<=^.)(?:(?:\w+ )?(?:which|who|why|how|where)\b(?! to\b)"
    r"|(?:should|can|does|do|is|are) (?:the|an?|it|you)\b)"
)
_WH_WORDS = frozenset(["what", "which", "who", "whom", "whose", "where", "when", "why", "how"])
_ASKING_WORDS = _WH_WORDS | lexicon("commands") | lexicon("auxiliaries")
_DANGLING = re.compile(
    r"\b(?:is|are|was|were|be|an?|the|to|of|as|by|for|from|in|with|because|called|that)[ :.]*\?$"
)

_BLANK = re.compile(
    r"(?<![^\s\"(])_(?=[\s.,;:?!\"-]|$)|(?<!_x[0-9a-f]{4})_{2,}(?:\w_+)*|[\[<(]blank[\]>)]|(?:\\_){2,}"
    r"|\\underline\{(?:\\q?quad|\\hspace\{[^}]*\}|[\\ ~])*\}"
)
_SIGNS_OF_A_BLANK = ("__", " _", '"_', "(_", "\\_", "blank", "\\underline")
_DUNDER = re.compile(r"(?<!_)__[a-z]{2,}__(?!_)")
_NOTHING_BUT_AN_ASIDE = re.compile(r"[\W_]*(?:\(.*\)\W*)?")

_FRAME_WORDS = lexicon("stem_frame")
_ASKS_WHICH_IS_TRUE = re.compile(r"which(?: \w+){0,5} (?:is|are)(?: not)? (?:true|false|correct|incorrect)\W*")
# A sentence to finish sets a task where its last words say what kind of thing is missing.
_NAMES_THE_GAP = re.compile(
    r"(?:\b(?:is|are|was|were|be|as|called|termed|named|equals?|an?|the|of|because|by|in|to|for|from|that|with|on"
    r"|its|their|at|about|approximately|when|if|except)|[=:])\W*$"
)
# benchmarks/writing_rules.py measures this threshold and those of the other rules.
MAX_WORDS_OF_A_BARE_LEAD_IN = 6

_DEBRIS = re.compile(
    r"\[(?:header|title|step|substeps)\]|</?(?:p|br|div|span|img)\b[^>]*>|&(?:nbsp|amp|quot|lt|gt);"
)
_DOUBLED = re.compile(r" (the|an|of|to|in|is|are|can|and|for|what|will) \1 ")
_SOURCE = re.compile(
    r"\b(?:table|figure|fig\.|exhibit) \d|(?<=\b(?:on|to|in|of) )(?:the|this|your) "
    r"(?:author|passage|text(?:book)?|chapter|lecture|reading|video|article|poll|survey|story)\b(?! of| [\"'])"
)


def focused_stem(wording: Wording) -> str | None:
    if _is_true_or_false(wording) or no_fill_in_blank(wording):  # A blank is one fault, under its own rule.
        return None
    if _is_fragment(wording):
        return f"The stem asks no question: {quote_end(wording.stem)}"
    if "?" not in wording.stem and _is_unfinished_question(wording.sentences[-1]):
        return f"The question is cut off, or has no question mark: {quote_end(wording.stem)}"
    return None


def problem_in_stem(wording: Wording, max_words: int = MAX_WORDS_OF_A_BARE_LEAD_IN) -> str | None:
    words = wording.stem_words
    if _is_true_or_false(wording):
        return None
    if not wording.item.passage and _FRAME_WORDS.issuperset(words):
        return f"The stem names no subject: {quote(wording.stem)}"
    if _ASKS_WHICH_IS_TRUE.fullmatch(wording.lower_stem):
        return f"The stem leaves the question to the choices: {quote(wording.stem)}"
    if _is_fragment(wording) and not _blanks(wording) and "=" not in wording.sentences[-1]:
        if len(words) <= max_words and not wording.item.passage:
            return f"The stem is too short a lead-in to set a task: {quote(wording.stem)}"
        if not _NAMES_THE_GAP.search(wording.lower_stem[-30:]):
            return f"The stem ends without saying what is sought: {quote_end(wording.stem)}"
    return None


def clear_language(wording: Wording) -> str | None:
    """Code sees only the gross cases: damaged text, and a source that did not come with the item."""
    if found := _DEBRIS.search(wording.lower_stem):
        return f"The stem holds leftover markup: {quote(found[0])}"
    if found := _DOUBLED.search(wording.lower_stem):
        return f"The stem repeats a word: {quote(found[0])}"
    if len(wording.sentences) == 1 and not wording.item.passage and (found := _SOURCE.search(wording.lower_stem)):
        return f"The stem leans on {quote(found[0])}, which is not given."
    if len(wording.sentences) > 1 and "?" not in wording.stem:
        last = wording.sentences[-1]
        if (last[0].islower() and len(last.split()) <= 3) or _is_unfinished_question(last):
            return f"The stem breaks off: {quote_end(wording.stem)}"
    return None


def no_fill_in_blank(wording: Wording) -> str | None:
    blanks = _blanks(wording)
    if len(blanks) > 1 or (blanks and not _NOTHING_BUT_AN_ASIDE.fullmatch(wording.lower_stem, blanks[0].end())):
        return f"The stem goes on after a blank: {quote(wording.stem[max(0, blanks[0].start() - 25) :])}"
    return None


def asks(sentence: str) -> bool:
    """Whether a sentence with no question mark sets a task all the same."""
    marked = f".{sentence.lower()}"
    return bool(_COMMAND.search(marked) or _QUESTION.search(marked))


def _is_unfinished_question(sentence: str) -> bool:
    marked = f".{sentence.lower()}"
    return ":" not in sentence and bool(_QUESTION.search(marked)) and not _COMMAND.search(marked)


def _is_true_or_false(wording: Wording) -> bool:
    """A statement is the proper stem of such an item."""
    return len(wording.choices) == 2 and wording.choice_words in ({"true", "false"}, {"yes", "no"})


@lru_cache(maxsize=1)  # Two rules ask, one after the other.
def _is_fragment(wording: Wording) -> bool:
    if "?" not in wording.stem:
        return _ASKING_WORDS.isdisjoint(wording.stem_words) or not any(map(asks, reversed(wording.sentences)))
    if not _DANGLING.search(wording.lower_stem[-16:]) or wording.stem.count("?") > 1:
        return False
    return _WH_WORDS.isdisjoint(re.findall(r"\w+", wording.sentences[-1].lower()))


@lru_cache(maxsize=1)  # Three rules ask, one after the other.
def _blanks(wording: Wording) -> list[re.Match[str]]:
    stem = wording.lower_stem
    if not (stem.startswith("_") or any(sign in stem for sign in _SIGNS_OF_A_BLANK)):
        return []
    return list(_BLANK.finditer(_DUNDER.sub(lambda name: "x" * len(name[0]), stem)))
