"""Which item of a benchmark's new version is which of the old."""

from collections.abc import Callable, Hashable, Iterator, Sequence

import polars as pl
from rapidfuzz.distance import Indel

from itemlint.item import Item
from itemlint.tasks.checks.duplicate import wording
from itemlint.tasks.checks.duplicate.candidates import candidate_pairs, sketch
from itemlint.tasks.checks.duplicate.compare import MIN_SHARED_CHOICES, Form, shared_choices
from itemlint.tasks.checks.duplicate.wording import Change

# An item that kept its id may have had a number or a negation mended, if this much of its stem stayed.
MIN_SIMILARITY_WITH_SAME_ID = 0.8

# From the surest way of knowing an item again to the least sure. Copies pair up by id first, then in order.
_IDENTITIES: tuple[Callable[[Form], Hashable], ...] = (
    lambda form: (form.stem, form.choices, form.item.item_id),
    lambda form: form.item.content_hash,
    lambda form: (form.stem, form.choices),
)


def pair_versions(old: Sequence[Item], new: Sequence[Item]) -> list[tuple[Item, Item]]:
    """(old, new) pairs with the same or nearly the same stem, in `new`'s order. No item is in two pairs.

    Choices and keys may differ, as they do after a repair. A stem like "Which is true?" needs shared choices.
    """
    olds, news = dict(enumerate(map(Form.of, old))), dict(enumerate(map(Form.of, new)))
    pairs = {}
    for identity in _IDENTITIES:
        waiting: dict[Hashable, list[int]] = {}
        for row in reversed(olds):
            waiting.setdefault(identity(olds[row]), []).append(row)
        for row, form in list(news.items()):
            if rows := waiting.get(identity(form)):
                pairs[row] = olds.pop(rows.pop()).item, news.pop(row).item

    rated = [
        (_distance(olds[before], news[after]), before, after) for before, after in set(_candidates(olds, news))
    ]
    for _, before, after in sorted(entry for entry in rated if entry[0] is not None):
        if before in olds and after in news:
            pairs[after] = olds.pop(before).item, news.pop(after).item
    return [pairs[row] for row in sorted(pairs)]


def _candidates(olds: dict[int, Form], news: dict[int, Form]) -> Iterator[tuple[int, int]]:
    rows, forms = [*olds, *news], [*olds.values(), *news.values()]
    by_id = {form.item.item_id: row for row, form in olds.items()}
    yield from ((by_id[form.item.item_id], row) for row, form in news.items() if form.item.item_id in by_id)
    stems = [form.stem for form in forms]
    columns = {"stem": stems, "key": [form.key for form in forms], "first": [min(f.choices or [""]) for f in forms]}
    texts = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    yield from ((rows[before], rows[after]) for before, after in candidate_pairs(texts, sketch(stems), len(olds)))


def _distance(old: Form, new: Form) -> tuple[float, ...] | None:
    """Smaller for a surer pair, and None for no pair."""
    change = Change.FILLER if old.stem == new.stem else wording.change(old.tokens, new.tokens)
    shared, same_id = shared_choices(old, new), old.item.item_id == new.item.item_id
    same_key = old.key is not None and old.key == new.key
    if change <= Change.TYPOS:
        paired = old.is_specific or not old.choices or same_key or shared >= MIN_SHARED_CHOICES
    elif same_id and Indel.normalized_similarity(old.stem, new.stem) >= MIN_SIMILARITY_WITH_SAME_ID:
        paired = same_key or shared >= MIN_SHARED_CHOICES
    else:
        paired = (
            change < Change.MEANING and same_key and (shared >= MIN_SHARED_CHOICES or change == Change.WORDS_ADDED)
        )
    return (change, -shared, not same_key, not same_id) if paired else None
