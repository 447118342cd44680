"""`itemlint run`."""

from typing import TYPE_CHECKING

import typer

from itemlint.cli.options import HomeOption, takes_audit_flags
from itemlint.home import Home

if TYPE_CHECKING:
    from itemlint.config.root import Config

app = typer.Typer()


@app.command()
@takes_audit_flags
def run(config: "Config", home: HomeOption = None) -> None:
    """Audit benchmarks, and publish the tables and the report.

    Exits with 0 when done, 1 if a gate failed, 2 on bad input, and 3 if it published but is incomplete.
    """
    from itemlint.cli.prefect_server import ServerError
    from itemlint.cli.runtime import run_flow
    from itemlint.cli.summary import print_summary
    from itemlint.tasks.gates.webhook import notify

    folder = Home.at(home)
    try:
        outcome = run_flow(
            "itemlint.flows.audit:audit", folder, "great_expectations", config=config, home=str(folder.root)
        )
    except ServerError as error:  # the flow tells the webhook of all else
        notify(config, "failed", str(error))
        raise
    print_summary(folder, outcome, named_home=home is not None)
    raise typer.Exit(outcome.exit_code)
