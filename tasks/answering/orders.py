"""Orders in which to show an item's choices, such that every choice keeps its meaning.

An order lists, for each place shown, the position of its choice in the item.
"""

import re
from collections.abc import Sequence

from itemlint.hashing import digest
from itemlint.item import Item, letter
from itemlint.tasks.checks.prompts import shuffled
from itemlint.tasks.text.meta_options import meta_kind

Order = tuple[int, ...]

# A file gives its keys away by position where this share of them is first, or last. Fewer keys may be chance.
FIXED_KEY_SHARE = 0.9
MIN_KEYS = 5

# Wider than `meta_kind`: holding a choice without need costs little, and losing its meaning costs an item.
_LABEL = r"(?:\([A-Za-z]\)|(?<![\w'’-])[A-Z](?![\w'’-]))"
_NAMED = re.compile(rf"\b(?i:answers?|options?|choices?) {_LABEL}(?:,? (?:and |or )?{_LABEL})*")
_REFERS = re.compile(
    rf"{_NAMED.pattern}|{_LABEL}(?: ?(?:,? (?:and|or|nor|but not)|[,&]) ?{_LABEL})+"
    rf"|^(?i:only |same as |not )?{_LABEL}(?i: only)?\.?$"
    r"|^(?i:both |neither |either )?[a-j](?:[.)]?(?:,? (?:and|or|nor|&)|,) [a-j]\b)+"
)
_POINTS = re.compile(
    r"\b(?:(?:the|of|all|listed|mentioned|given|stated) (?:above|foregoing)|^(?:all|none) of these"
    r"|(?:preceding|previous|above) (?:answers?|options?|choices?))\b",
    re.IGNORECASE,
)


def stores_key_in_one_place(items: Sequence[Item]) -> bool:
    keyed = [item for item in items if item.key is not None]
    first = sum(item.key == 0 for item in keyed)
    last = sum(item.key == len(item.choices) - 1 for item in keyed)
    return len(keyed) >= MIN_KEYS and max(first, last) >= FIXED_KEY_SHARE * len(keyed)


def default_order(item: Item, hide_storage: bool) -> Order:
    stored = range(len(item.choices))
    if not hide_storage:
        return tuple(stored)
    held = _tied_to_letters(item)
    free = iter(sorted((at for at in shuffled(item) if at not in held), key=lambda at: _sums_up(item.choices[at])))
    return tuple(at if at in held else next(free) for at in stored)


def other_orders(item: Item, default: Order, count: int, seed: int) -> list[Order]:
    """Turns of a random cycle, so that each free choice visits every free place. Empty if nothing can move."""
    cycles = [
        sorted(places, key=lambda place: digest(seed, item.question, item.choices, place))
        for places in _free_places(item, default)
        if len(places) > 1
    ]
    orders = []
    for turn in range(1, count + 1 if cycles else 0):
        source = {place: cycle[(n + turn) % len(cycle)] for cycle in cycles for n, place in enumerate(cycle)}
        orders.append(tuple(default[source.get(place, place)] for place in range(len(default))))
    return orders


def _free_places(item: Item, order: Order) -> list[list[int]]:
    """The stretches within which choices may move. None passes "all of the above": that would change its sense."""
    held = _tied_to_letters(item)
    stretches: list[list[int]] = [[]]
    for place, position in enumerate(order):
        if _sums_up(item.choices[position]):
            stretches.append([])
        elif position not in held:
            stretches[-1].append(place)
    return stretches


def _sums_up(choice: str) -> bool:
    return meta_kind(choice) in ("all", "none") or bool(_POINTS.search(choice.strip()))


def _tied_to_letters(item: Item) -> set[int]:
    """The choices that the stem or another choice names by letter, and the choices that do the naming."""
    positions = {letter(position): position for position in range(len(item.choices))}

    def named(mentions: Sequence[str]) -> set[int]:
        names = re.findall(r"\b[A-Z]\b", " ".join(mentions).upper())
        return {positions[name] for name in names if name in positions}

    held = named(_NAMED.findall(item.question))
    for position, choice in enumerate(item.choices):
        if others := named([choice] if meta_kind(choice) == "combination" else _REFERS.findall(choice.strip())):
            held |= others | {position}
    return held
