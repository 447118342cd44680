"""The one shape that every benchmark is read into."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from itemlint.hashing import digest


def letter(position: int) -> str:
    """The label of a 0-based choice: A to Z, then AA, AB and so on."""
    rest, last = divmod(position, 26)
    return (letter(rest - 1) if rest else "") + chr(ord("A") + last)


@dataclass(frozen=True)
class Item:
    """A multiple-choice item, or an open-ended one: no choices, and a `reference` answer."""

    item_id: str
    question: str
    choices: tuple[str, ...] = ()
    keys: tuple[int, ...] = ()
    """0-based positions of the right choices: usually one, none in a hidden test split."""
    reference: str | None = None
    passage: str | None = None
    category: str | None = None
    key_conflict: str | None = None
    """What the file said, where two of its key columns disagree."""

    @property
    def key(self) -> int | None:
        """The position of the right choice, where there is exactly one."""
        return self.keys[0] if len(self.keys) == 1 else None

    @property
    def answer(self) -> str | None:
        """The key's letter ("A,D" for several), or an open-ended item's reference."""
        return ",".join(map(letter, self.keys)) or self.reference

    @property
    def answer_text(self) -> str | None:
        return "; ".join(self.choices[key] for key in self.keys) if self.keys else self.reference

    @property
    def full_question(self) -> str:
        """The stem as a test taker meets it, after its passage."""
        return f"{self.passage}\n\n{self.question}" if self.passage else self.question

    @cached_property
    def content_hash(self) -> str:
        """Changes when the item is edited, and not when it is moved, renamed or filed elsewhere."""
        return digest(self.passage, self.question, self.choices, self.answer)


class RejectedRow(NamedTuple):
    """An input row that was set aside."""

    file: str
    line: int | None
    reason: str
    raw: str
