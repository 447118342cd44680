"""The calls that write a rewrite, and the one that names an item's level."""

from dataclasses import replace
from functools import partial
from typing import Any

from itemlint.config.models import ModelConfig
from itemlint.hashing import digest
from itemlint.item import Item
from itemlint.tasks.checks.prompts import as_data, field, lettered, object_schema, position, prompt
from itemlint.tasks.checks.writing.ordering import ordered_options
from itemlint.tasks.checks.writing.wording import Wording
from itemlint.tasks.llm.request import Request
from itemlint.tasks.llm.secrets import whole_characters
from itemlint.tasks.repair.cases import Case, Order
from itemlint.tasks.text.meta_options import meta_kind

LEVELS = ("remember", "understand", "apply", "analyze", "evaluate", "create")

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_ITEM = object_schema(question=_TEXT, choices=_TEXTS, answer=_TEXT)
_ROOM_TO_GROW = 800  # tokens, on top of one for every two characters of the item


def shown(item: Item) -> dict[str, object]:
    return {"question": item.question, "choices": lettered(item, range(len(item.choices))), "answer": item.answer}


def rewrite_request(writer: ModelConfig, order: Order, case: Case, findings: list[dict[str, str]]) -> Request[Item]:
    item = case.item
    task: dict[str, dict[str, object]] = {
        "fix": {"findings": findings},
        "distractors": {"add": order.add},
        "bloom": {"level": case.level},
    }
    given = {"passage": item.passage, **shown(item), **task[order.mode], "rejected": case.rejected}
    adds = order.mode == "distractors"
    return Request(
        writer,
        "repair",
        item.item_id,
        prompt(f"repair_{order.mode}"),
        as_data(**{name: value for name, value in given.items() if value}),
        partial(_with_distractors, item, order.add) if adds else partial(_rewritten, item),
        _ROOM_TO_GROW + len(item.question + "".join(item.choices)) // 2,
        object_schema(distractors=_TEXTS) if adds else _ITEM,
    )


def level_request(judge: ModelConfig, item: Item) -> Request[str]:
    schema = object_schema(reason=_TEXT, level=_TEXT | {"enum": list(LEVELS)})
    user = as_data(question=item.full_question, choices=item.choices)
    return Request(judge, "repair_level", item.item_id, prompt("repair_level"), user, _level, 200, schema)


def _level(reply: Any) -> str:
    if (level := field(reply, "level", str)) not in LEVELS:
        raise ValueError(f"expected one of {', '.join(LEVELS)}")
    return level


def _texts(values: list[Any]) -> list[str]:
    if not all(isinstance(value, str) and value.strip() for value in values):
        raise ValueError("expected text in the question and in every choice")
    return [whole_characters(value.strip()) for value in values]


def _rewritten(item: Item, reply: Any) -> Item:
    question, *choices = _texts([field(reply, "question", str), *field(reply, "choices", list)])
    if len(choices) < 2:
        raise ValueError("expected two or more choices")
    key = position(field(reply, "answer", str), range(len(choices)))
    return replace(item, question=question, choices=tuple(choices), keys=(key,), key_conflict=None)


def _with_distractors(item: Item, count: int, reply: Any) -> Item:
    distractors = _texts(field(reply, "distractors", list))
    if len(distractors) < count:
        raise ValueError(f"expected {count} distractors")
    for distractor in distractors[:count]:
        item = _insert(item, distractor)
    return item


def _insert(item: Item, distractor: str) -> Item:
    """At a seeded place, or the key would always come early. Numbers stay in order, "none of these" last."""
    last = next((at for at, choice in enumerate(item.choices) if meta_kind(choice)), len(item.choices))
    options = [
        replace(
            item,
            choices=(*item.choices[:at], distractor, *item.choices[at:]),
            keys=tuple(key + (key >= at) for key in item.keys),
        )
        for at in sorted(range(last + 1), key=lambda at: digest(item.content_hash, distractor, at))
    ]
    return next((option for option in options if not ordered_options(Wording(option))), options[0])
