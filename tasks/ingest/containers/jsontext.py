"""JSON, JSON Lines and what lies between: an array in a `.jsonl` file, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from itemlint.errors import InputError
from itemlint.tasks.ingest.cells import JSON
from itemlint.tasks.ingest.containers.columnar import read_regular_lines
from itemlint.tasks.ingest.containers.table import Record, Table, rejection
from itemlint.tasks.ingest.names import CHOICES, ID, STEM, squash
from itemlint.tasks.ingest.splits import split_of

if TYPE_CHECKING:
    import polars as pl

_GAP = re.compile(r"[\s,\ufeff\x1e\x1a]*")
_ENVELOPES = ("samples", "request_states", "examples", "items", "questions", "data", "rows", "records")
_FAULTS = (ValueError, RecursionError)


def looks_like_json(text: str) -> bool:
    """A CSV file may open with a bracket too, and JSON Lines with a comment or a broken line."""
    head = text[:100_000]
    if re.match(r'\s*(\{\s*["}]|\[\s*(\{|\[|\]\s*$))', head):
        return True
    lines = [line.strip() for line in head.split("\n", 20)[:20] if line.strip()]
    return 2 * sum(line.startswith("{") and line.endswith(("}", "},")) for line in lines) >= len(lines)


def read_json(file: str, text: str) -> Table:
    start = _skip(text, 0)
    in_array = text[start : start + 1] == "[" and not re.match(
        r"\[.*\][ \t\r]*\n\s*[\[{]", text[start : start + 99_999]
    )
    table = Table(file, "JSON" if in_array else "JSON Lines", [])
    if text.startswith("{") and (frame := _regular_lines(text)) is not None:
        return Table(file, table.format, frame)
    values = list(_array(table, text, start + 1) if in_array else _sequence(table, text, start))
    if not in_array and len(values) == 1 and not table.rejected and isinstance(values[0][1], dict):
        table.format = "JSON"
        values = _open_envelope(table, values[0][1]) or values
    table.rows = [Record(line, value) for line, value in values if isinstance(value, dict)]
    table.rejected += [
        rejection(file, line, "not a record: expected a JSON object", json.dumps(value))
        for line, value in values
        if not isinstance(value, dict)
    ]
    return table


def _regular_lines(text: str) -> "pl.DataFrame | None":
    try:
        first = JSON.decode(text[: max(text.find("\n", 0, 10_000), 0)])
    except _FAULTS:
        return None
    return read_regular_lines(text, first)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _array(table: Table, text: str, position: int) -> Iterator[tuple[int, Any]]:
    """An array on one line has no lines to tell, so its records are numbered."""
    one_line = "\n" not in text.strip()
    line, counted = (0 if one_line else 1), 0
    while text[(position := _skip(text, position)) : position + 1] != "]":
        line, counted = line + (1 if one_line else text.count("\n", counted, position)), position
        try:
            value, position = JSON.raw_decode(text, position)
            yield line, value
        except _FAULTS as error:
            indent = text[text.rfind("\n", 0, position) + 1 : position]
            resume = None if indent.strip() else re.compile(rf"\n{indent}\{{|\n\]").search(text, position)
            if not resume:
                cause = "it ends before its closing ]" if position == len(text) else _cause(error)
                raise InputError(f"{table.file}, {'record' if one_line else 'line'} {line}: {cause}") from None
            table.rejected.append(rejection(table.file, line, _cause(error), text[position : resume.start()]))
            position = resume.start()
    if _skip(text, position + 1) < len(text):
        raise InputError(f"{table.file}: more follows the JSON array's closing ]; keep one array to a file")


def _sequence(table: Table, text: str, position: int) -> Iterator[tuple[int, Any]]:
    if "\n" not in text:
        text = text.replace("\r", "\n")
    line, counted = 1, 0
    while (position := _skip(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        end = _value_end(text, position)
        chunk = text[position:end]
        try:
            value, length = JSON.raw_decode(chunk)
            position += length
            yield line, value
        except _FAULTS as error:
            if "\n" in chunk.strip() and line == 1 and end == len(text):
                where = getattr(error, "lineno", 1)
                raise InputError(f"{table.file}, line {where}: {_cause(error)}") from None
            table.rejected.append(rejection(table.file, line, _cause(error), chunk.rstrip()))
            position = end


def _value_end(text: str, position: int) -> int:
    """A value ends with its line, unless that line leaves a bracket open for indented ones."""
    end = text.find("\n", position)
    if end != -1 and re.match(r'\s*"|[ \t]+[^\s{]', text[end + 1 : end + 200]):
        if text[position:end].rstrip().endswith(("{", "[", ",")):
            end = text.find("\n{", end)
    elif end != -1 and text[position:end].rstrip().endswith("["):
        end = -1
    return len(text) if end == -1 else end


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "JSON that is nested too deeply" if isinstance(error, RecursionError) else f"not valid JSON: {error}"


def _open_envelope(table: Table, whole: dict[str, Any]) -> list[tuple[int, Any]]:
    """The records of a file that is one object: in a field, under their ids, by group, or column by column."""
    names = set(map(squash, whole))
    lists = [k for k, v in whole.items() if isinstance(v, list) and any(isinstance(member, dict) for member in v)]
    lists = [name for name in lists if squash(name) not in CHOICES]
    values = list(whole.values())
    found: list[Any] = []
    if any(isinstance(value, str) for name, value in whole.items() if squash(name) in STEM) and not lists:
        return []
    if not names.isdisjoint((*STEM, *ID)) and _same_length(values):
        columns = [list(column.values()) if isinstance(column, dict) else column for column in values]
        found = [dict(zip(whole, cells, strict=True)) for cells in zip(*columns, strict=True)]
    elif name := next((name for name in _ENVELOPES if name in lists), lists[0] if len(lists) == 1 else None):
        table.envelope = {key: value for key, value in whole.items() if key != name}
        found = whole[name]
    elif lists and len(lists) == len(whole):
        group = "split" if all(split_of(PurePath(name)) for name in lists) else "category"
        found = [{group: k, **row} if isinstance(row, dict) else row for k in lists for row in whole[k]]
    elif values and all(isinstance(value, dict) for value in values):
        found = [{"id": key, **value} for key, value in whole.items()]
    return list(enumerate(found, 1))


def _same_length(columns: list[Any]) -> bool:
    if all(isinstance(column, dict) for column in columns):
        return len({tuple(column) for column in columns}) == 1
    return all(isinstance(column, list) for column in columns) and len(set(map(len, columns))) == 1
