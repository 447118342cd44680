"""Rules about the stem. Each returns its evidence where the item fails, and None where it passes."""

import re

from itemlint.tasks.checks.writing.wording import Wording, quote, quote_end

_WH = r"(?:what|which|who|whom|whose|where|when|why|how)"
_COMMAND = (
    r"(?:find|calculate|compute|determine|evaluate|solve|simplify|identify|select|choose|pick|name|state|give|list"
    r"|estimate|express|convert|describe|explain|define|compare|discuss|predict|derive|write|match|rank|arrange"
    r"|order|indicate|classify|translate|factor|obtain|show|prove|differentiate|distinguish|use|construct|outline)"
)
_ASKS = re.compile(
    rf"(?:^|[,:;.] ?|\b(?:and|then|please) )(?:{_COMMAND} |(?:\w+ )?(?:what|which of|how (?:many|much))\b)"
    r"|^(?:(?:in|of|for|to|at|on|by|from|under) )?(?:which|who|why|how|where)\b"
    r"|\bwhich (?:one )?of (?:the|these)\b",
    re.IGNORECASE,
)
_ANY_WH = re.compile(rf"\b{_WH}\b", re.IGNORECASE)
_DANGLING = re.compile(
    r"\b(?:is|are|was|were|be|a|an|the|to|of|as|by|for|from|in|with|because|called|that) ?[:.]* ?\?$", re.IGNORECASE
)

_BLANK = re.compile(
    r"(?<![\w\\^}{)\]|])_+(?![\w{(\\])|_{2,}(?:\w_+)*|\[blank\]|<blank>|\(blank\)|(?:\\_){2,}"
    r"|\\underline\{(?:\\q?quad|\\hspace\{[^}]*\}|[\\ ~])*\}",
    re.IGNORECASE,
)
_DUNDER = re.compile(r"__[a-z]+__")
_INSTRUCTION = re.compile(r"[\W_]*(?:\(.*\)\W*)?")

_EXCLUDING = re.compile(
    r"\b(?:not|cannot|never|false|incorrect|incorrectly|untrue|inaccurate|unlikely"
    r"|(?<!at )least (?:likely|accurate|appropriate|effective|useful|important|helpful|consistent))\b(?!-)"
    r"(?! only| positives?| negatives?)|n't\b",
    re.IGNORECASE,
)
_SHOUTED = re.compile(r"\b(?:NOT|EXCEPT|FALSE|INCORRECT|CANNOT|NEVER|(?<!AT )LEAST)\b")
_EXCEPT = re.compile(
    r"\b(?:except(?: for)?|with the exception of|but)(?: one| which(?: one| of \w+(?: \w+)?)?)?[\W_]*$"
    r"|\b(?:all|each) (?:but|except) (?:one|which)\b|\bwhich (?:one )?is the exception\b",
    re.IGNORECASE,
)
_SELECTING = re.compile(r"\b(?:which|what|who|where|identify|select|choose|pick)\b", re.IGNORECASE)
_BACKGROUND = re.compile(
    r"\b(?:if|when|because|since|although|though|while|unless|whether|why|but|assuming|given|so that|despite"
    r"|probability|reason|explains?)\b|\"",
    re.IGNORECASE,
)
_RELATIVE = re.compile(r"\b(?:that|who|where)\b", re.IGNORECASE)
_TRUE_OR_FALSE = re.compile(r"\btrue(?: or |/| and |, )false\b|\b(?:or|and) not\b", re.IGNORECASE)

# What is left of a stem like "Which of the following statements is most accurate?" names no subject.
_FRAME_WORDS = frozenset(
    """which what one ones of the these those following below is are a an not most best least statement statements
    sentence sentences option options choice choices answer claim claims true false correct incorrect accurate right
    wrong select choose identify pick find all except likely given here among would be could s""".split()  # noqa: SIM905
)
_TRUTH_WORDS = frozenset(["true", "false", "correct", "incorrect", "accurate"])
# A sentence to finish sets a task where its last words say what kind of thing is missing.
_NAMES_THE_GAP = re.compile(
    r"\b(?:is|are|was|were|be|as|called|termed|named|equals?|a|an|the|of|because|by|in|to|for|from|that|with|on|at"
    r"|about|approximately|when|if)[\W_]*$|[=:_]\W*$",
    re.IGNORECASE,
)
MAX_WORDS_OF_A_BARE_LEAD_IN = 6


def focused_stem(wording: Wording) -> str | None:
    return f"The stem asks no question: {quote_end(wording.stem)}" if _is_fragment(wording) else None


def problem_in_stem(wording: Wording, max_words: int = MAX_WORDS_OF_A_BARE_LEAD_IN) -> str | None:
    words = wording.stem_words
    if not wording.item.passage and _FRAME_WORDS.issuperset(words):
        return f"The stem names no subject: {quote(wording.stem)}"
    if _is_fragment(wording) and not _blanks(wording.stem):
        if len(words) <= max_words and "=" not in wording.stem:
            return f"The stem is too short to set a task: {quote(wording.stem)}"
        if not _NAMES_THE_GAP.search(wording.stem[-40:]) and "statement" not in words:
            return f"The stem breaks off without saying what is sought: {quote_end(wording.stem)}"
    return None


def avoid_negatives(wording: Wording) -> str | None:
    sentences = wording.sentences
    asking = [s for s in sentences if s.endswith("?")][-1:] or [s for s in sentences if _ASKS.search(s)][-1:]
    for sentence in {*asking, sentences[-1]} if not asking or _EXCEPT.search(sentences[-1][-60:]) else asking:
        if word := _negative(_TRUE_OR_FALSE.sub("", sentence)):
            return f"The question turns on {quote(word)}: {quote_end(sentence)}"
    return None


def no_fill_in_blank(wording: Wording) -> str | None:
    for blank in _blanks(wording.stem)[:1]:
        if not _INSTRUCTION.fullmatch(wording.stem, blank.end()) or len(_blanks(wording.stem)) > 1:
            return f"The stem goes on after a blank: {quote(wording.stem[max(0, blank.start() - 25) :])}"
    return None


def _blanks(stem: str) -> list[re.Match[str]]:
    if "_" not in stem and "blank" not in stem and "\\underline" not in stem:
        return []
    return list(_BLANK.finditer(_DUNDER.sub(lambda name: "x" * len(name[0]), stem)))


def _is_fragment(wording: Wording) -> bool:
    if "?" in wording.stem:
        last = wording.sentences[-1]
        return bool(_DANGLING.search(last[-20:])) and not _ANY_WH.search(last) and wording.stem.count("?") == 1
    return not any(_ASKS.search(sentence) for sentence in wording.sentences)


def _negative(sentence: str) -> str | None:
    """The word that makes a sentence ask for the false or excluded choice."""
    if found := _EXCEPT.search(sentence[-60:]):
        return found[0].strip(" :?._")
    if not sentence.isupper() and (found := _SHOUTED.search(sentence)):
        return found[0]
    for found in _EXCLUDING.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if selecting := list(_SELECTING.finditer(before)):
            if not _BACKGROUND.search(before, selecting[0].end()):
                return found[0]
        elif len(after.split()) <= 4 and not after.endswith((".", "?")):
            clause = before.rpartition(",")[2] + after
            if not _BACKGROUND.search(clause) and not _RELATIVE.search(before):
                return found[0]
    return None
