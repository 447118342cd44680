"""`itemlint calibrate`."""

from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from itemlint.cli.options import ApiBaseOption, HomeOption, JudgeOption
from itemlint.cli.output import print_table, say
from itemlint.errors import ConfigError
from itemlint.home import Home

app = typer.Typer()

_HEADER = (
    "check",
    "source",
    "labels",
    "flawed",
    "precision",
    "recall",
    "F1",
    "kappa",
    "95% interval",
    "calls",
    "cost",
)
_ROWS = """
    select
        label_set,
        if(decides, check_id, '  ' || check_id),
        coalesce(source, 'unchecked'),
        true_positives + false_positives + false_negatives + true_negatives,
        true_positives + false_negatives,
        printf('%.2f', "precision"),
        printf('%.2f', recall),
        printf('%.2f', f1),
        printf('%.2f', kappa),
        printf('%.2f to %.2f', kappa_low, kappa_high),
        nullif(n_calls, 0),
        if(n_calls > 0, coalesce(printf('$%.4f', cost), 'unknown'), null)
    from judge_agreement
    where run_id = ? and n_unchecked < n_labels
    order by label_set, family, check_id = 'pooled', check_id = family, check_id, not decides, source
"""


@app.command()
def calibrate(
    labels: Annotated[
        Path | None, typer.Argument(metavar="[LABELS]", help="Items with people's labels.", show_default=False)
    ] = None,
    reviews: Annotated[
        bool, typer.Option("--reviews", help="Use the imported reviews in place of LABELS.")
    ] = False,
    config_file: Annotated[
        Path | None,
        typer.Option("--config", metavar="CONFIG.yaml", help="The audit whose judges and rules to use."),
    ] = None,
    judge: JudgeOption = None,
    api_base: ApiBaseOption = None,
    check: Annotated[
        str | None, typer.Option(metavar="ID", help="Measure only this check, rule or family.")
    ] = None,
    benchmark: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="The items, or their name in the config, for labels by id or reviews."),
    ] = None,
    web_search: Annotated[
        bool, typer.Option("--web-search", help="Allow sending the labelled items to search services.")
    ] = False,
    concurrency: Annotated[int | None, typer.Option(metavar="N", help="The most calls in flight.")] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Use only N of the labelled items.")] = None,
    max_cost: Annotated[float | None, typer.Option(metavar="USD", help="The most that the run may spend.")] = None,
    home: HomeOption = None,
) -> None:
    """Measure how well checks and judges agree with people's labels, and store it in judge_agreement.

    Exits with 0 when done, 2 on bad input, and 3 if calls failed or the budget ran out.
    """
    from itemlint.cli.runtime import run_flow
    from itemlint.config import overrides

    if reviews == bool(labels):
        raise ConfigError("Name a label file, or pass --reviews with no file.")
    config = overrides.with_judge(overrides.starting_config(config_file), judge, api_base)
    config = overrides.with_settings(config, concurrency=concurrency, sample=sample, max_cost=max_cost)
    folder = Home.at(home)
    outcome = run_flow(
        "itemlint.flows.calibrate:calibrate",
        folder,
        labels=str(labels.expanduser().resolve()) if labels else None,
        config=config,
        home=str(folder.root),
        check=check,
        benchmark=benchmark,
        web_search=web_search,
    )
    _print_agreement(folder, outcome.run_id)
    for line in filter(None, (outcome.spent, *outcome.problems)):
        say(line)
    raise typer.Exit(outcome.exit_code)


def _print_agreement(home: Home, run_id: str) -> None:
    from itemlint.tasks.warehouse.connection import open_published

    with closing(open_published(home)) as db:
        rows: list[tuple[Any, ...]] = db.execute(_ROWS, [run_id]).fetchall()
    for label_set, own in groupby(rows, key=lambda row: row[0]):
        say(f"\nAgreement with the labels: {label_set}", style="bold")
        print_table(_HEADER, (["" if cell is None else cell for cell in row[1:]] for row in own))
    say()
    if any(row[1] == "pooled" for row in rows):
        say("pooled is all rules together, with unchecked counted as not flagged.")
    if any(row[1].startswith(" ") for row in rows):
        say("An indented row is one source's own word, whether or not it decides.")
    say(f"Stored in judge_agreement as run {run_id}. The table corrected_rates applies it to judged rates.")
