"""A quick look around each seed, which spares the alignment the places that share just a phrase with an item."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from itemlint.tasks.corpus.needles import Needle
from itemlint.tasks.corpus.skeleton import Ints

# On English prose against 12,646 items, these let 45 of 4,000 places a megabyte through.
_WINDOW = 128
_BITS = 12
_SLOTS = 1 << _BITS
_SHARE = 0.5  # of the 4-grams of the least that counts as a copy
_ENOUGH = 28  # a window holds only a part of a long item
_BATCH = 1024


class Screen:
    """Holds each needle's 4-grams as a row of bits, and counts those that a window of the corpus has."""

    def __init__(self, needles: Sequence[Needle]) -> None:
        rows = np.zeros((len(needles), _SLOTS // 8), np.uint8)
        for first in range(0, len(needles), _BATCH):
            texts = [b"\0".join([needle.stem, *needle.choices]) for needle in needles[first : first + _BATCH]]
            owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))
            present = np.zeros((len(texts), _SLOTS), bool)
            present[owners, _slots(_fours(b"".join(texts) + bytes(3)))] = True
            rows[first : first + _BATCH] = np.packbits(present, axis=1, bitorder="little")
        self._rows = rows.ravel()
        least = np.array([_least_grams(needle) for needle in needles])
        by_chance = _WINDOW * np.bitwise_count(rows).sum(axis=1) / _SLOTS
        self._needed = np.minimum(_SHARE * least, _ENOUGH) + np.minimum(by_chance, _ENOUGH / 2)

    def passes(self, skeleton: bytes, numbers: Ints, places: Ints) -> NDArray[np.bool_]:
        fours = _fours(bytes(_WINDOW // 2) + skeleton + bytes(_WINDOW))
        windows = as_strided(fours, (len(skeleton) + 1, _WINDOW), (1, 1), writeable=False)
        passed = np.zeros(len(numbers), bool)
        for first in range(0, len(numbers), _BATCH):
            batch = slice(first, first + _BATCH)
            slots = _slots(windows[places[batch]])
            octets = self._rows.take(numbers[batch, None] * (_SLOTS // 8) + (slots >> 3))
            met = octets >> (slots.astype(np.uint8) & 7) & 1
            needed = self._needed[numbers[batch]]
            # Text that repeats one word of an item meets many 4-grams, but few different ones.
            likely = np.flatnonzero(met.sum(axis=1, dtype=np.uint8) >= needed)
            ordered = np.sort(slots[likely] * met[likely], axis=1)
            passed[first + likely] = np.count_nonzero(np.diff(ordered), axis=1) >= needed[likely]
        return passed


def _least_grams(needle: Needle) -> int:
    pieces = [needle.stem] if needle.stands_alone else [needle.stem, *needle.choices]
    return len({piece[at : at + 4] for piece in pieces for at in range(min(len(piece) - 3, _WINDOW // 2))})


def _fours(text: bytes) -> NDArray[np.uint32]:
    return np.ndarray(len(text) - 3, "<u4", text, strides=(1,))


def _slots(fours: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return fours * np.uint32(0x9E3779B1) >> np.uint32(32 - _BITS)
