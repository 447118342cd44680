"""An item's choices, from the many shapes in which files hold them."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from itemlint.item import letter
from itemlint.tasks.ingest.cells import RowError, as_flag, as_text, is_blank, unpack
from itemlint.tasks.ingest.names import first, squash

_TEXT = ("text", "choices", "choice", "option", "content", "value", "answer")
_LABEL = ("label", "key", "letter", "id")
_RIGHT = ("iscorrect", "correct", "labels", "score")
_PREFIX = re.compile(r"\s*(?:[(（\[]([A-Za-z])[)）\]][.:]?|([A-Za-z])[)）]|(?P<weak>[A-Za-z])[.:．、])\s*")


class Choices(NamedTuple):
    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """What the file calls each choice, where it says."""
    keys: tuple[int, ...] | None = None
    """The right ones, where the choices themselves are marked."""


def from_value(value: Any) -> Choices:
    """From one column: a list, a dict, or text that spells one."""
    value = unpack(value)
    if is_blank(value):
        return Choices()
    if isinstance(value, dict):
        return _from_dict(value)
    if not isinstance(value, list):
        return _from_text(as_text(value, "the choices"))
    if all(isinstance(member, dict) for member in value):
        return _from_dict({name: [member.get(name) for member in value] for name in _names(value)})
    return Choices(_texts(value))


def from_columns(names: Sequence[str], cells: Sequence[Any]) -> Choices:
    """From a column for each. An item with fewer choices leaves the last ones empty."""
    texts = [as_text(cell, "a choice") for cell in cells]
    while texts and not texts[-1].strip():
        texts.pop()
    # A key may be a column's name, like "Option 2". A bare number is left to be settled as an index.
    return Choices(tuple(texts), tuple(names[: len(texts)]) if all(len(name) > 2 for name in names) else ())


def from_right_and_wrong(right: Any, wrong: Sequence[Any]) -> Choices:
    """From the key's text and the distractors."""
    if is_blank(right):
        raise RowError("the right answer is empty")
    return Choices(_texts([right, *(text for text in wrong if not is_blank(text))]), keys=(0,))


def as_list(value: Any) -> list[Any]:
    """A list, or text that lists with semicolons as TruthfulQA's does."""
    if isinstance(value := unpack(value), list):
        return value
    return [part.strip() for part in as_text(value, "the distractors").split(";")]


def are_marked(value: Any) -> bool:
    members = unpack(value)
    if not (isinstance(members, list) and members and isinstance(members[0], dict)):
        return False
    return first(_RIGHT, {*map(squash, members[0])}) is not None


def split_inline(text: str) -> tuple[str, Choices] | None:
    """The stem and the choices of a text that ends in lines labelled A, B and so on, or in a list of "Options:"."""
    lines = re.sub(r"\n[ \t]*(?:Answer|A) ?:$", "", text.rstrip()).split("\n")
    starts = [n for n, line in enumerate(lines) if _label(line) == "A"]
    if not starts:
        stem, heading, listed = "\n".join(lines).rpartition("\nOptions:\n- ")
        dashed = tuple(text.strip() for text in listed.split("\n- "))
        return (stem.rstrip(), Choices(dashed)) if heading and len(dashed) > 1 else None
    texts: list[str] = []
    for line in lines[starts[-1] :]:
        if _label(line) == letter(len(texts)):
            texts.append(_PREFIX.sub("", line, count=1))
        else:
            texts[-1] += f"\n{line}"
    stem = re.sub(r"(?:Options|Choices|Answer Choices):$", "", "\n".join(lines[: starts[-1]]).rstrip()).rstrip()
    return (stem, Choices(tuple(text.rstrip() for text in texts))) if len(texts) > 1 else None


def closing_lines(last_choices: Sequence[str]) -> str:
    """The lines that follow the last choice in every item of a file: an instruction, and no part of the choice."""
    backwards = [text.split("\n")[:0:-1] for text in set(last_choices)]
    shared = takewhile(lambda lines: len(set(lines)) == 1, zip(*backwards, strict=False))
    return "".join(f"\n{lines[0]}" for lines in reversed(list(shared))) if len(backwards) > 1 else ""


def is_lettered(texts: Sequence[str]) -> bool:
    return len(texts) > 1 and all(_label(text) == letter(n) for n, text in enumerate(texts))


def strip_letters(texts: tuple[str, ...], usual: bool = True) -> tuple[str, ...]:
    """Without the labels A, B, C that open every choice, twice if they were put there twice.

    `A. thaliana, B. subtilis, C. elegans` are no labels, so that form goes only where it is `usual` in the file.
    """
    while is_lettered(texts):
        found = [match for text in texts if (match := _PREFIX.match(text))]
        rest = tuple(match.string[match.end() :] for match in found)
        if not any(rest) or (found[0]["weak"] and not usual):
            break
        texts, usual = rest, False
    return texts


def _label(text: str) -> str | None:
    match = _PREFIX.match(text)
    return (match[1] or match[2] or match[3]).upper() if match else None


def _names(members: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for member in members for name in member))


def _texts(values: Sequence[Any]) -> tuple[str, ...]:
    if any(value is None or value != value for value in values):
        raise RowError('a choice is null; if it is the word "None" or "NA", put it in quotes')
    return tuple(as_text(value, "a choice") for value in values)


def _marked(flags: Sequence[Any]) -> tuple[int, ...]:
    return tuple(n for n, flag in enumerate(flags) if as_flag(flag))


def _from_dict(given: dict[str, Any]) -> Choices:
    lists = {squash(name): value for name, value in given.items() if isinstance(value, list)}
    if text := first(_TEXT, lists):
        labels, right = lists.get(first(_LABEL, lists) or "", []), lists.get(first(_RIGHT, lists) or "", [])
        if any(other and len(other) != len(lists[text]) for other in (labels, right)):
            raise RowError("the choices and their labels differ in number")
        if any(as_flag(flag) is None and flag is not None for flag in right):
            labels, right = labels or right, []
        return Choices(_texts(lists[text]), tuple(map(str, labels)), _marked(right) if right else None)
    given = {name: value for name, value in given.items() if value is not None}  # Parquet pads with nulls
    names = [squash(name).upper() for name in given]
    lettered = sorted(names) == sorted(map(letter, range(len(names))))
    scores = [value for value in given.values() if type(value) is not str and as_flag(value) is not None]
    if len(scores) == len(given) and (not lettered or len(_marked(scores)) == 1):
        return Choices(_texts(list(given)), keys=_marked(scores))
    order = sorted(given, key=lambda name: squash(name)) if lettered else list(given)
    return Choices(_texts([given[name] for name in order]), tuple(order))


def _from_text(text: str) -> Choices:
    if inline := split_inline(f"\n{text}"):
        return inline[1]
    if not text.lstrip().startswith(("[", "{")):
        parts = re.split(r"(?:^|(?<![\s,])[\s,]+)\(?([A-Za-z]) ?\)\s*", text.strip())  # a ) 12 , b ) 15
        if (
            len(parts) > 3
            and not parts[0]
            and [*map(str.upper, parts[1::2])] == [*map(letter, range(len(parts) // 2))]
        ):
            return Choices(tuple(parts[2::2]))
        for mark in ("\n", "|", ";"):
            if mark in text.strip():
                return Choices(tuple(part.strip() for part in text.strip().split(mark)))
    raise RowError('the choices are not a list; write them as ["one", "two"], or give each a column')
