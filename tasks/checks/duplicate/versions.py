"""Which item of a benchmark's new version is which of the old."""

from collections.abc import Sequence

from itemlint.item import Item
from itemlint.tasks.text.normalize import normalize


def pair_versions(old: Sequence[Item], new: Sequence[Item]) -> list[tuple[Item, Item]]:
    """(old, new) pairs with the same or nearly the same stem, in `new`'s order. No item is in two pairs."""
    waiting: dict[str, list[Item]] = {}
    for item in old:
        waiting.setdefault(normalize(item.full_question), []).append(item)
    return [(twins.pop(0), item) for item in new if (twins := waiting.get(normalize(item.full_question)))]
