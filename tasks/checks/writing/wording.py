"""An item's text, taken apart once for all the rules in code."""

import re
from dataclasses import dataclass

from itemlint.item import Item, letter
from itemlint.tasks.text.language import is_english
from itemlint.tasks.text.lexicon import lexicon
from itemlint.tasks.text.meta_options import MetaKind, meta_kind
from itemlint.tasks.text.normalize import tidy

_SENTENCE_END = re.compile(r"""([.!?](?:(?<=[a-z]{3}\.) |(?<=[a-z0-9)\]"'$%][.!]) (?=[^a-z])|(?<=\?) |["'] ))""")
_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = bytes(byte if chr(byte).isalnum() or byte == 10 else 32 for byte in range(256))

_META_OPENERS = lexicon("meta_openers")
_UNDECIDABLE_WORDS = lexicon("undecidable")
_UNDECIDABLE = re.compile(
    r"(?:(?:it|this|that|the (?:\w+ ){1,3}?) ?)?"
    r"(?:can ?not|can't|could not) be (?:determined|answered|decided|known)\b"
    r"|(?:there is |there's |we have )?(?:not enough|insufficient|inadequate) (?:information|data|info)\b"
    r"|(?:the )?(?:data|information)(?: given| provided)? (?:is |are )?(?:inadequate|insufficient|not sufficient)\b"
    r"|(?:it is )?(?:impossible|not possible|unable|cannot) (?:to )?(?:determine|tell|say|know)"
    r"(?:\W*$| (?:from|with|without|based|given|because)\b)"
    r"|(?:more|additional) (?:information|data) (?:is|are) (?:needed|required)\b"
    r"|no (?:correct|right) (?:answer|option|choice)\b"
)
_BARE: dict[str, MetaKind] = {"all": "all", "both": "all", "none": "none", "neither": "none"}
_COUNTING = re.compile(r"\bhow (?:many|much)\b")


@dataclass(slots=True, eq=False)
class Choice:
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
        texts = list(map(tidy, (item.question, *item.choices)))
        joined = "\n".join(texts).lower()
        lower, split = joined.split("\n"), _words_by_line(joined)
        self.stem, self.lower_stem, self.stem_words = texts[0], lower[0], split[0]
        self.sentences = _sentences(self.stem)
        self.choice_words: set[str] = set().union(*split[1:])
        self.english = is_english(joined, self.choice_words.union(self.stem_words))
        """None where the item gives no sign of its language."""

        self.choices = list(map(Choice, range(len(item.choices)), texts[1:], lower[1:], split[1:]))
        """The choices that are no meta-options."""
        self.meta: list[tuple[MetaKind, Choice]] = []
        self._set_meta_options_aside()
        key = item.key
        self.key = next((choice for choice in self.choices if choice.position == key), None)
        """None also where the key is a meta-option."""
        self.distractors = [choice for choice in self.choices if choice is not self.key]

    def _set_meta_options_aside(self) -> None:
        undecidable = not _UNDECIDABLE_WORDS.isdisjoint(self.choice_words)
        for choice in [c for c in self.choices if undecidable or (c.words and c.words[0] in _META_OPENERS)]:
            kind: MetaKind | None = None
            if undecidable and _UNDECIDABLE.match(choice.lower):
                kind = "none"
            elif choice.words and choice.words[0] in _META_OPENERS:
                kind = self._bare_kind(choice) if len(choice.words) == 1 else meta_kind(choice.text)
            if kind:
                self.meta.append((kind, choice))
                self.choices.remove(choice)

    def _bare_kind(self, choice: Choice) -> MetaKind | None:
        """A lone "none" points at the other choices where it follows them, unless it is a count like "two"."""
        if choice.position < max(2, len(self.item.choices) - 2):
            return None
        if _COUNTING.search(self.lower_stem) and not any(word.isdigit() for word in self.choice_words):
            return None
        return _BARE.get(choice.words[0])


def _words_by_line(text: str) -> list[list[str]]:
    if text.isascii():  # Faster than a regular expression.
        return [line.split() for line in text.encode().translate(_PUNCTUATION).decode().split("\n")]
    return [_WORD.findall(line) for line in text.split("\n")]


def _sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(text)
    return [(body + end).rstrip() for body, end in zip(parts[::2], [*parts[1::2], ""], strict=True)]


def quote(text: str, limit: int = 70) -> str:
    return f'"{text}"' if len(text) <= limit else f'"{text[: limit - 3]}..."'


def quote_end(text: str, limit: int = 70) -> str:
    return f'"{text}"' if len(text) <= limit else f'"...{text[3 - limit :]}"'
