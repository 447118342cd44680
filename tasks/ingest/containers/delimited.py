"""CSV and its kin. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.columnar import split_regular
from itemlint.tasks.ingest.containers.grid import HEAD_ROWS, Header, Row, count_headings, find_header, to_table
from itemlint.tasks.ingest.containers.table import Table, rejection
from itemlint.tasks.ingest.limits import MAX_UNPACKED_BYTES

_DELIMITERS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_HEAD_CHARS = 500_000

csv.field_size_limit(MAX_UNPACKED_BYTES - 1)


def read_delimited(file: str, text: str, expected: Collection[str]) -> Table:
    text = re.sub(r'\A"?sep=.?"?(?=[\r\n])', "", text.rstrip("\x1a"))  # Excel's hint, and DOS's end of file
    opening = _lines(text[:_HEAD_CHARS])
    heads = {mark: list(islice(_filled(_rows(opening, mark)), HEAD_ROWS)) for mark in _DELIMITERS}
    mark = max(heads, key=lambda mark: _fit(heads[mark], expected))
    if not heads[mark]:
        raise InputError(f"{file}: the file holds no rows")
    header = find_header(file, heads[mark], expected)
    if not _pads_cells(opening, mark) and (frame := split_regular(text, mark, header)) is not None:
        return Table(file, _DELIMITERS[mark], frame, header=header.names, named=header.written is not None)
    lines = _lines(text)
    rows = list(_rows(lines, mark, header))
    table = to_table(file, _DELIMITERS[mark], header, list(_filled(iter(rows))))
    reason = 'a quote is not closed, or stands inside a quoted cell; write " as "" there'
    broken = [row.line for row in rows if row.cells == () and row.line >= header.first_line]
    table.rejected += [rejection(file, line, reason, lines[line - 1].rstrip("\r\n")) for line in broken]
    return table


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row.cells).strip())


def _fit(head: list[Row], expected: Collection[str]) -> tuple[int, int, int]:
    """How well a delimiter explains the file: known headings first, then rows of one width."""
    split = [row for row in head if len(row.cells) > 1]
    if not split:
        return 0, 0, 0
    [(width, n_rows)] = Counter(len(row.cells) for row in split).most_common(1)
    headings = max(count_headings(row, expected) for row in split)
    return headings if headings > 1 else 0, n_rows, width


def _rows(lines: list[str], mark: str, header: Header | None = None) -> Iterator[Row]:
    """A line with broken quoting is a row of `()`, and does not swallow the lines after it."""
    padded = _pads_cells(lines, mark)
    start = 0
    while start < len(lines):
        offset = start
        source = map(lines.__getitem__, range(offset, len(lines)))
        reader = csv.reader(source, delimiter=mark, strict=True, skipinitialspace=padded)
        try:
            for cells in reader:
                end = offset + reader.line_num
                if header and end - start > 1 and _swallowed(cells, header, mark):
                    raise csv.Error
                yield Row(start + 1, cells)
                start = end
        except csv.Error:
            # TSV files are often written with no quoting at all.
            cells = lines[start].rstrip("\r\n").split(mark)
            unquoted = mark == "\t" and (header is None or len(cells) == len(header.names))
            yield Row(start + 1, cells if unquoted else ())
            start += 1


def _pads_cells(lines: list[str], mark: str) -> bool:
    """Whether the file was typed as `a, "b, c"`, so that a space after the delimiter is no part of a cell."""
    split = [bare for line in lines[:HEAD_ROWS] if mark in (bare := line.rstrip(f"{mark} \r\n"))]
    return 2 * sum(line.count(mark) == line.count(f"{mark} ") for line in split) > len(split)


def _swallowed(cells: list[str], header: Header, mark: str) -> bool:
    """Whether a row of several lines is really an open quote that ran on to a later row's."""
    width = len(header.names)
    return len(cells) != width and any(cell.count(mark) >= width - 1 and "\n" in cell for cell in cells)
