"""Twins with different keys: whatever a model answers, it is marked wrong on one of them."""

from collections import defaultdict

from itemlint.finding import Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.duplicate.search import twins_within

CHECK_ID = "twin_keys"


def run(context: Context) -> Outcome:
    items = context.benchmark.items
    twins = twins_within(items, context.config.duplicate.near)
    rivals: defaultdict[str, list[Item]] = defaultdict(list)
    for item in items:
        if (twin := twins.get(item.item_id)) and twin.same_key is False:
            rivals[item.item_id].append(twin.item)
            rivals[twin.item.item_id].append(item)
    # Nothing says which key is right, so a copy of a disputed item is disputed too.
    for item in items:
        if (twin := twins.get(item.item_id)) and twin.same_key and twin.kind != "other_distractors":
            rivals[item.item_id] += rivals[twin.item.item_id][:1]
    return Outcome([_finding(item, rivals[item.item_id]) for item in items if item.answer is not None])


def _finding(item: Item, rivals: list[Item]) -> Finding:
    if not rivals:
        return Finding(item.item_id, CHECK_ID, "clear")
    rival = rivals[0]
    evidence = f'The key is "{item.answer_text}" here and "{rival.answer_text}" in its twin, item {rival.item_id}.'
    return Finding(item.item_id, CHECK_ID, "flagged", evidence, details={"twin": rival.item_id})


CHECK = Check(CHECK_ID, "label_error", run)
