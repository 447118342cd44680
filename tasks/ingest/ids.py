"""Item ids that survive an insert or a move."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from itemlint.item import Item


def with_ids(items: Sequence[Item]) -> tuple[list[Item], list[str]]:
    """The items, each with its own id where that is unique and else its content's hash; and any warning."""
    uses = Counter(item.item_id for item in items)
    repeated = [item_id for item_id, count in uses.items() if item_id and count > 1]
    taken = {item_id for item_id, count in uses.items() if count == 1}
    named = list(items)
    unnamed = [n for n, item in enumerate(items) if not item.item_id or uses[item.item_id] > 1]
    repeats: Counter[str] = Counter()
    # Exact repeats are numbered by what else tells them apart, so that their order in the file does not matter.
    for n in sorted(unnamed, key=lambda n: (items[n].category or "", items[n].item_id)):
        base = item_id = items[n].content_hash
        while item_id in taken:
            repeats[base] += 1
            item_id = f"{base}-{repeats[base] + 1}"
        taken.add(item_id)
        named[n] = replace(items[n], item_id=item_id)
    if not repeated:
        return named, []
    return named, [
        f"{sum(uses[item_id] for item_id in repeated):,} items share their id with another, such as "
        f"{repeated[0]!r}, and were given ids from their content. Predictions and labels cannot reach them by id."
    ]
