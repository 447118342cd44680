"""`itemlint repair`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from itemlint.cli.options import ApiBaseOption, HomeOption, JudgeOption
from itemlint.home import Home

if TYPE_CHECKING:
    from itemlint.tasks.repair.run import RepairOutcome

app = typer.Typer()

_LAST_ATTEMPTS = "select arg_max(status, attempt) as status from repairs where run_id = ? group by item_id"


@app.command()
def repair(
    config_file: Annotated[
        Path | None,
        typer.Argument(metavar="[CONFIG.yaml]", help="The judges and rules.", show_default="as in the last audit"),
    ] = None,
    benchmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="An audited benchmark.", show_default="the only one")
    ] = None,
    mode: Annotated[
        Literal["fix", "distractors", "bloom"],
        typer.Option(help="Fix flagged items, add distractors, or raise the level on Bloom's taxonomy."),
    ] = "fix",
    flaw: Annotated[
        str | None, typer.Option(help="Take only the items with this flaw, or this check's flag.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most items.")] = 100,
    add: Annotated[int, typer.Option(metavar="N", min=1, max=20, help="How many distractors to add.")] = 2,
    judge: JudgeOption = None,
    api_base: ApiBaseOption = None,
    max_cost: Annotated[float | None, typer.Option(metavar="USD", help="The most that the run may spend.")] = None,
    home: HomeOption = None,
) -> None:
    """Have a model rewrite items, and keep the rewrites that pass an audit of their own.

    Exits with 0 when done, 2 on bad input, and 3 if some rewrites could not be verified.
    """
    from itemlint.cli.runtime import run_flow
    from itemlint.config import overrides
    from itemlint.config.file import load_config
    from itemlint.tasks.repair.cases import Order, check_order, choose_models
    from itemlint.tasks.warehouse.readback import only_audited, published, stored_config

    folder = Home.at(home)
    with published(folder) as query:
        order = Order(only_audited(query, [benchmark] if benchmark else []), mode, flaw, limit, add)
        check_order(query, order)
        config = load_config(config_file) if config_file else stored_config(query, order.benchmark)
    config = overrides.with_settings(overrides.with_judge(config, judge, api_base), max_cost=max_cost)
    choose_models(config)
    outcome = run_flow("itemlint.flows.repair:repair", folder, config=config, order=order, home=str(folder.root))
    _summarize(folder, outcome, f" --home {shlex.quote(str(home))}" if home else "")
    raise typer.Exit(outcome.exit_code)


def _summarize(home: Home, outcome: "RepairOutcome", home_flag: str) -> None:
    from itemlint.cli.output import say
    from itemlint.tasks.warehouse.readback import published

    with published(home) as query:
        counts = Counter(query(_LAST_ATTEMPTS, outcome.run_id)["status"].sort())
    [name] = outcome.benchmarks
    if not counts:
        say(f"{name}: no item is waiting for this repair.")
        return
    say(f"{name}: " + ", ".join(f"{count:,} {status}" for status, count in counts.items()) + f". {outcome.spent}")
    if outcome.n_waiting:
        say(f"{outcome.n_waiting:,} more items are waiting. Run again, or raise --limit.")
    for problem in outcome.problems:
        say(problem, "yellow")
    say(f'To read them: itemlint sql "select item_id, status, reason, question, choices from repairs"{home_flag}')
    if counts["accepted"]:
        say(f"To use them: itemlint export repaired.jsonl --benchmark {shlex.quote(name)} --repairs{home_flag}")
