"""Which choice a model's free text names. Where that is in doubt the answer is unparsed: nothing is guessed."""

import re
import unicodedata
from collections.abc import Sequence

from itemlint.item import letter

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_MARKUP = re.compile(r"\\(?:text\w*|math\w+|boxed)\b|\\[()\[\]]|[*_`${}\"“”【】「」]|</?(?![A-Z]>)\w+>")
_TOKEN = re.compile(r"<\|\w+\|>")
_FULL_WIDTH = re.compile("[Ａ-Ｚ]")
_CUE = re.compile(
    r"(?<!incorrect )(?<!wrong )(?<!n't think the )(?<!not think the )"
    r"\b(?:answer(?: choice| option| letter)?|(?:correct|best|right) (?:option|choice))"
    r"(?:(?:\s+to\s[^.:\n]{0,60}?)?\s+(?:is|would be|should be|must be|will be)\b\s*:?|'?\s*[:=：]|\s+[-–—]\s)"
    r"|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with)\b:?|答案\s*[是为]?\s*[:：]?|故选"
    r"|(?:antwort|réponse|respuesta|resposta|risposta|jawaban|jibu|ответ|答え|정답|답변|الإجابة|उत्तर)\s*[:：]",
    re.IGNORECASE,
)
_BOXED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{[^{}]*\})*)\}|<answer>([^<]*)</answer>", re.IGNORECASE)
# Not "Vitamin C is best", nor "neither A nor B is correct".
_VERDICT = re.compile(
    r"(?:^|[.,:;] +|\b(?i:option|choice|answer|so|thus|hence|therefore|that|think|only) +|(?<!or)(?<!and) (?=\())"
    r"\(?([A-Z])\)? is (?:the )?(?:correct|right|best)\b",
    re.MULTILINE,
)
_OPENING = re.compile(
    r"(?:(?i:therefore|thus|clearly|probably|(?:most )?likely|definitely),?\s+)?"
    r"(?P<named>(?i:the\s+)?(?i:option|choice|letter)\s+)?(?P<open>[(\[（]\s*)?(?P<letter>[A-Za-z]{1,2})(?![A-Za-z0-9])"
)
_ANOTHER = re.compile(
    r"[)\]]?[ \t]*(?:[,/&、和或]|,?[ \t]*(?:or|and)\b|[; ](?= ?[A-Z]\.?$))"
    r"[ \t]*(?:\(([A-Z])\)|([A-Z])(?![\w'’]))(?P<after> [a-z])?",
    re.MULTILINE,
)
# After these words, "A" and "I" are a choice's letter and not the start of a sentence.
_AFTER_A_LETTER = re.compile(r"\s+(?:because|since|as|is|and|which|given|based|due|for|with)\b")
_NEXT_QUESTION = re.compile(r"(?<=\S)\s*\n(?=(?:Question|Q) ?:)")
_CLAUSE_END = re.compile(r"(?<!\d)\.\s|,?\s+(?:because|since)\b")
_NO_CHOICE = re.compile(
    r"(?:none|neither|n/a|unknown|unclear|no (?:option|choice|answer)|cannot be|I (?:don't|do not) know"
    r"|not (?:listed|among|given|provided|one of|in the))\b",
    re.IGNORECASE,
)
_HEADING = re.compile(r"\W*(?:the )?(?:final |correct )?answer\W*:", re.IGNORECASE)
_WINDOW = 2000


def extract_answer(text: str, choices: Sequence[str]) -> int | None:
    """The 0-based position of the choice that `text` gives as its answer, or None.

    The last stated answer counts. Without a statement, the reply must open with a letter or be a choice's text.
    """
    text = without_thinking(text)
    text = _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), _TOKEN.sub("", text))
    # A base model may go on to ask itself the next question, and answer that too.
    answers = (_answer(part.strip(), choices) for part in _NEXT_QUESTION.split(text, maxsplit=1))
    return next((position for position in answers if position is not None), None)


def without_thinking(text: str) -> str:
    """Also where the reply ends amid its thoughts, or a template opened them."""
    return _THINKING.sub("", text).rpartition("</think>")[2]


def _answer(text: str, choices: Sequence[str]) -> int | None:
    if (position := _bare_letter(text, choices)) is not None or (position := _by_text(text, choices)) is not None:
        return position
    unmarked = _unmarked(text)
    statements = [
        (cue.start(), text[cue.end() : cue.end() + _WINDOW], _is_heading(unmarked, cue))
        for cue in _CUE.finditer(unmarked)
    ]
    statements += [(box.start(), box[1] or box[2] or "", False) for box in _BOXED.finditer(text)]
    later: list[str] = []
    for _, rest, is_heading in sorted(statements, reverse=True):
        if found := _named(rest, choices, stated=True):
            return _unless_replaced(_only(found, choices), later, choices)
        line = _plain(rest).lstrip(": \n").partition("\n")[0]
        if line and (is_heading or _NO_CHOICE.match(line)):
            later.append(line)
    if found := _named(text[:_WINDOW], choices, stated=False):
        return _unless_replaced(_only(found, choices), later, choices)
    if verdicts := {_position(name) for name in _VERDICT.findall(_plain(text))}:
        return _only(list(verdicts), choices)
    return _bare_letter(text.rpartition("\n")[2], choices) if "\n" in text else None


