"""`itemlint batch export` and `itemlint batch import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from itemlint.cli.options import HomeOption, takes_audit_flags
from itemlint.errors import ExitCode
from itemlint.home import Home

if TYPE_CHECKING:
    from itemlint.config.root import Config

_REFUSALS_SHOWN = 10

batch = typer.Typer(help="Answer the audit's requests elsewhere, such as with vLLM.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(batch, name="batch")


@batch.command("export")
@takes_audit_flags
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the requests.")],
    config: "Config",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this judge's or model's requests.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write the requests that are not in the cache, as OpenAI batch JSONL."""
    import asyncio

    from itemlint.cli.output import say
    from itemlint.flows.batch import export_batch

    exported = asyncio.run(export_batch(file, model, config, Home.at(home)))
    say(f"Wrote {exported.requests:,} requests to {file}.")
    for note in exported.notes:
        say(note)
    if len(exported.models) > 1:
        say(f"They are for {', '.join(exported.models)}. Most servers take one model a file: choose with --model.")
    if exported.requests:
        say("Give the replies to `itemlint batch import`, with the same config and flags.")
    if exported.more_rounds:
        say("Some replies will lead to further requests, so export again after that.")


@batch.command("import")
@takes_audit_flags
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The replies, as OpenAI batch JSONL.")],
    config: "Config",
    home: HomeOption = None,
) -> None:
    """Check the replies to an export, and put the good ones in the cache. Exits with 3 if some are not."""
    import asyncio

    from itemlint.cli.output import say
    from itemlint.flows.batch import import_batch

    imported = asyncio.run(import_batch(file, config, Home.at(home)))
    say(f"Cached {imported.kept:,} replies; {imported.known:,} were known and {len(imported.refused):,} refused.")
    for refusal in imported.refused[:_REFUSALS_SHOWN]:
        say(f"  {refusal}")
    if imported.still_pending:
        say(f"{imported.still_pending:,} requests are pending: export again, or let `itemlint run` send them.")
    else:
        say("No request is pending: `itemlint run` now publishes without calling a model.")
    raise typer.Exit(ExitCode.INCOMPLETE if imported.refused else ExitCode.DONE)
