"""Which field of a record holds what, told from the fields' names and shapes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, takewhile
from typing import Any

from itemlint.config.base import suggest
from itemlint.config.benchmark import Columns, KeyFormat
from itemlint.item import letter
from itemlint.tasks.ingest import choices, names
from itemlint.tasks.ingest.cells import RowError, as_id, as_text, is_blank, unpack
from itemlint.tasks.ingest.choices import Choices
from itemlint.tasks.ingest.names import first, squash

# How the datasets with these choice columns count, for a file too short to show it.
_CONVENTIONS: dict[str, KeyFormat] = {
    "endings": "index0",  # HellaSwag
    "ending0": "index0",  # SWAG
    "sol1": "index0",  # PIQA
    "answera": "index1",  # SocialIQA
}
# AGIEval's copy on the Hub has only the prompt.
_AGIEVAL_QUERY = re.compile(
    r"(.*?)Q: (.*) Answer Choices: [^\0]*\nA: Among A through [A-Z], the answer is", re.DOTALL
)
_CODE = re.compile(r"[!-~]+$")  # a file's name or an id
_COPA = {"cause": "What was the cause?", "effect": "What was the effect?"}
WRAPPERS = ("question", "row", "item", "data", "doc")


@dataclass(frozen=True)
class Layout:
    """Fields by their squashed names."""

    question: str
    id: str | None = None
    passage: str | None = None
    category: str | None = None
    choices: tuple[str, ...] = ()
    right: str | None = None
    """The field with the key's text, where `choices` are only the distractors."""
    keys: tuple[str, ...] = ()
    inline: bool = False
    """No field holds choices, so they may be the last lines of the stem."""

    @property
    def fields(self) -> list[str]:
        """All that are read."""
        single = (self.id, self.question, self.passage, self.category, self.right)
        return [name for name in (*single, *self.choices, *self.keys) if name]

    @property
    def convention(self) -> KeyFormat | None:
        if self.question == "sentence" and self.choices == ("option1", "option2"):  # WinoGrande
            return "index1"
        return _CONVENTIONS.get(self.choices[0]) if self.choices else None


@dataclass
class Draft:
    """An item before its key is settled, which takes the whole file."""

    layout: Layout
    id: str | None
    question: str
    passage: str | None
    category: str | None
    choices: Choices
    key_cells: dict[str, Any]
    inline: tuple[str, Choices] | None
    """The stem and choices, should the file turn out to keep its choices inside its questions."""
    fields: Mapping[str, Any]

    def name_of(self, squashed: str) -> str:
        """A field's name as the file spells it."""
        return next((name for name in self.fields if squash(name) == squashed), squashed)


