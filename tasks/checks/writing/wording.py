"""An item's text, taken apart once for all the rules in code."""

import re
from functools import cached_property
from typing import NamedTuple

from itemlint.item import Item, letter
from itemlint.tasks.text.meta_options import MetaKind, meta_kind
from itemlint.tasks.text.normalize import tidy

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"""(?:(?<=[a-z0-9)\]"'$%][.!])|(?<=\?)|(?<=[.!?]["']))\s+(?=[^a-z])|(?<=[a-z]{3}\.) """)

_UNDECIDABLE = re.compile(
    r"(?:(?:it|this|that|the (?:\w+ ){1,3}?) ?)?"
    r"(?:can ?not|can't|could not) be (?:determined|answered|decided|known)\b.*"
    r"|(?:there is |there's |we have )?(?:not enough|insufficient|inadequate) (?:information|data|info)\b.*"
    r"|(?:the )?(?:data|information)(?: given| provided)? (?:is |are )?"
    r"(?:inadequate|insufficient|not sufficient)\b.*"
    r"|(?:it is )?(?:impossible|not possible|unable) to (?:determine|tell|say|know)"
    r"(?:\W*| (?:from|with|without|based|given|because)\b.*)"
    r"|(?:more|additional) (?:information|data) (?:is|are) (?:needed|required)\b.*"
    r"|no (?:correct|right) (?:answer|option|choice)\b.*"
)
_UNDECIDABLE_HINT = re.compile("determin|answer|decided|known|info|data| to (?:tell|say|know)|no correct|no right")
_COUNTING = re.compile(r"\bhow (?:many|much)\b")


class Choice(NamedTuple):
    position: int
    text: str
    lower: str
    words: list[str]

    @property
    def name(self) -> str:
        return f"Choice {letter(self.position)}"


class Wording:
    def __init__(self, item: Item) -> None:
        self.item = item
        self.stem = tidy(item.question)
        self.stem_words = _WORD.findall(self.stem.lower())
        self.choices: list[Choice] = []
        """The choices that are no meta-options."""
        self.meta: list[tuple[MetaKind, Choice]] = []
        for position, given in enumerate(item.choices):
            text = tidy(given)
            lower = text.lower()
            choice = Choice(position, text, lower, _WORD.findall(lower))
            if kind := self._meta_kind(choice):
                self.meta.append((kind, choice))
            else:
                self.choices.append(choice)
        self.key = next((choice for choice in self.choices if choice.position == item.key), None)
        """None also where the key is a meta-option."""
        self.distractors = [choice for choice in self.choices if choice is not self.key]

    @cached_property
    def sentences(self) -> list[str]:
        return _SENTENCE_END.split(self.stem)

    def _meta_kind(self, choice: Choice) -> MetaKind | None:
        if choice.words in (["none"], ["all"]):
            # Alone, the word answers "how many?", and otherwise points at the other choices.
            if choice.position < len(self.item.choices) - 1 and _COUNTING.search(self.stem.lower()):
                return None
            return "none" if choice.words == ["none"] else "all"
        if _UNDECIDABLE_HINT.search(choice.lower) and _UNDECIDABLE.fullmatch(choice.lower):
            return "none"
        return meta_kind(choice.text)


def quote(text: str, limit: int = 70) -> str:
    return f'"{text}"' if len(text) <= limit else f'"{text[: limit - 3]}..."'


def quote_end(text: str, limit: int = 70) -> str:
    return f'"{text}"' if len(text) <= limit else f'"...{text[3 - limit :]}"'
