"""Printing. Benchmark text stays text: it is never read as markup, and cannot steer the terminal."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from itemlint.printable import printable

# Into a pipe or a log nothing needs to be squeezed.
console = Console(
    markup=False,
    highlight=False,
    emoji=False,
    width=None if sys.stdout.isatty() else shutil.get_terminal_size((200, 24))[0],
)


def say(text: str = "", style: str | None = None) -> None:
    console.print(printable(text), style=style, soft_wrap=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers go to the right, fractions get four significant digits or more, and None shows as NULL."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(header):
        numeric = any(isinstance(row[position], int | float | Decimal) for row in rows)
        table.add_column(Text(printable(name)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console.print(table)


def _cell(value: object) -> Text:
    if value is None:
        return Text("NULL", style="dim")
    if isinstance(value, float):
        return Text(f"{value:.4g}" if 0 < abs(value) < 0.1 else f"{value:.4f}")
    return Text(printable(str(value)))
