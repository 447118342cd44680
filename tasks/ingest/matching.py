"""Which item of the benchmark a row of a log means: by content first, by id second."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from itemlint.item import Item, letter
from itemlint.tasks.ingest.cells import as_flag
from itemlint.tasks.ingest.choices import strip_letters
from itemlint.tasks.ingest.parsing import looks_like_key

SAME_ITEM = 80
"""The similarity, out of 100, from which two stems with the same choices are versions of one item."""

_MAX_LOOK_ALIKES = 50
"""Choices that more items than this share, like yes and no, say nothing about which item is meant."""

_Content = tuple[str, tuple[str, ...]]


class Match(NamedTuple):
    item: Item
    order: tuple[int, ...] = ()
    """For each choice as the model saw it, its position in the benchmark."""
    difference: Literal["question", "choices", "key"] | None = None


def normal(text: str) -> str:
    """Text without the differences that tools make in passing: spacing and Unicode composition."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text)).split())


def _choices(item: Item) -> tuple[str, ...]:
    return _normal_choices(item.choices)


@lru_cache(maxsize=64)  # an item's are asked for several times in a row
def _normal_choices(choices: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(normal, strip_letters(choices)))


def _content(item: Item) -> _Content:
    return normal(item.full_question), tuple(sorted(_choices(item)))


class Matcher:
    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._by_id: dict[str, Item] = {}
        self._unindexed: list[Item] = []
        self._by_content: defaultdict[_Content, list[Item]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[Item]] = defaultdict(list)
        self._by_choices: defaultdict[tuple[str, ...], list[Item]] = defaultdict(list)
        self.add(items)

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            self._by_id.setdefault(item.item_id, item)
            self._unindexed.append(item)

    def _index(self) -> None:
        """Put off until a row has content, since most tables have only ids."""
        for item in self._unindexed:
            stem, choices = content = _content(item)
            self._by_content[content].append(item)
            self._by_choices[choices].append(item)
            for text in {stem, normal(item.question)}:
                self._by_stem[text].append(item)
        self._unindexed.clear()

    def match(self, seen: Item, used: Counter[int], in_prompt: bool = False) -> Match | None:
        """`seen` may lack its id, question, choices or key. With `in_prompt`, its question is inside a template.

        `used` counts the rows that each item has had, by `id()`, so that exact repeats get one each.
        """
        named = self._by_id.get(seen.item_id) if seen.item_id else None
        if not seen.full_question:
            return _compare(seen, named) if named else None
        self._index()
        stem, choices = _content(seen)
        same = self._by_content.get((stem, choices)) or [
            item
            for item in self._by_stem.get(stem, ())
            if not choices or not item.choices or _content(item)[1] == choices
        ]
        if not same and in_prompt:
            same = self._inside(stem, choices)
        if not same:
            return self._other_version(stem, choices, named)
        matches = [_compare(seen, item) for item in same]
        best = min(matches, key=lambda match: _distance(seen, match, named, used))
        used[id(best.item)] += 1
        return best

    def _inside(self, prompt: str, choices: tuple[str, ...]) -> list[Item]:
        """The items with those choices whose text is the longest that the prompt holds."""
        inside = [
            item
            for item in self._by_choices.get(choices, ())
            if normal(item.question) in prompt and normal(item.passage or "") in prompt
        ]
        longest = max((len(item.full_question) for item in inside), default=0)
        return [item for item in inside if len(item.full_question) == longest]

    def _other_version(self, stem: str, choices: tuple[str, ...], named: Item | None) -> Match | None:
        if named:
            own_stem, own_choices = _content(named)
            if fuzz.ratio(stem, own_stem) >= SAME_ITEM or _overlap(choices, own_choices):
                return Match(named, difference="choices" if stem == own_stem else "question")
        for item in self._by_stem.get(stem, ()):
            if _overlap(choices, _choices(item)):
                return Match(item, difference="choices")
        alike = self._by_choices.get(choices, [])
        if 0 < len(alike) <= _MAX_LOOK_ALIKES:
            item = max(alike, key=lambda item: fuzz.ratio(stem, normal(item.full_question)))
            if fuzz.ratio(stem, normal(item.full_question)) >= SAME_ITEM:
                return Match(item, difference="question")
        return None


def _overlap(one: Sequence[str], other: Sequence[str]) -> bool:
    return 2 * len(set(one) & set(other)) > min(len(set(one)), len(set(other)))


def _distance(seen: Item, match: Match, named: Item | None, used: Counter[int]) -> tuple[int, ...]:
    item = match.item
    elsewhere = not (item.category and seen.category and seen.category.endswith(item.category))
    shuffled = list(match.order) != sorted(match.order)
    return item is not named, match.difference is not None, elsewhere, shuffled, used[id(item)]


def _compare(seen: Item, item: Item) -> Match:
    if not seen.choices:
        return Match(item, tuple(range(len(item.choices))), "key" if _other_answer(seen.reference, item) else None)
    if not item.choices:
        return Match(item, difference="key" if _other_offered_answer(seen, item.reference) else None)
    order = order_of(seen, item)
    if order is None:
        return Match(item, difference="choices")
    differs = seen.keys and item.keys and sorted(order[key] for key in seen.keys) != list(item.keys)
    return Match(item, order, "key" if differs else None)


def _other_answer(given: str | None, item: Item) -> bool:
    if given is None or item.answer is None:
        return False
    if item.choices:
        return looks_like_key(given) and re.sub(r"\W", "", given).upper() not in map(letter, item.keys)
    return normal(given) != normal(item.answer)


def _other_offered_answer(seen: Item, reference: str | None) -> bool:
    """Whether an open-ended item's reference is one of the choices that a tool offered, but not its key."""
    if reference is None or not seen.keys:
        return False
    flag = as_flag(reference)
    same = [
        n
        for n, text in enumerate(seen.choices)
        if normal(text) == normal(reference) or (flag is not None and as_flag(text) == flag)
    ]
    return bool(same) and set(same).isdisjoint(seen.keys)


def order_of(seen: Item, item: Item) -> tuple[int, ...] | None:
    """Where each of `seen`'s choices stands in `item`; None if they are not the same choices."""
    theirs, ours = _choices(seen), _choices(item)
    if sorted(theirs) != sorted(ours):
        return None
    if theirs == ours and (not seen.keys or seen.keys == item.keys):
        return tuple(range(len(ours)))
    # Where a text is repeated, the key's copy goes to the key's.
    pairs = zip(_ranked(theirs, seen.keys), _ranked(ours, item.keys), strict=True)
    return tuple(position for _, position in sorted(pairs))


def _ranked(texts: Sequence[str], keys: Sequence[int]) -> list[int]:
    return sorted(range(len(texts)), key=lambda n: (texts[n], n not in keys))
