"""`itemlint export`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from itemlint.cli.options import HomeOption
from itemlint.errors import InputError
from itemlint.home import Home

app = typer.Typer()


@app.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The .jsonl, .csv or .parquet file to write.")],
    benchmark: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An audited benchmark.", show_default="the only one")
    ] = None,
    drop: Annotated[
        list[str] | None,
        typer.Option(metavar="FLAW,…", help="Flaws or checks whose items go, or none.", show_default="any"),
    ] = None,
    drop_unchecked: Annotated[
        bool, typer.Option("--drop-unchecked", help="Also drop the items on which one of those is not known.")
    ] = False,
    fix_keys: Annotated[bool, typer.Option("--fix-keys", help="Put in the keys that people corrected.")] = False,
    repairs: Annotated[bool, typer.Option("--repairs", help="Put in the rewrites that `repair` accepted.")] = False,
    keep: Annotated[int | None, typer.Option(metavar="N", min=1, help="Keep only the best N items.")] = None,
    by: Annotated[
        Literal["hardest", "discriminating", "informative"] | None,
        typer.Option(help="What best means for --keep.", show_default="informative"),
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write this result table, and no benchmark.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    home: HomeOption = None,
) -> None:
    """Write a cleaned benchmark with its manifest and an lm-eval task, or a result table."""
    from itemlint.cli.output import say

    if table:
        from itemlint.tasks.export.tables import export_table

        if drop or drop_unchecked or fix_keys or repairs or keep or by:
            raise InputError("--table writes a table as it is; of the other flags, only --benchmark narrows it.")
        say(f"Wrote {export_table(Home.at(home), table, file, benchmark or [], force):,} rows to {file}.")
        return

    from itemlint.tasks.export.benchmark import export_benchmark
    from itemlint.tasks.export.cleaning import Recipe

    if by and not keep:
        raise InputError("--by needs --keep N.")
    flaws = list(dict.fromkeys(name.strip() for names in drop or ["any"] for name in names.split(",")))
    recipe = Recipe(
        [] if flaws == ["none"] else flaws, drop_unchecked, fix_keys, repairs, keep, by or "informative"
    )
    _summarize(file, export_benchmark(Home.at(home), file, benchmark or [], recipe, force))


def _summarize(file: Path, manifest: dict[str, Any]) -> None:
    from itemlint.cli.output import say
    from itemlint.tasks.export.benchmark import manifest_path, tasks_folder

    say(f"Wrote {manifest['n_kept']:,} of the {manifest['n_items']:,} items of {manifest['benchmark']} to {file}.")
    if reasons := manifest["n_dropped_for"]:
        say("Dropped, some for several reasons: " + ", ".join(f"{name} {n:,}" for name, n in reasons.items()) + ".")
    if later := sum(bool(item["reasons"][0].get("round")) for item in manifest["dropped"]):
        say(f"{later:,} of them were flagged only when what was left was checked again.")
    if edits := Counter(item["edit"] for item in manifest["edited"]):
        say(f"Keys corrected: {edits['key']:,}. Items rewritten by a model: {edits['rewrite']:,}.")
    for warning in manifest["warnings"]:
        say(warning, "yellow")
    say(f"What changed and why: {manifest_path(file)}")
    if tasks := ",".join(manifest["lm_eval_tasks"]):
        folder = shlex.quote(str(tasks_folder(file)))
        say(f"To run it: lm-eval --model hf --model_args pretrained=MODEL --include_path {folder} --tasks {tasks}")
