"""Workbooks. A number is read as the sheet shows it: whoever typed the choice 50% did not mean 0.5."""

import datetime
import io
import re
import warnings
from collections.abc import Collection, Iterator
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.files import Blob
from itemlint.tasks.ingest.containers.grid import HEAD_ROWS, Row, find_header, to_table
from itemlint.tasks.ingest.containers.table import Table
from itemlint.tasks.ingest.limits import MAX_TABLE_CELLS

_Sheets = dict[str, list[Row]]
_NUMBER_FORMAT = re.compile(
    r"(?P<before>[^0#]*)(?P<whole>[0#,]+)(?:\.(?P<decimals>0*)(?P<optional>#*))?(?P<after>[^0#]*)"
)


def read_workbook(blob: Blob, expected: Collection[str], is_xlsx: bool) -> Iterator[Table]:
    """A table for each visible sheet that holds anything."""
    dates: list[str] = []
    try:
        sheets = _xlsx_sheets(blob, dates) if is_xlsx else _other_sheets(blob)
    except InputError:
        raise
    except Exception as error:  # the parsers raise whatever their XML and zip layers do
        cause = str(error).partition("\n")[0]
        raise InputError(f"{blob.name}: the workbook is damaged or has a password ({cause})") from None
    sheets = {name: rows for name, rows in sheets.items() if rows}
    if not sheets:
        raise InputError(f"{blob.name}: the workbook is empty")
    for name, rows in sheets.items():
        file = blob.name if len(sheets) == 1 else f"{blob.name} [{name}]"
        width = max(len(row.cells) for row in rows)
        _require_size(blob, len(rows) * width)
        rows = [Row(line, [*cells, *[""] * (width - len(cells))]) for line, cells in rows]
        table = to_table(file, "workbook", find_header(file, rows[:HEAD_ROWS], expected), rows)
        table.sheet = name
        if own := [cell for cell in dates if cell.startswith(f"{name}!")]:
            table.warnings.append(
                f"{file}: {len(own):,} cells are dates, first {own[0]}, and were read as YYYY-MM-DD. "
                "If one was typed as a choice like 1/2, format the column as text and type it again."
            )
        yield table


def _require_size(blob: Blob, n_cells: int) -> None:
    if n_cells > MAX_TABLE_CELLS:
        raise InputError(f"{blob.name}: a sheet spans more than the limit of {MAX_TABLE_CELLS:,} cells")


def _xlsx_sheets(blob: Blob, dates: list[str]) -> _Sheets:
    import openpyxl  # type: ignore[import-untyped, unused-ignore]

    sheets: _Sheets = {}
    with warnings.catch_warnings(action="ignore"):  # about the features that it does not read
        book = openpyxl.load_workbook(io.BytesIO(blob.data), read_only=True, data_only=True)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # some writers state them wrongly
            rows = sheets[sheet.title] = []
            n_cells = 0
            for line, cells in enumerate(sheet.iter_rows(), 1):
                _require_size(blob, n_cells := n_cells + len(cells) + 1)
                if (row := Row(line, [_shown(cell) for cell in cells])).filled:
                    rows.append(row)
                    dates += [f"{sheet.title}!{c.coordinate}" for c in cells if isinstance(c.value, datetime.date)]
    return sheets


def _other_sheets(blob: Blob) -> _Sheets:
    import fastexcel

    book = fastexcel.read_excel(blob.data)
    sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
    grids = {sheet.name: sheet.to_polars().fill_null("").rows() for sheet in sheets if sheet.visible == "visible"}
    return {
        name: [r for n, cells in enumerate(grid, 1) if (r := Row(n, cells)).filled] for name, grid in grids.items()
    }


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):  # openpyxl leaves a cell's control characters escaped
        return re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _formatted(value, cell.number_format or "")
    return str(value).removesuffix(" 00:00:00")


def _formatted(number: float, format: str) -> str:
    """Covers decimals, thousands, leading zeros, percent, currency and fractions; any other format is "General"."""
    plain = f"{number:.15g}"
    if "?/" in format and number % 1:
        whole, part = divmod(Fraction(abs(number)).limit_denominator(999), 1)
        return f"{'-' * (number < 0)}{whole or ''} {part}".replace("- ", "-").strip()
    bare = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|[\"\\]", lambda m: m[1] or "", format.partition(";")[0])
    if not (parts := _NUMBER_FORMAT.fullmatch(bare)) or abs(number) >= 1e15:
        return plain
    fixed = len(parts["decimals"] or "")
    places = fixed + len(parts["optional"] or "")
    size = abs(Decimal(plain)) * (100 if "%" in bare else 1)
    text = f"{size.quantize(Decimal(10) ** -min(places, 10), ROUND_HALF_UP):{',' * (',' in parts['whole'])}f}"
    whole_digits, _, decimals = text.partition(".")
    decimals = decimals.rstrip("0").ljust(fixed, "0")
    digits = whole_digits.zfill(parts["whole"].count("0")) + (f".{decimals}" if decimals else "")
    return f"{'-' * (number < 0)}{parts['before']}{digits}{parts['after']}".strip()
