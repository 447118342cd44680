"""Decides whether an item is at a candidate place, and describes the copy."""

import json
import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from itemlint.tasks.corpus.needles import DISTINCTIVE, Needle
from itemlint.tasks.corpus.shards import Block
from itemlint.tasks.corpus.skeleton import NEWLINE, Ints, fold, squeeze

# Shares of text that must be there. Chosen on 2,000 edited copies of real items: they find 99.0% of them, and flag
# 0.1% of the items with another stem. benchmarks/corpus.py measures both on a fresh draw.
STEM_ALONE = 0.75  # of a distinctive stem, by length and by weight
STEM_END = 0.6  # of its last bytes: a quoted passage without its question is no leak
STEM_WITH_CHOICES = 0.6
CHOICES = 0.6  # of their number
BOTH = 1.5  # the sum of those two: where one is weak, the other must be strong
TOGETHER = 0.7  # of stem and choices, by weight
STEM_WITH_ANSWER = 0.95  # where a long choice follows, as in a page of questions and answers
ONE_CHOICE = 0.75

_END = 40
_SHORTEST_RUN = 4  # shorter runs of equal bytes are chance
_SHORT_CHOICE = 10  # one below this length must be there exactly, as whole words
_NEARBY = 120
_LONGEST_SPAN = 1500
_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')


class Match(NamedTuple):
    score: float
    """The share of the stem that is there, and of the choices: 1 for a full copy, 0.8 for a whole stem alone."""
    stem_share: float
    choices_found: int
    line: int
    layout: str
    document_id: str | None
    span: str


