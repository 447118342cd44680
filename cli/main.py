"""The entry point. Every module of cli/commands/ adds its commands; none may import anything heavy at its top."""

import importlib
import io
import pkgutil
import sys
import traceback
from typing import Any

import typer

from itemlint.cli import commands
from itemlint.errors import ExitCode, ItemlintError
from itemlint.printable import printable

app = typer.Typer(
    help="Audit multiple-choice LLM benchmarks: which items are flawed, and does it change which model wins?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(_module.name).app)


class _Pipe(io.FileIO):
    """A reader such as `head` may leave early. Typer and rich would then exit with 1, which means a failed gate."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def main() -> None:
    if not sys.stdout.isatty():
        pipe = io.BufferedWriter(_Pipe(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(pipe, sys.stdout.encoding, "backslashreplace")
    try:
        app()
    except ItemlintError as error:
        print(f"itemlint: {printable(str(error))}", file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT)
    except Exception:  # Python's own exit code, 1, would pass for a failed gate
        traceback.print_exc()
        sys.exit(ExitCode.BUG)


if __name__ == "__main__":
    main()
