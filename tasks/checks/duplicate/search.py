"""Finds each item's twin: among the earlier items of its own list, or in another list."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from itemlint.item import Item
from itemlint.tasks.checks.duplicate.candidates import Sketches, candidate_pairs, sketch
from itemlint.tasks.checks.duplicate.compare import Form, Twin, near_form, same_form

# Several checks, and every other benchmark of the run, ask about the same items.
REMEMBERED_LISTS = 32


class Pool(NamedTuple):
    """Items with those of the same form put together, so that only one of each is searched for."""

    sets: list[list[Form]]
    texts: pl.DataFrame
    sketches: Sketches


def twins_within(items: Sequence[Item], near: bool) -> dict[str, Twin]:
    """By item_id, an earlier twin of each item that has one. A word-for-word twin is preferred."""
    return _twins_within(tuple(items), near)


def groups(items: Sequence[Item], near: bool) -> dict[str, str]:
    """For each item that has a twin, the item_id of its group's first item."""
    twins = twins_within(items, near)
    firsts: dict[str, str] = {}
    for item in items:
        if twin := twins.get(item.item_id):
            firsts[item.item_id] = firsts.setdefault(twin.item.item_id, twin.item.item_id)
    return firsts


def twins_in(items: Sequence[Item], others: Sequence[Item], near: bool) -> dict[str, Twin]:
    """By item_id, a twin among `others` of each item that has one."""
    own, other = pool(tuple(items)), pool(tuple(others))
    sets, split = other.sets + own.sets, len(other.sets)
    same = {(forms[0].stem, forms[0].choices): forms for forms in other.sets}
    twins = {}
    for forms in own.sets:
        if known := same.get((forms[0].stem, forms[0].choices)):
            verbatim = {_verbatim(form): form for form in reversed(known)}
            for form in forms:
                if twin := same_form(verbatim.get(_verbatim(form), known[0]), form):
                    twins[form.item.item_id] = twin
    if not near:
        return twins
    texts, sketches = pl.concat([other.texts, own.texts]), np.concatenate([other.sketches, own.sketches])
    uses = _uses(other) | _uses(own)
    for first, later in candidate_pairs(texts, sketches, split):
        for form in sets[later]:
            if form.item.item_id not in twins and (twin := _near(sets[first][0], form, uses)):
                twins[form.item.item_id] = twin
    return twins


@lru_cache(REMEMBERED_LISTS)
def pool(items: tuple[Item, ...]) -> Pool:
    by_form: dict[object, list[Form]] = {}
    for form in map(Form.of, items):
        by_form.setdefault((form.stem, form.choices), []).append(form)
    firsts = [forms[0] for forms in by_form.values()]
    stems = [form.stem for form in firsts]
    columns = {"stem": stems, "choices": ["\n".join(f.choices) for f in firsts], "key": [f.key for f in firsts]}
    return Pool(list(by_form.values()), pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), sketch(stems))


@lru_cache(REMEMBERED_LISTS)
def _twins_within(items: tuple[Item, ...], near: bool) -> dict[str, Twin]:
    found = pool(items)
    twins = {}
    for first, *repeats in found.sets:
        verbatim = {_verbatim(first): first}
        for form in repeats:
            earlier = verbatim.setdefault(_verbatim(form), form)
            if twin := same_form(first if earlier is form else earlier, form):
                twins[form.item.item_id] = twin
    if near:
        uses = _uses(found)
        for earlier_row, row in candidate_pairs(found.texts, found.sketches):
            form = found.sets[row][0]
            if form.item.item_id not in twins and (twin := _near(found.sets[earlier_row][0], form, uses)):
                twins[form.item.item_id] = twin
    return twins


def _near(first: Form, later: Form, uses: Counter[tuple[str, ...]]) -> Twin | None:
    already_compared = (first.stem, first.choices) == (later.stem, later.choices)
    return None if already_compared else near_form(first, later, uses[later.choices])


def _uses(found: Pool) -> Counter[tuple[str, ...]]:
    return Counter(forms[0].choices for forms in found.sets)


def _verbatim(form: Form) -> object:
    return form.item.full_question, form.item.choices
