"""What a file's keys mean. `2` may be the third choice, the second, or the text "2": only the whole file tells."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from itemlint.config.benchmark import KeyFormat
from itemlint.tasks.ingest.cells import RowError, as_flag, is_blank, unpack
from itemlint.tasks.ingest.choices import Choices

Keys = tuple[int, ...]

DESCRIPTIONS: dict[KeyFormat, str] = {
    "letter": "a letter or label",
    "text": "the choice's text",
    "index0": "a 0-based index",
    "index1": "a 1-based index",
}
_INDEXES: tuple[KeyFormat, ...] = ("index0", "index1")
_CLEAR_LEAD = 3
"""One base wins only if the other leaves this many times as many keys out of range."""


class Cell(NamedTuple):
    value: Any
    choices: Choices


def is_hidden(cell: Cell) -> bool:
    """Test splits leave the key empty, or write -1."""
    return is_blank(cell.value) or (str(cell.value) in ("-1", "-1.0") and "-1" not in cell.choices.texts)


def read_key(cell: Cell, format: KeyFormat) -> Keys | None:
    """The positions that a cell names in that format, or None if it is not in that format."""
    read = _READERS[format]
    if not isinstance(cell.value, list) and (one := read(str(cell.value), cell.choices)) is not None:
        return (one,)
    parts = _parts(cell.value, format)
    flags = [as_flag(part) for part in parts]
    if format == "index0" and len(flags) == len(cell.choices.texts) > 1 and None not in flags:  # [0, 1, 0, 0]
        return tuple(position for position, flag in enumerate(flags) if flag)
    found = [read(str(part), cell.choices) for part in parts]
    positions = {position for position in found if position is not None}
    return tuple(sorted(positions)) if found and len(positions) == len(found) else None


def candidates(cells: Sequence[Cell]) -> list[KeyFormat]:
    """The formats that explain the most keys. More than one means that they read some key differently."""
    cells = [cell for cell in cells if not is_hidden(cell)]
    if all(read_key(cell, "letter") is not None for cell in cells):
        return ["letter"]
    if sure := _sure_format(cells):
        return [sure]
    readings = {format: [read_key(cell, format) for cell in cells] for format in DESCRIPTIONS}
    misses = {format: keys.count(None) for format, keys in readings.items()}
    least = min(misses.values())
    if misses["letter"] == least:
        return ["letter"]
    best = [format for format in misses if misses[format] == least]
    if best[0] in _INDEXES:
        best = [format for format in _INDEXES if _as_likely(readings[format], readings[best[0]])]
    elif all(type(cell.value) is int for cell in cells) and len(best) > 1:
        best = best[1:]  # a JSON integer beside choices that are strings
    return [format for n, format in enumerate(best) if all(readings[format] != readings[b] for b in best[:n])]


def _sure_format(cells: Sequence[Cell]) -> KeyFormat | None:
    """The only format that reads every key, which is the usual case and quick to find."""
    whole = [format for format in DESCRIPTIONS if all(read_key(cell, format) is not None for cell in cells)]
    return whole[0] if len(whole) == 1 else None


def _as_likely(reading: list[Keys | None], best: list[Keys | None]) -> bool:
    only_best = sum(mine is None and theirs is not None for mine, theirs in zip(reading, best, strict=True))
    only_mine = sum(mine is not None and theirs is None for mine, theirs in zip(reading, best, strict=True))
    return only_best == only_mine or only_best < _CLEAR_LEAD * only_mine


def read_column(cells: Sequence[Cell], format: KeyFormat, strict: bool = False) -> list[Keys | None]:
    """Each cell's keys. Unless `strict`, the few in another format are read too where that is beyond doubt."""
    keys = [() if is_hidden(cell) else read_key(cell, format) for cell in cells]
    rest = [cell for cell, key in zip(cells, keys, strict=True) if key is None]
    if strict or not rest:
        return keys
    numbers = [cell for cell in rest if _index(0, str(cell.value), None) is not None]
    settled = candidates(numbers) if numbers and format == "letter" else []

    def second_try(cell: Cell) -> Keys | None:
        if _index(0, str(cell.value), None) is not None:
            return read_key(cell, settled[0]) if len(settled) == 1 else None
        return read_key(cell, "letter") or read_key(cell, "text")

    return [second_try(cell) if key is None else key for cell, key in zip(cells, keys, strict=True)]


def _parts(value: Any, format: KeyFormat) -> list[Any]:
    try:
        value = unpack(value)
    except RowError:
        return []
    if isinstance(value, list):
        return value
    text = str(value).strip()
    if format == "letter" and re.fullmatch("[A-Z]{2,}", text) and list(text) == sorted(text):
        return list(text)
    return [] if format == "text" else re.split(r"\s*(?:[,;|/&、]|\band\b)\s*|\s+", text)


def _letter(text: str, choices: Choices) -> int | None:
    if len(text) == 1 and "A" <= text <= "Z" and not choices.labels:
        return position if (position := ord(text) - ord("A")) < len(choices.texts) else None
    name = re.sub(r"^(?:option|choice|answer)[\s_]*", "", text.strip().casefold()).strip("()[].: ")
    labels = [label.strip().casefold() for label in choices.labels]
    for spelling in (text.strip().casefold(), name, re.sub(r"[\s_-]", "", text.casefold())):
        if spelling in labels:
            return labels.index(spelling)
    if match := re.fullmatch(r"\(?([A-Za-z])[).:]\s*(.+)", text.strip(), re.DOTALL):  # B) its text
        named = _letter(match[1], choices)
        return named if named is not None and choices.texts[named].strip() == match[2] else None
    if not re.fullmatch("[a-z]{1,2}", name) or any(len(label) == 1 and label.isalpha() for label in labels):
        return None
    position = ord(name[-1]) - ord("a") + (26 * (ord(name[0]) - ord("a") + 1) if len(name) == 2 else 0)
    return position if position < len(choices.texts) else None


def _index(base: int, text: str, choices: Choices | None) -> int | None:
    match = re.fullmatch(r"\s*(\d{1,9})(?:[.,]0+)?(?:[Ee]\+?0+)?\s*", text)
    if not match or (choices is not None and not 0 <= int(match[1]) - base < len(choices.texts)):
        return None
    return int(match[1]) - base


def _text(text: str, choices: Choices) -> int | None:
    if text in choices.texts:
        return choices.texts.index(text)
    for fold in (str.strip, lambda words: " ".join(words.casefold().split())):
        if (wanted := fold(text)) in (folded := [fold(choice) for choice in choices.texts]):
            return folded.index(wanted)
    return None


_READERS: dict[KeyFormat, Callable[[str, Choices], int | None]] = {
    "letter": _letter,
    "text": _text,
    "index0": partial(_index, 0),
    "index1": partial(_index, 1),
}
