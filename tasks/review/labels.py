"""Imported reviews as labels."""

from collections import defaultdict
from collections.abc import Sequence

from itemlint.benchmark import Benchmark
from itemlint.finding import Label
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.warehouse.readback import Query, audited, published, stored_items
from itemlint.tasks.warehouse.store import Store

_REVIEWS = """
select item_id, content_hash, family, check_id, flagged, note, corrected_answer
from reviews join runs using (run_id)
where benchmark = ? order by run_number, line
"""


def stored_labels(store: Store, benchmark: Benchmark) -> list[Label]:
    return standing_labels(store.query, benchmark.name, benchmark.items)


def reviewed_items(home: Home) -> list[tuple[str, Item, Label]]:
    """Benchmark, item and label of every review that stands in the published file, for calibration."""
    reviewed = []
    with published(home) as query:
        for name in audited(query):
            items = {item.item_id: item for item in stored_items(query, name)}
            labels = standing_labels(query, name, list(items.values()))
            reviewed += [(name, items[label.item_id], label) for label in labels]
    return reviewed


def standing_labels(query: Query, benchmark: str, items: Sequence[Item]) -> list[Label]:
    """The latest review of each item and check. It lapses when the item is edited, and follows it to a new id."""
    reviews = query(_REVIEWS, benchmark)
    if reviews.is_empty():
        return []
    holders = defaultdict(list)
    for item in items:
        holders[item.content_hash].append(item.item_id)
    latest: dict[tuple[str, str], Label | None] = {}
    for item_id, content_hash, family, check_id, flagged, note, corrected in reviews.iter_rows():
        if item_id not in holders[content_hash]:
            # "This is a duplicate" must not pass to the twin that was kept.
            if len(holders[content_hash]) != 1 or family == "duplicate":
                continue
            item_id = holders[content_hash][0]
        label = None if flagged is None else Label(item_id, family, check_id, flagged, note, corrected)
        latest[item_id, check_id] = label
    return [label for label in latest.values() if label]
