"""Whether two items are twins, and of what kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

from itemlint.item import Item
from itemlint.tasks.checks.duplicate import wording
from itemlint.tasks.checks.duplicate.wording import Change
from itemlint.tasks.text.meta_options import meta_kind

Kind = Literal["exact", "reordered", "reformatted", "reworded", "other_distractors"]

# Choices that more stems than this share (true and false, a scale, a template's) say nothing about being twins.
MAX_STEMS_PER_CHOICE_SET = 3
# A stem or key with this many content words asks something of its own, which "Which is true?" does not.
MIN_SPECIFIC_WORDS = 4
MIN_SHARED_CHOICES = 0.5
# Shorter references, such as "false" or "12", agree by accident.
MIN_TELLING_REFERENCE = 6

_PHRASES: Mapping[Kind, str] = {
    "exact": "word for word",
    "reordered": "with the choices in another order",
    "reformatted": "but for case, spacing or punctuation",
    "reworded": "in slightly other words",
    "other_distractors": "with other distractors",
}


@dataclass(frozen=True)
class Form:
    """An item without the differences that never count."""

    item: Item
    stem: str
    choices: tuple[str, ...]
    """Sorted."""
    key: str | None

    @classmethod
    def of(cls, item: Item) -> Self:
        choices = wording.compact_all(item.choices)
        key = "\n".join(sorted(choices[at] for at in item.keys)) or (
            item.reference and wording.compact(item.reference)
        )
        return cls(item, wording.compact(item.full_question), tuple(sorted(choices)), key or None)

    @cached_property
    def tokens(self) -> list[str]:
        return wording.tokens(self.item.full_question)

    @cached_property
    def is_specific(self) -> bool:
        return len(wording.content_words(self.item.full_question)) >= MIN_SPECIFIC_WORDS


class Twin(NamedTuple):
    item: Item
    """The item that is repeated."""
    kind: Kind
    same_key: bool | None
    """None where one of the two has no key."""

    def describe(self, place: str = "") -> str:
        keys = ", and their keys differ" if self.same_key is False else ""
        return f"item {self.item.item_id}{place} {_PHRASES[self.kind]}{keys}"

    def details(self) -> dict[str, object]:
        return {"twin": self.item.item_id, "kind": self.kind, "same_key": self.same_key}


def same_form(first: Form, later: Form) -> Twin | None:
    """For two items whose forms have the same stem and choices."""
    a, b = first.item, later.item
    same_key = _same_key(first, later)
    if a.full_question == b.full_question and sorted(a.choices) == sorted(b.choices):
        return Twin(a, "exact" if a.choices == b.choices else "reordered", same_key)
    if same_key is False and wording.symbols(a.full_question) != wording.symbols(b.full_question):
        return None
    return Twin(a, "reformatted", same_key)


def near_form(first: Form, later: Form, stems_with_choices: int) -> Twin | None:
    """The more the stems differ, the more of the rest must agree."""
    if first.choices != later.choices:
        return Twin(first.item, "other_distractors", True) if _asks_the_same(first, later) else None
    same_key = _same_key(first, later)
    if not same_key:
        allowed = Change.FILLER
    elif not first.choices:
        allowed = Change.WORDS_ADDED if len(first.key or "") >= MIN_TELLING_REFERENCE else Change.TYPOS
    elif stems_with_choices > MAX_STEMS_PER_CHOICE_SET:
        allowed = Change.TYPOS
    else:  # In a short stem the word that differs is the subject: "What colour is grass?", "What colour is a lime?"
        allowed = Change.WORDS_REPLACED if first.is_specific else Change.WORDS_ADDED
    return Twin(first.item, "reworded", same_key) if wording.change(first.tokens, later.tokens) <= allowed else None


def shared_choices(first: Form, later: Form) -> float:
    """As a share of the shorter list."""
    return len({*first.choices} & {*later.choices}) / max(1, min(len(first.choices), len(later.choices)))


def _same_key(first: Form, later: Form) -> bool | None:
    if first.key is None or later.key is None:
        return None
    if first.choices.count(first.key) > 1 and sorted(first.item.choices) == sorted(later.item.choices):
        return first.item.answer_text == later.item.answer_text
    return first.key == later.key


def _asks_the_same(first: Form, later: Form) -> bool:
    """The same question with the same answer, among other choices."""
    if first.key is None or later.key is None:
        return False
    overlap = shared_choices(first, later) >= MIN_SHARED_CHOICES
    if first.key != later.key and (not overlap or first.key in later.choices or later.key in first.choices):
        return False
    if first.stem != later.stem and wording.change(first.tokens, later.tokens) > Change.TYPOS:
        return False
    key, other = first.item.answer_text or "", later.item.answer_text or ""
    if first.key != later.key and wording.change(wording.tokens(key), wording.tokens(other)) > Change.TYPOS:
        return False
    if meta_kind(key):
        return first.is_specific and shared_choices(first, later) > MIN_SHARED_CHOICES
    if first.is_specific or len(wording.content_words(key)) >= MIN_SPECIFIC_WORDS:
        return True
    return shared_choices(first, later) > MIN_SHARED_CHOICES
