"""Parquet, Arrow and workbooks."""

import io
from collections.abc import Callable, Collection, Iterator

import polars as pl

from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.files import Blob
from itemlint.tasks.ingest.containers.grid import HEAD_ROWS, Row, find_header, to_table
from itemlint.tasks.ingest.containers.table import LINE, Table
from itemlint.tasks.ingest.limits import MAX_SHEET_CELLS

_COLUMNAR: dict[bytes, tuple[str, Callable[[io.BytesIO], pl.DataFrame]]] = {
    b"PAR1": ("Parquet", pl.read_parquet),
    b"ARRO": ("Arrow", pl.read_ipc),
    b"\xff\xff\xff\xff": ("Arrow stream", pl.read_ipc_stream),
}


def read_columnar(blob: Blob) -> Table | None:
    if blob.data[:4] not in _COLUMNAR or (blob.data[:4] == b"ARRO" and blob.data[:8] != b"ARROW1\0\0"):
        return None
    format, read = _COLUMNAR[blob.data[:4]]
    try:
        frame = read(io.BytesIO(blob.data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{blob.name}: a damaged {format} file ({error}); copy or download it again") from None
    return Table(blob.name, format, frame.with_columns(pl.int_range(1, pl.len() + 1).alias(LINE)))


def read_workbook(blob: Blob, expected: Collection[str]) -> Iterator[Table]:
    """A table for each visible sheet that holds anything."""
    import fastexcel

    try:
        book = fastexcel.read_excel(blob.data)
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height]
        if any(sheet.height * sheet.width > MAX_SHEET_CELLS for sheet in sheets):
            raise InputError(f"{blob.name}: a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells")
        frames = {sheet.name: pl.DataFrame(sheet).fill_null("") for sheet in sheets}
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{blob.name}: the workbook is damaged or has a password ({cause})") from None
    if not frames:
        raise InputError(f"{blob.name}: the workbook is empty")
    for name, frame in frames.items():
        file = blob.name if len(frames) == 1 else f"{blob.name} [{name}]"
        if rows := [row for row in map(Row, range(1, frame.height + 1), frame.rows()) if row.filled]:
            table = to_table(file, "workbook", find_header(file, rows[:HEAD_ROWS], expected), rows)
            table.sheet = name
            yield table
