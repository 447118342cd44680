"""`itemlint compare`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from itemlint.cli.options import ApiBaseOption, HomeOption, JudgeOption
from itemlint.errors import ExitCode
from itemlint.home import Home

app = typer.Typer()

MAX_CATEGORIES = 8
_VERSION = "A file, folder, glob, hf:// dataset, or a name in the config or catalogue."


@app.command()
def compare(
    old: Annotated[str, typer.Argument(metavar="OLD", help=_VERSION)],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The same, for the later version.")],
    config_file: Annotated[
        Path | None, typer.Option("--config", metavar="CONFIG.yaml", help="Judges, rules and named benchmarks.")
    ] = None,
    judge: JudgeOption = None,
    api_base: ApiBaseOption = None,
    max_cost: Annotated[float | None, typer.Option(metavar="USD", help="The most that it may spend.")] = None,
    format: Annotated[Literal["table", "json"], typer.Option(help="json also names the items.")] = "table",
    home: HomeOption = None,
) -> None:
    """Match two versions' items, and show the flaws that were fixed and those that were introduced.

    Exits with 0 when done, 2 on bad input, and 3 if checks failed or were put off.
    """
    import asyncio

    from itemlint.config import overrides
    from itemlint.tasks.compare.audits import audit_versions, read_version
    from itemlint.tasks.compare.summary import summarize

    config = overrides.with_judge(overrides.starting_config(config_file), judge, api_base)
    config, folder = overrides.with_settings(config, max_cost=max_cost), Home.at(home)
    before, after = read_version(old, config, folder), read_version(new, config, folder)
    summary = summarize(asyncio.run(audit_versions(before, after, config, folder)))
    if format == "json":
        print(json.dumps(summary))
    else:
        _print_items(summary)
        _print_checks(summary)
        _print_categories(summary)
        _print_caveats(summary)
    raise typer.Exit(ExitCode.INCOMPLETE if summary["problems"] else ExitCode.DONE)


def _print_items(summary: dict[str, Any]) -> None:
    from itemlint.cli.output import print_table, say

    say(f"Old: {summary['old']['source']}\nNew: {summary['new']['source']}\n")
    say(
        f"{summary['n_paired']:,} items are in both, {summary['n_unchanged']:,} of them unchanged. "
        f"{len(summary['removed']):,} are only in the old version, and {len(summary['added']):,} only in the new."
    )
    if edited := summary["n_edited"]:
        say("Edited: " + ", ".join(f"{part} in {count:,}" for part, count in edited.items()) + ".")
    say()
    rows = [
        (f"{age}, {scope}", *summary[age][scope].values()) for scope in ("all", "paired") for age in ("old", "new")
    ]
    print_table(["", "items", "choices", "guess floor"], rows if summary["n_paired"] else rows[:2])


def _print_checks(summary: dict[str, Any]) -> None:
    from itemlint.cli.output import print_table, say

    if not summary["checks"]:
        say("\nNo flaw can be compared, as no item was checked in both versions.")
        return
    rows = [
        (
            test["name"] if test["name"] == test["family"] else f"  {test['name']}",
            *(test[name] for name in ("n_pairs", "n_old", "n_new", "n_fixed", "n_introduced")),
            "" if test["p_adjusted"] is None else f"{test['p_adjusted']:.2g}",
            ("better" if test["n_fixed"] > test["n_introduced"] else "worse") if test["significant"] else "",
        )
        for test in summary["checks"]
        if test["n_old"] or test["n_new"] or test["name"] == test["family"]
    ]
    say("\nFlaws of the paired items. p is from McNemar's exact test, with Holm's adjustment.\n")
    print_table(["flaw and check", "pairs", "old", "new", "fixed", "introduced", "p", ""], rows)
    if quiet := len(summary["checks"]) - len(rows):
        say(f"Checks that flag no paired item: {quiet}.")


def _print_categories(summary: dict[str, Any]) -> None:
    from itemlint.cli.output import print_table, say

    mix = summary["categories"]
    if not mix:
        say("\nThe category mix is not compared: that needs categories in both versions.")
        return
    shared = sum(bool(row["old_share"] and row["new_share"]) for row in mix)
    say(
        f"\nThe category mix moved by {summary['category_shift']:.1%} of the items. "
        f"{shared} of the {len(mix)} categories are in both versions."
    )
    if moved := [row for row in mix[:MAX_CATEGORIES] if row["change"]]:
        say()
        rows = [(row["category"], f"{row['old_share']:.1%}", f"{row['new_share']:.1%}") for row in moved]
        print_table(["largest changes", "old", "new"], rows)


def _print_caveats(summary: dict[str, Any]) -> None:
    from itemlint.cli.output import say

    say(f"\nNot compared: {', '.join(summary['not_compared'])}.")
    if summary["spent"]:
        say(summary["spent"])
    for message in (*summary["old"]["warnings"], *summary["new"]["warnings"], *summary["problems"]):
        say(message, "yellow")
