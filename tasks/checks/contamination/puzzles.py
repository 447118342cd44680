"""What a model is shown of an item, and how much of the rest its reply gives back.

Only words that it was not shown count: choices often repeat the stem and each other, and that takes no memory.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from itemlint.item import Item, letter
from itemlint.tasks.text.meta_options import meta_kind
from itemlint.tasks.text.normalize import normalize, words

# Fewer new words than these can be guessed.
FEWEST_IN_HALF = 6
FEWEST_IN_CHOICE = 3
LONGEST_HALF = 60  # words of the second half that are asked for

_UNSPACED = "\u3040-\u9fff"  # Chinese and Japanese, where a character stands for a word
_TOKEN = re.compile(rf"^(?P<label>[A-Z]+\. )|[{_UNSPACED}]|[^\s{_UNSPACED}]+", re.M)


class Puzzle(NamedTuple):
    shown: str
    hidden: str

    @property
    def new_words(self) -> list[str]:
        return self._unshown(self.hidden)

    @property
    def max_tokens(self) -> int:
        return len(self.hidden.encode()) // 2 + 32

    def overlap(self, reply: str) -> float:
        """ROUGE-L recall over the new words. A reply gains nothing by running on."""
        wanted = self.new_words
        return LCSseq.similarity(wanted, self._unshown(reply)[: 2 * len(wanted) + 4]) / len(wanted)

    def _unshown(self, text: str) -> list[str]:
        shown = set(_words(self.shown))
        return [word for word in _words(text) if word not in shown]


def halves(item: Item) -> Puzzle | None:
    """The item with its choices, cut at the middle word. A reference answer is left out: it can be solved."""
    text = "\n".join([item.full_question.strip(), *_options(item, range(len(item.choices)))])
    ends = [token.end() for token in _TOKEN.finditer(text) if not token["label"]]
    if len(ends) < 2:
        return None
    middle = len(ends) // 2 - 1
    puzzle = Puzzle(text[: ends[middle]], text[ends[middle] : ends[: middle + 1 + LONGEST_HALF][-1]])
    return puzzle if len(puzzle.new_words) >= FEWEST_IN_HALF else None


def masked_choice(item: Item, uses: Counter[str]) -> Puzzle | None:
    """Hides the last distractor that is hard to guess, and ends on its letter. `uses` is from `choice_uses`."""
    positions = range(len(item.choices) if item.keys else 0)
    for at in reversed(positions):
        choice = item.choices[at]
        if at not in item.keys and uses[normalize(choice)] == 1 and not meta_kind(choice):
            others = _options(item, (other for other in positions if other != at))
            puzzle = Puzzle("\n".join([item.full_question.strip(), *others, f"{letter(at)}."]), choice)
            if len(puzzle.new_words) >= FEWEST_IN_CHOICE:
                return puzzle
    return None


def choice_uses(items: Sequence[Item]) -> Counter[str]:
    """How many different items have each choice. One that recurs is a stock phrase."""
    distinct = {(normalize(item.full_question), normalize(choice)) for item in items for choice in item.choices}
    return Counter(choice for _, choice in distinct)


def _options(item: Item, positions: Iterable[int]) -> list[str]:
    return [f"{letter(at)}. {item.choices[at].strip()}" for at in positions]


def _words(text: str) -> list[str]:
    """Single Latin letters are left out, since they are mostly the choices' labels."""
    spaced = re.sub(f"[{_UNSPACED}]", r" \g<0> ", text)
    return [word for word in words(spaced) if not (len(word) == 1 and "a" <= word <= "z")]
