"""Putting an item to a model, and reading what it says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import Any, Literal

import yaml

from itemlint.benchmark import DEFAULT_VARIANT
from itemlint.config.answering import AnsweringModel, VariantsConfig
from itemlint.item import Item, letter
from itemlint.tasks.answering.orders import Order
from itemlint.tasks.ingest.extraction import extract_answer, without_thinking
from itemlint.tasks.llm.request import Request

PURPOSE = "answering"

Task = Literal["one", "several", "open"]

_LETTER_TOKENS, _TEXT_TOKENS, _REASONING_TOKENS = 256, 1024, 2048

_ANSWER_CUE = re.compile(r"(?:^|(?<=[.!] ))[\s*_#]*(?:final )?answer[*_]*\s*:[*_]*", re.IGNORECASE | re.MULTILINE)
_LEAD_IN = re.compile(r"\A\W*(?:the )?(?:correct )?answers?(?: is| are)?\b[*:]*", re.IGNORECASE)
_LETTERS = re.compile(r"[-\s*(\[]*[A-Z](?:(?:[\s,;&()*.]|and)*[A-Z])*[\s*).,\]]*")


@dataclass(frozen=True)
class Template:
    name: str
    text: str
    choice: str


@dataclass(frozen=True)
class Question:
    """An item as one variant shows it."""

    item: Item
    variant: str
    task: Task
    template: Template
    order: Order

    def request(self, model: AnsweringModel) -> Request[str]:
        manner = "chain_of_thought" if model.chain_of_thought else "direct"
        direct_room = _TEXT_TOKENS if self.task == "open" else _LETTER_TOKENS
        return Request(
            model,
            PURPOSE,
            self.item.item_id,
            system=f"{_prompts()['tasks'][self.task]} {_prompts()['manners'][manner]}",
            user=self._text(),
            parse=str,  # An unreadable reply is the model's answer: asking again would give it a second try.
            max_tokens=model.max_tokens or (_REASONING_TOKENS if model.chain_of_thought else direct_room),
            accept_truncated=True,
        )

    def read(self, reply: str, chain_of_thought: bool) -> str | None:
        """In the form of `Item.answer`, with letters in the item's own order. None where no answer can be read."""
        reply = without_thinking(reply)
        *before, stated = _ANSWER_CUE.split(reply)
        if self.task == "open":
            unfinished = chain_of_thought and not before
            return None if unfinished else stated.strip().removeprefix("**").removesuffix("**") or None
        shown = [self.item.choices[at] for at in self.order]
        places = _listed(stated, shown) if self.task == "several" else []
        if not places and (place := extract_answer(reply, shown)) is not None:
            places = [place]
        return ",".join(map(letter, sorted({self.order[place] for place in places}))) or None

    def _text(self) -> str:
        lines = (
            self.template.choice.format(letter=letter(place), text=self.item.choices[at].strip())
            for place, at in enumerate(self.order)
        )
        parts = {"{question}": self.item.full_question, "{choices}": "\n".join(lines)}
        text = self.template.text if self.order else re.sub(r"\s*\{choices\}", "", self.template.text).strip()
        # One pass, so that braces in the item or the template are left as they are.
        return re.sub(r"\{question\}|\{choices\}", lambda slot: parts[slot[0]], text)


def _listed(text: str, shown: Sequence[str]) -> list[int]:
    """The places that `text` opens with, on one line or several, each as a letter with or without its choice."""
    places = {letter(place): place for place in range(len(shown))}
    for name, place in places.items():
        choice = re.escape(shown[place].strip().rstrip("."))
        text = re.sub(rf"\b{name}\**(?:[.):]| \(| -)[ *]*{choice}(?!\w)", name, text)
    lines = takewhile(_LETTERS.fullmatch, _LEAD_IN.sub("", text).strip().splitlines())
    names = re.findall("[A-Z]+" if len(shown) > 26 else "[A-Z]", " ".join(lines))
    return [places[name] for name in names] if places.keys() >= set(names) else []


def templates(config: VariantsConfig) -> list[Template]:
    """The default one first."""
    built_in = _prompts()["templates"]
    chosen = [Template(name, **built_in[name]) for name in dict.fromkeys([DEFAULT_VARIANT, *config.prompts])]
    return chosen + [Template(name, text, chosen[0].choice) for name, text in config.templates.items()]


@cache
def _prompts() -> Any:
    return yaml.safe_load((files("itemlint.configs") / "prompts" / "answering.yaml").read_text("utf-8"))
