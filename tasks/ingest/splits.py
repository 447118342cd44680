"""What a file's path says: its split and its category."""

import re
from pathlib import PurePath

EVALUATION_SPLITS = ("test", "validation", "dev")
"""In the order in which they are tried."""

_ALIASES = {"val": "validation", "valid": "validation", "training": "train"}
_SPLIT = re.compile(r"(?:^|[-_. ])(train|training|test|validation|valid|val|dev)(?=$|[-_. ])", re.IGNORECASE)
_NOISE = re.compile(r"-\d{5}-of-\d{5}.*|(\.[A-Za-z]\w*)?(\.(gz|zst|zip))?$")
_GENERIC = {"", "data", "task", "items", "questions", "default", "all"}


def split_name(word: str) -> str:
    return _ALIASES.get(word.lower(), word.lower())


def split_of(relative: PurePath) -> str | None:
    """A folder named for a split outranks a word in the file's name; there, the last such word counts."""
    folders = [part for part in relative.parts[:-1] if _SPLIT.fullmatch(part)]
    words = folders or _SPLIT.findall(relative.name)
    return split_name(words[-1]) if words else None


def in_split(relative: PurePath, split: str) -> bool:
    own = re.search(rf"(^|[-_./]){re.escape(split)}($|[-_./])", relative.as_posix())
    return split_of(relative) == split_name(split) or (bool(own) and not _SPLIT.fullmatch(split))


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
