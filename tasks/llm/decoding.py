"""Finds the JSON in a model's reply, and forgives what does not change its meaning."""

import json
import re
from collections.abc import Mapping
from typing import Any

from itemlint.tasks.llm.secrets import whole_characters

_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(r"[{\[]")


def without_reasoning(text: str) -> str:
    """Some servers leave a model's thoughts in the reply, drafts of the answer among them."""
    return text.partition("</think>")[2] if "</think>" in text and not text.startswith("{") else text


def decode(text: str, schema: Mapping[str, Any]) -> Any:
    """The reply's JSON, fenced or amid prose, with keys and enum values spelled as in the schema."""
    try:
        return _conform(_DECODER.decode(text), schema)
    except json.JSONDecodeError:
        wanted = list if schema.get("type") == "array" else dict
        found = [_conform(value, schema) for value in _embedded(text) if isinstance(value, wanted)]
    found = [value for value in found if all(key in value for key in schema.get("required", ()))] or found[:1]
    if not found:
        raise ValueError("it holds no JSON")
    # One of them may be quoted from the item, and nothing says which.
    if any(value != found[0] for value in found):
        raise ValueError("it holds several different answers")
    return found[0]


def _embedded(text: str) -> list[Any]:
    values, position = [], 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
            values.append(value)
        except json.JSONDecodeError as error:
            position = max(error.pos, opening.end())
    return values


def _conform(value: Any, schema: Mapping[str, Any], root: Mapping[str, Any] | None = None) -> Any:
    root = root or schema
    if "$ref" in schema:
        schema = root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {})
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        named = {_spelled_as(key, properties): member for key, member in value.items()}
        return {key: _conform(member, properties.get(key, {}), root) for key, member in named.items()}
    if isinstance(value, list):
        return [_conform(member, schema.get("items", {}), root) for member in value]
    if not isinstance(value, str):
        return value
    if schema.get("type") == "boolean":
        return {"true": True, "false": False}.get(value.strip().lower(), value)
    return _spelled_as(value, schema.get("enum", ()))


def _spelled_as(word: str, known: Any) -> str:
    if word in known:
        return word
    folded = word.strip().casefold()
    return next(
        (name for name in known if isinstance(name, str) and name.casefold() == folded), whole_characters(word)
    )
