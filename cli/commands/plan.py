"""`itemlint plan`."""

from typing import TYPE_CHECKING, Any

import typer

from itemlint.cli.options import HomeOption, takes_audit_flags
from itemlint.home import Home

if TYPE_CHECKING:
    from itemlint.config.root import Config

app = typer.Typer()


@app.command()
@takes_audit_flags
def plan(config: "Config", home: HomeOption = None) -> None:
    """Show the calls, tokens and dollars that `run` would still spend, and spend none."""
    import asyncio

    from itemlint.cli.output import print_table, say
    from itemlint.flows import plan as flow
    from itemlint.tasks.llm.estimate import summed

    rows = asyncio.run(flow.plan(config, Home.at(home)))
    if rows.is_empty():
        say("This audit makes no calls." + ("" if config.judges else " Add a judge with --judge MODEL."))
        return
    total = summed(rows).row(0, named=True)
    print_table(
        ("benchmark", "check", "model", "cached", "calls", "prompt tokens", "dollars"),
        [
            *([row["benchmark"], row["purpose"], row["model"], *_figures(row)] for row in rows.to_dicts()),
            ["total", "", "", *_figures(total)],
        ],
    )
    say()
    if not total["calls_high"]:
        say("Every reply is in the cache.")
    if total["calls_high"] > total["calls_low"]:
        say("Some calls depend on the replies to others. The high end counts them all.")
    if unpriced := rows.filter(rows["dollars_high"].is_null())["model"].unique().sort().to_list():
        say(f"No price is known for {', '.join(unpriced)}. In the config, set price: {{input: USD, output: USD}}.")
    elif config.max_cost is not None and total["dollars_high"] > config.max_cost:
        will = "will" if total["dollars_low"] > config.max_cost else "may"
        say(f"With --max-cost {config.max_cost:g} this {will} take more than one run.")


def _figures(row: dict[str, Any]) -> list[str]:
    low, high = row["dollars_low"], row["dollars_high"]
    return [
        f"{row['cached']:,}",
        _span(row["calls_low"], row["calls_high"], ","),
        _span(row["tokens_low"], row["tokens_high"], ","),
        "unknown" if high is None else _span(low, high, ",.4f" if 0 < high < 0.1 else ",.2f"),
    ]


def _span(low: float, high: float, style: str) -> str:
    return " to ".join(dict.fromkeys((format(low, style), format(high, style))))