def _is_heading(text: str, cue: re.Match[str]) -> bool:
    """A line's opening "Final answer:" gives an answer, whereas "the answer is based on ..." may not."""
    return bool(_HEADING.fullmatch(text[max(cue.start() - 40, 0) : cue.end()].rpartition("\n")[2]))


def _unless_replaced(position: int | None, later: Sequence[str], choices: Sequence[str]) -> int | None:
    """`later` are answers that name no choice. The last may only repeat this choice's letter or words."""
    if position is None or not later:
        return position
    said, choice = (set(re.findall(r"\w+(?:\.\d+)?", _fold(text))) for text in (later[0], choices[position]))
    repeats = said <= choice or choice <= said or re.search(rf"\({letter(position)}\)", later[0])
    return position if repeats else None


def _unmarked(text: str) -> str:
    """Emphasis and quotes as spaces, so that `**Answer**:` is a cue and positions still fit `text`."""
    return re.sub(r"[*_\"]", " ", text)


def _plain(text: str) -> str:
    return _MARKUP.sub("", text).strip()


def _position(name: str) -> int:
    return sum(26**n * (ord(sign) - ord("A") + 1) for n, sign in enumerate(reversed(name.upper()))) - 1


def _only(positions: list[int], choices: Sequence[str]) -> int | None:
    return positions[0] if len(set(positions)) == 1 and positions[0] < len(choices) else None


def _bare_letter(text: str, choices: Sequence[str]) -> int | None:
    match = re.fullmatch(r"[(\[<'\s]*([A-Za-z]|[A-Z]{2})[)\]>.:'\s]*", _plain(text[:_WINDOW]))
    if not match or (match[0].islower() and match[0].rstrip(".") in map(_plain, choices)):  # the number e
        return None
    return _only([_position(match[1])], choices)


def _fold(text: str) -> str:
    return " ".join(_plain(text).casefold().split()).rstrip(".。")


def _by_text(text: str, choices: Sequence[str]) -> int | None:
    for fold in (str.strip, _fold):
        wanted = fold(text)
        if wanted and len(found := [n for n, choice in enumerate(choices) if fold(choice) == wanted]) == 1:
            return found[0]
    return None


def _named(text: str, choices: Sequence[str], stated: bool) -> list[int]:
    """The choices that `text` opens with: none, one, or several where it hedges."""
    line = text.lstrip(" \t\r\n:*").partition("\n")[0]
    if (position := _bare_letter(line, choices)) is not None:
        return [position, *_listed(text, choices)] if not stated else [position]
    if (position := _by_text(line, choices)) is not None:
        return [position]
    plain = _plain(text).lstrip(": \n'")
    match = _OPENING.match(plain)
    if not match or (len(match["letter"]) > 1 and (len(choices) <= 26 or not match["letter"].isupper())):
        position = _by_text(_CLAUSE_END.split(line, maxsplit=1)[0], choices) if stated else None
        return [] if position is None else [position]
    name, rest = match["letter"], plain[match.end() :]
    if name.isupper() and _by_text(rest.lstrip(",).:] "), choices) == _position(name):
        return [_position(name)]
    if worded := _opening_choices(plain, choices):
        return worded
    if (other := _ANOTHER.match(rest)) and not (other["after"] and other[2] in ("A", "I")):
        return [_position(name), _position(other[1] or other[2])]
    if name.islower() and not stated:  # "(a) First, ..." opens the answer to a question in parts
        return [_position(name)] if _by_text(rest.lstrip(").:] "), choices) == _position(name) else []
    if not _is_letter(name, rest, bool(match["named"]), stated):
        return []
    return [_position(name)] if stated else [_position(name), *_listed(plain, choices)]


def _opening_choices(text: str, choices: Sequence[str]) -> list[int]:
    """Those like "B cells" or "E. coli" that `text` opens with, so that its first letter is no label."""
    return [
        n
        for n, choice in enumerate(choices)
        if re.match(r"[B-HJ-Z] [a-z]{2}|[A-Z]\. [a-z]{2}", choice)
        and not choice.startswith(f"{letter(n)}. ")
        and re.match(rf"{re.escape(choice.rstrip('. '))}(?!\w)", text)
    ]


def _is_letter(name: str, rest: str, named: bool, stated: bool) -> bool:
    if re.match(r"['’-]\w|\.[a-z]\b|\s*[=+^<>]|[)\]]?\s+is\s+(?:not|wrong|incorrect)\b", rest):  # I'm, B-cell, e.g.
        return False
    if re.match(r"\s*[)\]）]|[.:。]|[ \t\r]*(?:\n|$)", rest):
        return True
    if name.islower() or not stated:
        return name.isupper() and bool(re.match(r"\s+(?:-\s|\(|because\b)|,\s+(?:because|since)\b", rest))
    return named or name not in "AI" or not re.match(r" +[A-Za-z]", rest) or bool(_AFTER_A_LETTER.match(rest))


def _listed(text: str, choices: Sequence[str]) -> list[int]:
    """A reply that opens with "A." and goes on to "B." repeats the choices and picks none."""
    opens_with_first = re.match(r"\W*A[.):]\s*\S", text)
    return [1] if opens_with_first and len(choices) > 1 and re.search(r"\n\W*B[.):]", text) else []
