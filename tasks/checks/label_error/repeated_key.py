"""Items in which a distractor has the key's text, so that a right answer can be marked wrong."""

import re

from itemlint.finding import Finding
from itemlint.item import Item, letter
from itemlint.tasks.checks.base import Check, Context, Outcome

CHECK_ID = "repeated_key"

_PLAIN_START = re.compile(r"[A-Z](?:[a-z]{2,}\b|[a-z]? [a-z]{3})")


def run(context: Context) -> Outcome:
    return Outcome([_finding(item) for item in context.benchmark.items if item.keys])


def _finding(item: Item) -> Finding:
    texts = [_comparable(choice) for choice in item.choices]
    for key in item.keys:
        if texts.count(texts[key]) > 1:
            twins = [letter(at) for at, text in enumerate(texts) if text == texts[key] and at not in item.keys]
            if twins:
                evidence = f"The key, {letter(key)}, is repeated as {' and '.join(twins)}."
                return Finding(item.item_id, CHECK_ID, "flagged", evidence, details={"choices": twins})
    return Finding(item.item_id, CHECK_ID, "clear")


def _comparable(choice: str) -> str:
    """Far stricter than `normalize`: choices are meant to differ in little, as Aa and aa or 10² and 102 do."""
    text = choice.strip()
    if _PLAIN_START.match(text):
        text = text[0].lower() + text[1:]
    return text.removesuffix(".")


CHECK = Check(CHECK_ID, "label_error", run)
