"""What is looked for: the skeletons of an item's stem and choices, weighted by how much they say about the item.

Weights come from the item's own benchmark alone, so that its findings do not depend on what else is audited.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemlint.item import Item
from itemlint.tasks.corpus.skeleton import skeletons

Weights = NDArray[np.float32]

# Lengths are in skeleton bytes; an English word has four or five.
LONGEST_STEM = 600  # of a longer one the end is kept, where the question is
LONGEST_CHOICE = 600
SHORTEST_ITEM = 16  # anything shorter turns up by chance
DISTINCTIVE = 40  # the weight from which a stem counts without its choices
_TEMPLATE = 16  # a run of this length that other stems have too is boilerplate
_STOCK_WEIGHT = 0.02

_STOCK = re.compile(
    rb"(?:which|what)(?:one)?ofthe(?:following|se)|accordingtothe(?:passage|text)|allofthefollowing|basedonthe"
    rb"|(?:choose|select)the(?:correct|best)|(?:all|none)ofthe(?:above|se)|statements?|(?:is|are)(?:not)?true"
    rb"|(?:in)?correct|bestdescribes|mostlikely|mostaccurate|trueorfalse|fillintheblanks?|isanexampleof|answer"
)
_TYPESETTING = re.compile(r"\\[a-zA-Z]+|\[(?:header|title|step|substeps)\]")


@dataclass(frozen=True, slots=True)
class Needle:
    item_id: str
    stem: bytes
    stem_weights: Weights
    """One for each byte: 1 where no other item has that wording, and near 0 in boilerplate."""
    choices: tuple[bytes, ...]
    """An open-ended item's reference answer stands in for them."""
    choice_weights: tuple[float, ...]
    stands_alone: bool
    """Whether finding the stem is enough."""

    @property
    def length(self) -> int:
        return len(self.stem) + sum(map(len, self.choices))

    @property
    def extent(self) -> int:
        """The most room that a copy takes, with labels and added words."""
        return self.length * 3 // 2 + 32


def make_needles(items: Sequence[Item]) -> list[Needle]:
    """One for each form in which an item may be met: as written, with LaTeX rendered, without its passage."""
    stems = [item.full_question for item in items]
    choices = [item.choices or ((item.reference,) if item.reference else ()) for item in items]
    needles = _form(items, stems, choices)
    rendered = [[_TYPESETTING.sub(" ", choice) for choice in own] for own in choices]
    plain_stems = [_TYPESETTING.sub(" ", stem) for stem in stems]
    if plain_stems != stems:
        pairs = zip(needles, _form(items, plain_stems, rendered), strict=True)
        needles += [plain for written, plain in pairs if len(plain.stem) < 0.9 * len(written.stem)]
    if any(item.passage for item in items):
        questions = [item.question for item in items]
        uses = Counter(questions)
        bare = zip(items, _form(items, questions, choices), strict=True)
        needles += [needle for item, needle in bare if item.passage and uses[item.question] == 1]
    return [n for n in needles if n.stem and n.length >= SHORTEST_ITEM and (n.choices or n.stands_alone)]


def _form(items: Sequence[Item], stem_texts: Sequence[str], choice_texts: Sequence[Sequence[str]]) -> list[Needle]:
    stems = [stem[-LONGEST_STEM:] for stem in skeletons(stem_texts)]
    flat = iter(skeletons([choice for own in choice_texts for choice in own]))
    choices = [tuple(sorted({next(flat)[:LONGEST_CHOICE] for _ in own} - {b""})) for own in choice_texts]
    choice_sets: defaultdict[bytes, set[tuple[bytes, ...]]] = defaultdict(set)
    for stem, own in zip(stems, choices, strict=True):
        choice_sets[stem].add(own)
    uses = Counter(choice for _, own in set(zip(stems, choices, strict=True)) for choice in own)
    weights = _stem_weights(list(choice_sets))
    return [
        Needle(
            item.item_id,
            stem,
            weights[stem],
            own,
            tuple(len(choice) * _weight(uses[choice]) for choice in own),
            stands_alone=weights[stem].sum() >= DISTINCTIVE and len(choice_sets[stem]) <= 2,
        )
        for item, stem, own in zip(items, stems, choices, strict=True)
    ]


def _weight(uses: Any) -> Any:
    """Steep, so that the one line that tells two items apart outweighs the passage that they share."""
    return 1 / uses**3


def _stem_weights(stems: Sequence[bytes]) -> dict[bytes, Weights]:
    text = b"\0".join(stems) + bytes(_TEMPLATE)
    lengths = np.array([len(stem) + 1 for stem in stems], np.intp)
    ends = np.cumsum(lengths)
    owners = np.repeat(np.arange(len(stems), dtype=np.int32), lengths)
    starts = np.flatnonzero(np.arange(len(owners)) + _TEMPLATE < ends[owners])
    eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    grams = pl.DataFrame(
        {"gram": eights[starts] * np.uint64(0x9E3779B97F4A7C15) + eights[starts + 8], "owner": owners[starts]}
    )
    shared = grams.with_columns(start=starts).filter(pl.col("gram").is_duplicated())
    places, counts = shared.select("start", pl.col("owner").n_unique().over("gram")).to_numpy().astype(np.intp).T
    uses = np.ones(len(text), np.float32)
    for offset in range(_TEMPLATE):
        uses[places + offset] = np.maximum(uses[places + offset], counts)
    weights = _weight(uses)
    for stock in _STOCK.finditer(text):
        weights[stock.start() : stock.end()] *= _STOCK_WEIGHT
    return {stem: weights[end - 1 - len(stem) : end - 1] for stem, end in zip(stems, ends.tolist(), strict=True)}
