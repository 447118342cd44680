"""The hot loop: finds the few places in a skeleton where an item may be.

Each needle gives some anchors, short runs of its most telling text. The corpus is hashed only at every `stride`-th
byte, and an anchor is entered once for each offset, so a copy of it is met exactly once wherever it lies.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemlint.item import Item
from itemlint.tasks.corpus.needles import Needle, make_needles
from itemlint.tasks.corpus.screen import Screen
from itemlint.tasks.corpus.skeleton import NEWLINE, Ints, ranges

Hashes = NDArray[np.uint32]
Key = tuple[str, str]
"""A benchmark's name and an item's id."""

_MULTIPLIERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
_MOST_SHARERS = 32  # an anchor that more of a benchmark's items have says nothing, and would multiply the hits
_FEW_ANCHORS = 5  # a needle with fewer coarse anchors gets fine ones


@dataclass(frozen=True)
class Grain:
    gram: int
    stride: int
    stem_anchors: int
    choice_anchors: int
    anchors_per_vote: int
    """A place is a candidate once one in this many of the stem's anchors, or of the choices', is met there."""

    @property
    def anchor(self) -> int:
        return self.gram + self.stride - 1

    def hashes(self, words: Sequence[Hashes]) -> Hashes:
        total: Hashes = words[0] * _MULTIPLIERS[0]
        for word, multiplier in zip(words[1:], _MULTIPLIERS[1:], strict=False):
            total += word * multiplier
        return total


COARSE = Grain(gram=12, stride=4, stem_anchors=24, choice_anchors=12, anchors_per_vote=6)
FINE = Grain(gram=8, stride=2, stem_anchors=16, choice_anchors=12, anchors_per_vote=3)


class Index:
    """The needles of all benchmarks. Its size follows theirs."""

    def __init__(self, benchmarks: Mapping[str, Sequence[Item]]) -> None:
        self.needles: list[Needle] = []
        self.benchmark_of: list[str] = []
        for name, items in benchmarks.items():
            needles = make_needles(items)
            self.needles += needles
            self.benchmark_of += [name] * len(needles)
        self.extents = np.array([needle.extent for needle in self.needles], np.intp)
        self._screen = Screen(self.needles)
        coarse = _Seeds(COARSE, self, range(len(self.needles)))
        fine = _Seeds(FINE, self, np.flatnonzero(coarse.n_anchors < _FEW_ANCHORS).tolist())
        self._seeds = [seeds for seeds in (coarse, fine) if seeds.n_anchors.any()]
        anchored = set(map(self.key, np.flatnonzero(coarse.n_anchors + fine.n_anchors).tolist()))
        self.unsearched = {(name, item.item_id) for name, items in benchmarks.items() for item in items} - anchored
        """The items that cannot be found, because they are too short or too like the rest."""

    def key(self, number: int) -> Key:
        return self.benchmark_of[number], self.needles[number].item_id

    def candidates(self, skeleton: bytes) -> Iterator[tuple[int, int]]:
        """Pairs of a needle's number and a place in the skeleton."""
        line_ends = np.flatnonzero(np.frombuffer(skeleton, np.uint8) == NEWLINE)
        for seeds in self._seeds:
            numbers, places = seeds.candidates(skeleton)
            passed = self._screen.passes(skeleton, numbers, places)
            numbers, places = numbers[passed], places[passed]
            # One place stands for those that follow it closely in the same document.
            documents, stretches = np.searchsorted(line_ends, places), 3 * places // self.extents[numbers]
            _, firsts = np.unique(numbers << 40 | (documents << 20) + stretches, return_index=True)
            yield from zip(numbers[firsts].tolist(), places[firsts].tolist(), strict=True)


