"""What a file's path says, its split and its category, and which split to read."""

import re
from pathlib import PurePath
from typing import NamedTuple

from itemlint.errors import InputError

EVALUATION_SPLITS = ("test", "validation", "dev")
"""In the order in which they are tried."""

_ALIASES = {"val": "validation", "valid": "validation", "training": "train"}
_SPLIT = re.compile(r"(?:^|[-_. ])(train|training|test|validation|valid|val|dev)(?=$|[-_. ])", re.IGNORECASE)
_NOISE = re.compile(r"-\d{5}-of-\d{5}.*|(\.[A-Za-z]\w*)?(\.(gz|zst|zip))?$")
_GENERIC = {"", "data", "task", "items", "questions", "default", "all"}


class SourceFile(NamedTuple):
    name: str
    split: str | None
    category: str | None


def split_name(word: str) -> str:
    return _ALIASES.get(word.lower(), word.lower())


def split_of(relative: PurePath) -> str | None:
    """A folder named for a split outranks a word in the file's name; there, the last such word counts."""
    folders = [part for part in relative.parts[:-1] if _SPLIT.fullmatch(part)]
    words = folders or _SPLIT.findall(relative.name)
    return split_name(words[-1]) if words else None


def split_options(source: str, files: list[SourceFile], wanted: str | None) -> dict[str | None, list[SourceFile]]:
    """The sets of files to try, in order, by split; under None where there was nothing to choose."""
    splits = {file.split for file in files}
    if wanted:
        word = re.compile(rf"(^|[-_./]){re.escape(wanted)}($|[-_./])")
        chosen = [f for f in files if f.split == split_name(wanted)] or [f for f in files if word.search(f.name)]
        if not chosen and splits != {None}:
            raise InputError(f"{source}: no split '{wanted}'; it has: {', '.join(sorted(filter(None, splits)))}")
        return {None: chosen or files}
    if len(splits - {None}) < 2:
        return {None: files}
    if splits.isdisjoint(EVALUATION_SPLITS):
        raise InputError(f"{source}: set `split` to one of: {', '.join(sorted(filter(None, splits)))}")
    return {
        split: [file for file in files if file.split == split] for split in EVALUATION_SPLITS if split in splits
    }


def category_of(relative: PurePath) -> str | None:
    """The file's name without split, shard and extension; or its folder's, where nothing is left."""
    for part in reversed(relative.parts):
        name = _NOISE.sub("", part, count=1)
        if found := list(_SPLIT.finditer(name)):
            name = name[: found[-1].start()] + name[found[-1].end() :]
        name = name.strip("-_. ")
        if name.lower() not in _GENERIC and not re.fullmatch(r"(part[-_]?)?0\d{3,}", name):
            return name
    return None