class Page:
    """A block of text, ready to be searched."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._folded = fold(block.raw, json=block.is_json, lines=block.line_is_document)
        self.skeleton = squeeze(self._folded)

    def match(self, needle: Needle, place: int, better_than: float = 0) -> Match | None:
        low, high = self._surroundings(place, needle.extent + _NEARBY)
        window = self.skeleton[low:high]
        found = fuzz.partial_ratio_alignment(needle.stem, window, score_cutoff=100 * STEM_WITH_CHOICES)
        if found is None:
            return None
        start, end = (found.dest_start, found.dest_end) if len(window) > len(needle.stem) else (0, len(window))
        covered, start, end = _align(needle.stem, window, start, end)
        stem_share = covered.count(1) / len(covered)
        if stem_share < STEM_WITH_CHOICES:
            return None
        weight = float(needle.stem_weights[np.frombuffer(covered, bool)].sum())
        alone = _is_enough_alone(needle, covered, weight)
        spans = []
        sides = ((low + end, high), (low, low + start))
        for choice, choice_weight in zip(needle.choices, needle.choice_weights, strict=True):
            if span := self._find_choice(choice, *sides[0]) or self._find_choice(choice, *sides[1]):
                spans.append(span)
                weight += choice_weight
        choice_share = len(spans) / len(needle.choices) if needle.choices else float(alone)
        together = (
            choice_share >= CHOICES
            and stem_share + choice_share >= BOTH
            and weight >= TOGETHER * (needle.stem_weights.sum() + sum(needle.choice_weights))
        )
        answered = bool(spans) and stem_share >= STEM_WITH_ANSWER and weight >= 1.5 * DISTINCTIVE
        score = round(0.8 * stem_share + 0.2 * choice_share, 3)
        if not (alone or together or answered) or score <= better_than:
            return None
        starts, ends = zip((low + start, low + end), *(spans if together or answered else ()), strict=True)
        return Match(score, round(stem_share, 3), len(spans), *self._locate(min(starts), max(ends)))

    @cached_property
    def _offsets(self) -> Ints:
        """Where in the block each byte of the skeleton came from."""
        return np.flatnonzero(self._folded != 0)

    def _surroundings(self, place: int, reach: int) -> tuple[int, int]:
        low, high = max(0, place - reach), min(len(self.skeleton), place + reach)
        line_end = self.skeleton.find(b"\n", place, high)
        return max(low, self.skeleton.rfind(b"\n", low, place) + 1), high if line_end < 0 else line_end

    def _find_choice(self, choice: bytes, low: int, high: int) -> tuple[int, int] | None:
        at = self.skeleton.find(choice, low, high)
        if len(choice) < _SHORT_CHOICE:
            while at >= 0 and not (self._is_boundary(at) and self._is_boundary(at + len(choice))):
                at = self.skeleton.find(choice, at + 1, high)
        elif at < 0 and high - low >= ONE_CHOICE * len(choice):
            found = fuzz.partial_ratio_alignment(choice, self.skeleton[low:high], score_cutoff=100 * ONE_CHOICE)
            return None if found is None else (low + found.dest_start, low + found.dest_end)
        return (at, at + len(choice)) if at >= 0 else None

    def _is_boundary(self, at: int) -> bool:
        if not 0 < at < len(self.skeleton) or NEWLINE in self.skeleton[at - 1 : at + 1]:
            return True
        return bool(self._offsets[at] - self._offsets[at - 1] > 1)

    def _locate(self, start: int, end: int) -> tuple[int, str, str | None, str]:
        """The line, layout, document id and text of a stretch of the skeleton, widened to whole words."""
        raw = self._block.raw
        start = next((at for at in range(start, start - 12, -1) if self._is_boundary(at)), start)
        end = next((at for at in range(end, end + 12) if self._is_boundary(at)), end)
        first = int(self._offsets[start])
        last = int(self._offsets[end]) if end < len(self.skeleton) else len(raw)
        span = raw[first:last].decode(errors="ignore")
        if self._block.is_json:
            span = _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), span)
        span = span[:_LONGEST_SPAN].rstrip(' \t\r\n",([}]').encode(errors="replace").decode()
        line = self._block.first_line + int(np.count_nonzero(np.frombuffer(raw, np.uint8, first) == NEWLINE))
        return line, self._block.layout, self._document_id(first), span

    def _document_id(self, offset: int) -> str | None:
        """The record's `id` or `url`, where it lies whole in the block."""
        if self._block.line_is_document:
            raw = self._block.raw
            line = raw[raw.rfind(b"\n", 0, offset) + 1 : max(raw.find(b"\n", offset), 0) or None]
            with suppress(ValueError, AttributeError, RecursionError):
                record = json.loads(line)
                name = next((record[key] for key in ("id", "url") if record.get(key) is not None), None)
                return None if name is None else str(name)[:200].encode(errors="replace").decode()
        return None


def _is_enough_alone(needle: Needle, covered: bytearray, weight: float) -> bool:
    return (
        needle.stands_alone
        and covered.count(1) >= STEM_ALONE * len(covered)
        and weight >= max(DISTINCTIVE, STEM_ALONE * float(needle.stem_weights.sum()))
        and covered[-_END:].count(1) >= STEM_END * _END
    )


def _align(stem: bytes, window: bytes, start: int, end: int) -> tuple[bytearray, int, int]:
    """Which bytes of the stem are in the window near `start:end`, and where its copy begins and ends."""
    if window[start:end] == stem:
        return bytearray(b"\1" * len(stem)), start, end
    # Added words make a copy longer than the stem, but with room to spare an alignment can stray.
    slack = len(stem) // 8
    tries = [_runs(stem, window, max(0, start - more), end + more) for more in (0, slack)]
    return max(tries, key=lambda aligned: aligned[0].count(1))


def _runs(stem: bytes, window: bytes, low: int, high: int) -> tuple[bytearray, int, int]:
    covered = bytearray(len(stem))
    blocks = Levenshtein.opcodes(stem, window[low:high]).as_matching_blocks()
    runs = [run for run in blocks if run.size >= _SHORTEST_RUN]
    for run in runs:
        covered[run.a : run.a + run.size] = b"\1" * run.size
    return (covered, low + runs[0].b, low + runs[-1].b + runs[-1].size) if runs else (covered, low, high)
