"""`itemlint review export` and `itemlint review import`."""

from pathlib import Path
from typing import Annotated

import typer

from itemlint.cli.options import HomeOption
from itemlint.home import Home

app = typer.Typer()
review = typer.Typer(help="Send items out to people, and read their verdicts back as labels.", no_args_is_help=True)
app.add_typer(review, name="review")


@review.command("export")
def export_sheet(
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="The .xlsx or .csv file to write.")],
    benchmark: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An audited benchmark. Repeatable.", show_default="all")
    ] = None,
    flaw: Annotated[str | None, typer.Option(help="Ask only about this flaw, check or writing rule.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most items.")] = 100,
    random: Annotated[
        bool, typer.Option("--random", help="Draw items at random and hide the findings, to calibrate on.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    home: HomeOption = None,
) -> None:
    """Write the items most worth a person's time to a sheet."""
    from itemlint.cli.output import say
    from itemlint.tasks.review import sheet as sheets

    questions = sheets.export_sheet(Home.at(home), sheet, benchmark or [], flaw, limit, random, force)
    if questions.is_empty():
        say("Nothing is waiting for a review, so no sheet was written.")
        return
    n_items = questions.n_unique(["benchmark", "item_id"])
    say(f"Wrote {len(questions):,} questions about {n_items:,} items to {sheet}.")
    say(
        "Fill in `flawed` with yes or no, and `corrected_answer` where a key is wrong. Then: itemlint review import"
    )


@review.command("import")
def import_sheet(
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="The filled sheet.")], home: HomeOption = None
) -> None:
    """Store a filled sheet's verdicts. They count from the next run on."""
    from itemlint.cli.output import say
    from itemlint.tasks.review import intake as intakes

    intake = intakes.import_sheet(Home.at(home), sheet)
    n_keys = sum(review.corrected_answer is not None for review in intake.new)
    say(f"Verdicts stored: {len(intake.new):,}, of which {n_keys:,} correct a key.")
    say(f"Stored before: {intake.n_known:,}. Rows with no verdict: {intake.n_blank:,}.")
    if intake.lapsed:
        say(
            f"Rows left out because their item was edited or removed since: {len(intake.lapsed):,}, "
            f"first {intake.lapsed[0]}.",
            "yellow",
        )
    if intake.new:
        say("They count once you run the benchmark's audit again.")