def flatten(fields: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    """Fields by squashed name, with those of a wrapper like ARC's `question` and those that `columns` names."""
    flat = {squash(name): value for name, value in reversed(list(fields.items()))}
    for name in WRAPPERS:
        inner = flat.get(name)
        if isinstance(inner, str) and inner.startswith(("{'", '{"')):  # saved to CSV
            inner = unpack(inner)
        if isinstance(inner, dict):
            del flat[name]
            flat = {**{squash(key): value for key, value in inner.items()}, **flat}
    for path in columns.names():
        value: Any = fields
        for step in [path] if path in fields else path.split("."):
            if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
                value = value[int(step)]
            elif isinstance(value, Mapping) and step in value:
                value = value[step]
            else:
                break
        else:
            flat[squash(path)] = value
    return flat


def read_draft(fields: Mapping[str, Any], columns: Columns) -> Draft:
    flat = flatten(fields, columns)
    layout = find_layout(flat, columns)

    def text(name: str | None, what: str) -> str | None:
        return None if name is None or is_blank(flat.get(name)) else as_text(flat[name], what)

    question, found = text(layout.question, "the question") or "", _choices(flat, layout)
    if question.endswith("the answer is") and (templated := _AGIEVAL_QUERY.fullmatch(question)):
        question = "\n\n".join(filter(None, templated.groups()))
    if layout.question == "question" and question in _COPA and layout.passage == "premise":
        question = _COPA[question]
    if layout.passage and isinstance(lines := flat.get(layout.passage), list):  # a dialogue's turns
        flat[layout.passage] = "\n".join(as_text(line, "a line of the passage") for line in lines)
    category = flat.get(layout.category or "")
    return Draft(
        layout,
        as_id(flat.get(layout.id or "")),
        question,
        text(layout.passage, "the passage"),
        None
        if isinstance(category, list | dict)
        else (text(layout.category, "the category") or "").strip() or None,
        found,
        {name: flat[name] for name in layout.keys if name in flat},
        choices.split_inline(question) if layout.inline else None,
        fields,
    )


def _choices(flat: dict[str, Any], layout: Layout) -> Choices:
    cells = [flat.get(name) for name in layout.choices]
    if layout.right:
        listed = layout.choices[0] in names.WRONG_ANSWERS
        return choices.from_right_and_wrong(flat.get(layout.right), choices.as_list(cells[0]) if listed else cells)
    return choices.from_value(cells[0]) if len(cells) == 1 else choices.from_columns(layout.choices, cells)


def find_layout(flat: Mapping[str, Any], columns: Columns) -> Layout:
    present = frozenset(flat) - _no_passages(flat, columns)
    marked = "answers" in flat and choices.are_marked(flat["answers"])
    if not (given := columns.model_dump(exclude_none=True) if columns.model_fields_set else {}):
        return _recognise(present, None, marked)
    for role in ("question", "choices"):
        for name in [given[role]] if isinstance(given.get(role), str) else given.get(role, [])[:1]:
            if squash(name) not in flat:
                raise RowError(f"`columns.{role}` names '{name}', which is no column; {suggest(name, [*flat])}")
    taken = {squash(name) for name in columns.names()}
    found = _recognise(present - taken, squash(columns.question) if columns.question else None, marked)
    changes: dict[str, Any] = {role: squash(given[role]) for role in ("id", "passage", "category") if role in given}
    if columns.choices is not None:
        changes |= {"choices": tuple(map(squash, columns.choices)), "right": None, "inline": False}
        if found.right:
            changes["keys"] = (found.right,)
    if columns.answer:
        changes["keys"] = (squash(columns.answer),)
    return Layout(**vars(found) | changes)


def _no_passages(flat: Mapping[str, Any], columns: Columns) -> set[str]:
    """LogiQA's `text` is its passage; elsewhere it is the whole prompt, or the stem itself."""
    if not (maybe := [name for name in names.MAYBE_PASSAGE if name in flat]):
        return set()
    stem = squash(columns.question) if columns.question else first(names.STEM, flat)
    words = str(flat.get(stem or "")).strip()
    texts = {name: flat[name] for name in maybe if name not in (stem, "premise")}
    return {name for name, text in texts.items() if not isinstance(text, str) or words in text or _CODE.match(text)}


@lru_cache(maxsize=256)
def _recognise(present: frozenset[str], question: str | None, marked: bool) -> Layout:
    """`marked` says that the field `answers` holds choices with the right one marked."""
    question = question or first(names.STEM, present)
    if question is None:
        raise RowError("no field holds a question")
    present -= {question}
    found, right = (("answers",), None) if marked else _choice_fields(present)
    keys = [name for name in names.KEY if name in present and name not in found and not right]
    if "errortype" in present and len(keys) > 1:  # a reviewer's `correct_answer` is a label, not a second key
        keys = keys[:1]
    passage = first(names.PASSAGE + names.MAYBE_PASSAGE, present)
    if question == "input" and "instruction" in present:  # the two are one prompt
        passage = passage or "instruction"
    return Layout(
        question,
        first(names.ID, present),
        passage,
        first(names.CATEGORY, present),
        found,
        right,
        tuple(keys),
        not found,
    )


def _choice_fields(present: frozenset[str]) -> tuple[tuple[str, ...], str | None]:
    listed = first(names.CHOICES, present)
    if listed and listed != "answers":
        return (listed,), None
    for prefix in names.CHOICE_PREFIXES:
        if len(found := series(prefix, present)) > 1 and (prefix or found[0] == "a" or len(found) > 2):
            _require_no_gap(prefix, found[-1].removeprefix(prefix), present)
            return found, None
    if right := first(names.RIGHT_ANSWER, present):
        for prefix in names.WRONG_PREFIXES:
            if found := series(prefix, present):
                return found, right
        if wrong := first(names.WRONG_ANSWERS, present):
            return (wrong,), right
    # `answers` are the choices beside a key, and an open-ended item's references without one.
    return ((listed,) if listed and first(names.KEY, present - {listed}) else ()), None


def _require_no_gap(prefix: str, last: str, present: frozenset[str]) -> None:
    missing, after = (str(int(last) + n) if last.isdecimal() else chr(ord(last[-1]) + n) for n in (1, 2))
    if prefix + after in present and (prefix or not last.isdecimal()):
        raise RowError(f"there is a choice '{prefix}{after}' but no '{prefix}{missing}'")


def series(prefix: str, present: frozenset[str]) -> tuple[str, ...]:
    """The columns `prefix` + a, b, c or 0, 1, 2 or 1, 2, 3."""
    runs = (map(str.lower, map(letter, count())), map(str, count(0)), map(str, count(1)))
    return max((tuple(takewhile(present.__contains__, (prefix + end for end in run))) for run in runs), key=len)
