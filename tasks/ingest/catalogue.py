"""The benchmarks that are known by name."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from itemlint.config.base import suggest
from itemlint.config.benchmark import Origin
from itemlint.errors import InputError
from itemlint.tasks.ingest.names import squash


class Entry(NamedTuple):
    path: str
    origin: Origin
    split: str | None = None


@cache
def catalogue() -> dict[str, Entry]:
    entries = yaml.safe_load((files("itemlint.configs") / "catalogue.yaml").read_text("utf-8"))
    return {name: Entry(**entry) for name, entry in entries.items()}


def look_up(name: str) -> Entry:
    for known, entry in catalogue().items():
        if squash(known) == squash(name):
            return entry
    raise InputError(f"'{name}' is no file or folder, and not in the catalogue; {suggest(name, list(catalogue()))}")
