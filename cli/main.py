"""The entry point. Every module of cli/commands/ adds its commands; none may import anything heavy at its top."""

import importlib
import os
import pkgutil
import sys
import traceback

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


def main() -> None:
    try:
        app()
    except ItemlintError as error:
        print(f"itemlint: {printable(str(error))}", file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:  # Python's own exit code, 1, would pass for a failed gate
        traceback.print_exc()
        sys.exit(ExitCode.BUG)


if __name__ == "__main__":
    main()
