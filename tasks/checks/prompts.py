"""Reading a prompt, showing an item's choices to a model, and reading its reply."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from itemlint.hashing import digest
from itemlint.item import Item, letter
from itemlint.tasks.text.meta_options import meta_kind

T = TypeVar("T")


@cache
def prompt(name: str) -> str:
    return (files("itemlint.configs") / "prompts" / f"{name}.txt").read_text("utf-8").strip()


def as_data(**fields: object) -> str:
    """JSON, so that no benchmark text can pass for the end of its field."""
    return json.dumps(fields, ensure_ascii=False)


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def shuffled(item: Item) -> list[int]:
    """The choices' positions in an order that depends on their text alone, so that storage order tells nothing.

    "All of the above" stays last, and choices that name others by letter keep the whole item in order.
    """
    kinds = [meta_kind(choice) for choice in item.choices]
    positions = list(range(len(kinds)))
    if "combination" in kinds:
        return positions
    seed = digest(sorted(item.choices))
    return sorted(positions, key=lambda at: (kinds[at] or "", digest(seed, item.choices[at])))


def lettered(item: Item, order: Sequence[int]) -> dict[str, str]:
    return {letter(shown): item.choices[at] for shown, at in enumerate(order)}


def field(reply: Any, name: str, kind: type[T]) -> T:
    value = reply.get(name) if isinstance(reply, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f"expected a JSON object whose '{name}' is a {kind.__name__}")
    return value


def position(said: object, order: Sequence[int]) -> int:
    """The place in the item of the choice that was shown under the letter `said`."""
    letters = [letter(shown) for shown in range(len(order))]
    name = str(said).strip(" ().").upper()
    if name not in letters:
        raise ValueError(f"expected a letter from A to {letters[-1]}")
    return order[letters.index(name)]
