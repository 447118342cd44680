"""`itemlint report`."""

from typing import Annotated

import typer

from itemlint.cli.options import HomeOption
from itemlint.home import Home

app = typer.Typer()


@app.command()
def report(
    show: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
    home: HomeOption = None,
) -> None:
    """Rebuild the HTML report from the published tables."""
    import webbrowser

    from itemlint.cli.output import say
    from itemlint.tasks.report.build import build_report

    path = build_report(Home.at(home))
    say(str(path))
    if show and not webbrowser.open(path.as_uri()):
        say("No browser was found. Open that file in one.")
