"""Putting an item to a model, and reading what it says."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import yaml

from itemlint.benchmark import DEFAULT_VARIANT
from itemlint.config.answering import AnsweringModel, VariantsConfig
from itemlint.item import Item, letter
from itemlint.tasks.answering.orders import Order
from itemlint.tasks.ingest.extraction import extract_answer
from itemlint.tasks.llm.request import Request

PURPOSE = "answering"

Task = Literal["one", "several", "open"]

_LETTER_TOKENS, _TEXT_TOKENS, _REASONING_TOKENS = 256, 1024, 2048

_ANSWER_CUE = re.compile(r"(?:^|(?<=[.!] ))[\s*_#]*(?:final )?answer[*_]*\s*:[*_]*", re.IGNORECASE | re.MULTILINE)
_LETTERS = re.compile(r"[\s*(]*[A-Z](?:(?:[\s,;&()]|and)*[A-Z])+[\s*).]*")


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
        *before, stated = _ANSWER_CUE.split(reply.rpartition("</think>")[2])
        if self.task == "open":
            unfinished = (chain_of_thought and not before) or "<think>" in stated
            return None if unfinished else stated.strip().removeprefix("**").removesuffix("**") or None
        places = self._several(stated.strip().partition("\n")[0]) if self.task == "several" else []
        if (
            not places
            and (place := extract_answer(reply, [self.item.choices[at] for at in self.order])) is not None
        ):
            places = [place]
        return ",".join(map(letter, sorted({self.order[place] for place in places}))) or None

    def _several(self, line: str) -> list[int]:
        places = [ord(name) - ord("A") for name in re.findall("[A-Z]", line)] if _LETTERS.fullmatch(line) else []
        return places if all(place < len(self.order) for place in places) else []

    def _text(self) -> str:
        lines = (
            self.template.choice.format(letter=letter(place), text=self.item.choices[at].strip())
            for place, at in enumerate(self.order)
        )
        parts = {"{question}": self.item.full_question, "{choices}": "\n".join(lines)}
        text = self.template.text if self.order else re.sub(r"\s*\{choices\}", "", self.template.text).strip()
        # One pass, so that braces in the item or the template are left as they are.
        return re.sub(r"\{question\}|\{choices\}", lambda slot: parts[slot[0]], text)


def templates(config: VariantsConfig) -> list[Template]:
    """The default one first."""
    built_in = _prompts()["templates"]
    chosen = [Template(name, **built_in[name]) for name in dict.fromkeys([DEFAULT_VARIANT, *config.prompts])]
    return chosen + [Template(name, text, chosen[0].choice) for name, text in config.templates.items()]


@cache
def _prompts() -> Any:
    return yaml.safe_load((files("itemlint.configs") / "prompts" / "answering.yaml").read_text("utf-8"))
