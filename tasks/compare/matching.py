"""Which item of a new version is which of the old: by content, by id where ids can be trusted, then by wording."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from itemlint.item import Item
from itemlint.tasks.checks.duplicate.versions import pair_versions

Pair = tuple[Item, Item]

# Ids that are row numbers agree by accident, so they count only where the pairs found without them bear them out.
STABLE_ID_SHARE = 0.9


@dataclass
class Matching:
    pairs: list[Pair]
    removed: list[Item]
    added: list[Item]

    def take(self, pairs: Sequence[Pair]) -> None:
        old_ids, new_ids = {old.item_id for old, _ in pairs}, {new.item_id for _, new in pairs}
        self.pairs += pairs
        self.removed = [item for item in self.removed if item.item_id not in old_ids]
        self.added = [item for item in self.added if item.item_id not in new_ids]

    def take_equal(self, key: Callable[[Item], Hashable]) -> None:
        waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
        for item in self.removed:
            waiting[key(item)].append(item)
        self.take([(twins.popleft(), item) for item in self.added if (twins := waiting[key(item)])])

    def take_same_id(self) -> None:
        if sum(old.item_id == new.item_id for old, new in self.pairs) > STABLE_ID_SHARE * len(self.pairs):
            self.take_equal(lambda item: item.item_id)


def match_items(old: Sequence[Item], new: Sequence[Item]) -> Matching:
    matching = Matching([], list(old), list(new))
    matching.take_equal(lambda item: (item.item_id, item.content_hash))
    matching.take_equal(lambda item: item.content_hash)
    matching.take_same_id()
    if matching.removed and matching.added:
        matching.take(pair_versions(matching.removed, matching.added))
        matching.take_same_id()
    return matching


def edited_parts(old: Item, new: Item) -> list[str]:
    """The key counts as edited where another answer is right, and not where the choices only moved."""
    before, after = (sorted(item.choices[key] for key in item.keys) or item.reference for item in (old, new))
    same_key = before == after and (old.choices != new.choices or old.keys == new.keys)
    unchanged = {
        "passage": old.passage == new.passage,
        "stem": old.question == new.question,
        "choices": old.choices == new.choices,
        "key": same_key,
        "category": old.category == new.category,
    }
    return [part for part, same in unchanged.items() if not same]
