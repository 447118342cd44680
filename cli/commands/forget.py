"""`itemlint forget`."""

from typing import Annotated

import typer

from itemlint.cli.options import HomeOption
from itemlint.home import Home

app = typer.Typer()


@app.command()
def forget(
    names: Annotated[list[str], typer.Argument(metavar="BENCHMARK...", help="Names, as in the table benchmarks.")],
    home: HomeOption = None,
) -> None:
    """Delete benchmarks' audits and their history. Reviews, repairs and cached replies stay."""
    from itemlint.cli.output import say
    from itemlint.tasks.report.build import build_report
    from itemlint.tasks.warehouse.forget import forget_benchmarks

    folder = Home.at(home)
    forget_benchmarks(folder, names)
    build_report(folder)
    say(f"The audits of {', '.join(names)} are deleted. A config that still names one will audit it again.")
