"""The word lists of configs/lexicon.yaml."""

from functools import cache
from importlib.resources import files

import yaml


@cache
def _lists() -> dict[str, str]:
    return dict(yaml.safe_load((files("itemlint.configs") / "lexicon.yaml").read_text("utf-8")))


def lexicon(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


def any_of(name: str) -> str:
    """A list as part of a regular expression."""
    return f"(?:{'|'.join(sorted(lexicon(name)))})"


def ranks(name: str) -> dict[str, int]:
    """An ordered list's words, each with its place from 0."""
    return {word: rank for rank, word in enumerate(_lists()[name].split())}
