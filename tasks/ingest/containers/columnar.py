"""Tables held in polars: Parquet, Arrow, and the large regular text files that predictions come in.

polars is imported late, so that `itemlint preview` pays for it only where it is needed.
"""

import io
import re
from typing import TYPE_CHECKING

from itemlint.errors import InputError
from itemlint.tasks.ingest import names
from itemlint.tasks.ingest.containers.files import Blob
from itemlint.tasks.ingest.containers.grid import Header
from itemlint.tasks.ingest.containers.table import LINE, Table
from itemlint.tasks.ingest.limits import MAX_TABLE_CELLS, MAX_UNPACKED_BYTES

if TYPE_CHECKING:
    import polars as pl

_FORMATS = {b"PAR1": "Parquet", b"ARROW1\0\0": "Arrow", b"\xff\xff\xff\xff": "Arrow stream"}
_MANY_LINES = 50_000
"""Below this, reading line by line takes about as long as importing polars."""


def read_columnar(blob: Blob) -> Table | None:
    format = next((name for magic, name in _FORMATS.items() if blob.data.startswith(magic)), None)
    if format is None:
        return None
    import polars as pl

    data = io.BytesIO(blob.data)
    try:
        if format == "Parquet":
            _require_size(blob)
            frame = pl.read_parquet(data)
        else:
            frame = pl.read_ipc(data) if format == "Arrow" else pl.read_ipc_stream(data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InputError(f"{blob.name}: a damaged {format} file ({error}); copy or download it again") from None
    return Table(blob.name, format, _numbered(frame))


def _require_size(blob: Blob) -> None:
    from pyarrow.parquet import read_metadata

    about = read_metadata(io.BytesIO(blob.data))
    n_bytes = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    if about.num_rows * about.num_columns > MAX_TABLE_CELLS or n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{blob.name}: unpacks to more than the limit of {MAX_TABLE_CELLS:,} cells or "
            f"{MAX_UNPACKED_BYTES:,} bytes; split it"
        )


def _numbered(frame: "pl.DataFrame") -> "pl.DataFrame":
    return frame.with_row_index(LINE, 1).cast({LINE: int})


def _is_large(text: str) -> bool:
    return text.count("\n") > _MANY_LINES and (text.isascii() or not re.search("[\ud800-\udfff]", text))


def split_regular(text: str, mark: str, header: Header) -> "pl.DataFrame | None":
    """A large CSV file in which every line is a whole row; None for any other, which is then read with care."""
    if not _is_large(text) or text.count("\r") != text.count("\r\n"):
        return None
    import polars as pl

    line = pl.col("text")
    rows = (
        _numbered(pl.DataFrame({"text": text.split("\n")}))
        .filter(pl.col(LINE) >= header.first_line, line.str.strip_chars(f'{mark} \r"') != "")
        .with_columns(line.str.strip_suffix("\r").str.split(mark))
    )
    if (rows["text"].list.len() != len(header.names)).any():
        return None
    frame = rows.select(LINE, *(line.list.get(n).alias(name) for n, name in enumerate(header.names)))
    if '"' in text:
        cells = pl.exclude(LINE)
        if not frame.select(pl.all_horizontal(cells.str.contains(r'^("[^"]*"|[^"]*)$')).all()).item():
            return None
        frame = frame.with_columns(cells.str.strip_chars('"'))
    return None if (frame[header.names[0]] == header.names[0]).any() else frame


def read_regular_lines(text: str, first: dict[str, object]) -> "pl.DataFrame | None":
    """Large JSON Lines of flat answers, given the first; None for any other, or where a value would change."""
    if not _is_large(text) or names.first(names.STEM + names.CHOICES, {*map(names.squash, first)}):
        return None
    if any(isinstance(value, list | dict) for value in first.values()):
        return None
    import polars as pl

    try:
        frame = pl.read_ndjson(text.encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None
    exact = all(
        not kind.is_nested() and (not kind.is_float() or names.squash(name) in names.SCORE)
        for name, kind in frame.schema.items()
    )
    return _numbered(frame) if exact and frame.height == text.rstrip().count("\n") + 1 else None