class _Seeds:
    """The anchors of one grain. They vote in groups: group 2n is the stem of needle n, and 2n + 1 its choices."""

    def __init__(self, grain: Grain, index: Index, numbers: Sequence[int]) -> None:
        self._grain = grain
        text, anchors = _anchors(grain, index, numbers)
        groups, starts = anchors["group"].to_numpy(), anchors["start"].to_numpy()
        sizes = np.bincount(groups, minlength=2 * len(index.needles))
        self.n_anchors = sizes[::2] + sizes[1::2] // 2
        self._votes = np.maximum(1, (sizes + grain.anchors_per_vote // 2) // grain.anchors_per_vote)
        self._votes[1::2] = np.maximum(2, self._votes[1::2])  # one choice is often a common phrase
        self._extent = index.extents.repeat(2)

        hashes = _hashes_at(grain, text, (starts[:, None] + np.arange(grain.stride)).ravel())
        entries = _distinct(np.sort(hashes.astype(np.uint64) << 32 | groups.repeat(grain.stride).astype(np.uint64)))
        self._hashes, self._groups = (entries >> 32).astype(np.uint32), entries.astype(np.int32)
        # A bucket for each value of the hash's top bits, and in front of them a finer filter that stays in cache.
        bits = max(10, len(entries).bit_length())
        self._shift = 32 - bits
        self._buckets = np.searchsorted(self._hashes >> self._shift, np.arange(2**bits + 1, dtype=np.uint32))
        self._buckets = self._buckets.astype(np.int32)
        self._filter = np.zeros(2**bits, np.uint16)
        np.bitwise_or.at(self._filter, self._hashes >> self._shift, self._bits(self._hashes))

    def _bits(self, hashes: Hashes) -> NDArray[np.uint16]:
        low = (hashes >> max(0, self._shift - 8)).astype(np.uint16)
        return (np.uint16(1) << (low & 15) | np.uint16(1) << (low >> 4 & 15)).astype(np.uint16, copy=False)

    def candidates(self, skeleton: bytes) -> tuple[Ints, Ints]:
        hits = np.sort(np.concatenate([self._hits(skeleton, at) for at in range(0, 4, self._grain.stride)]))
        groups, places = hits >> 32, hits & 0xFFFFFFFF
        last = np.arange(len(hits)) + self._votes[groups] - 1
        enough = np.append(hits, np.iinfo(np.int64).max).take(last, mode="clip") - hits <= self._extent[groups]
        return groups[enough] >> 1, places[enough]

    def _hits(self, skeleton: bytes, offset: int) -> Ints:
        """`group << 32 | place` for each anchor that is met at `offset` plus a multiple of four."""
        shifted = skeleton[offset:]
        words = np.frombuffer(shifted, "<u4", len(shifted) // 4)
        n = max(0, len(words) - self._grain.gram // 4 + 1)
        hashes = self._grain.hashes([words[i : i + n] for i in range(self._grain.gram // 4)])
        bits = self._bits(hashes)
        passed = np.flatnonzero(self._filter.take(hashes >> self._shift) & bits == bits)
        hashes = hashes[passed]
        buckets = (hashes >> self._shift).astype(np.intp)
        firsts = self._buckets.take(buckets).astype(np.intp)
        sizes = self._buckets.take(buckets + 1) - firsts
        entries = ranges(firsts, sizes)
        same = np.flatnonzero(self._hashes.take(entries) == hashes.repeat(sizes))
        return self._groups.take(entries[same]).astype(np.intp) << 32 | passed.repeat(sizes)[same] * 4 + offset


def _distinct(ordered: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return ordered[np.flatnonzero(np.diff(ordered, prepend=~ordered[:1]))]


def _hashes_at(grain: Grain, text: bytes, starts: Ints) -> Hashes:
    words = np.ndarray(len(text) - 3, "<u4", text, strides=(1,))
    return grain.hashes([words[starts + offset] for offset in range(0, grain.gram, 4)])


def _anchors(grain: Grain, index: Index, numbers: Sequence[int]) -> tuple[bytes, pl.DataFrame]:
    """The needles' text end to end, and the `group` and `start` of the anchors chosen in it."""
    pieces: list[tuple[int, bytes, str]] = []
    for number in numbers:
        needle, name = index.needles[number], index.benchmark_of[number]
        pieces.append((2 * number, needle.stem, name))
        if not needle.stands_alone or len(needle.stem) < grain.stem_anchors * grain.stride:
            pieces += [(2 * number + 1, choice, name) for choice in needle.choices if len(choice) >= grain.anchor]
    text = b"".join(piece for _, piece, _ in pieces) + bytes(4)
    lengths = np.array([len(piece) for _, piece, _ in pieces], np.intp)
    counts = np.maximum(0, (lengths - grain.anchor) // grain.stride + 1)
    offsets = ranges(np.zeros_like(counts), counts) * grain.stride
    starts = (np.cumsum(lengths) - lengths).repeat(counts) + offsets
    groups = np.array([group for group, _, _ in pieces], np.intp)
    weights = np.ones(len(text), np.float32)
    for (group, piece, _), start in zip(pieces, (np.cumsum(lengths) - lengths).tolist(), strict=True):
        if group % 2 == 0:
            weights[start : start + len(piece)] = index.needles[group // 2].stem_weights
    names = {name: i for i, name in enumerate(dict.fromkeys(index.benchmark_of))}
    frame = pl.DataFrame(
        {
            "group": groups.repeat(counts),
            "start": starts,
            "benchmark": np.array([names[name] for _, _, name in pieces], np.int32).repeat(counts),
            "hash": _hashes_at(grain, text, starts),
            "dull": weights[starts + grain.anchor // 2] < 0.5,
        }
    )
    limit = pl.when(pl.col("group") % 2 == 0).then(grain.stem_anchors).otherwise(grain.choice_anchors)
    chosen = (
        frame.filter(pl.len().over("benchmark", "hash") <= _MOST_SHARERS)
        .sort("group", "dull", "hash", "start")  # by hash, so that they are spread over the text
        .filter(pl.int_range(pl.len()).over("group") < limit)
    )
    return text, chosen
