"""Options that several commands share."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from itemlint.config.root import Config

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", envvar="ITEMLINT_HOME", metavar="DIR", help="Where all state lives.", show_default=".itemlint"
    ),
]
ConfigArgument = Annotated[
    Path | None,
    typer.Argument(metavar="[CONFIG.yaml]", help="The config file.", show_default="the bundled example"),
]
JudgeOption = Annotated[
    str | None, typer.Option("--judge", metavar="MODEL", help="A LiteLLM model name, or a judge of the config.")
]
ApiBaseOption = Annotated[str | None, typer.Option("--api-base", metavar="URL", help="The judge's endpoint.")]


def _config_from_flags(
    config_file: ConfigArgument = None,
    benchmark: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A file, folder, glob, hf:// dataset, or a name in the config or catalogue."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The benchmark's name.", show_default="the file's stem")] = None,
    predictions: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Models' answers or an evaluation log. Repeatable.")
    ] = None,
    labels: Annotated[list[str] | None, typer.Option(metavar="PATH", help="People's labels on the items.")] = None,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Training text to look for items in.")
    ] = None,
    judge: JudgeOption = None,
    api_base: ApiBaseOption = None,
    concurrency: Annotated[int | None, typer.Option(metavar="N", help="The most calls in flight.")] = None,
    checks: Annotated[
        str | None,
        typer.Option(metavar="FAMILY,…", help="Some of contamination, shortcut, writing, label_error, duplicate."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Spend calls on only N items a benchmark.")
    ] = None,
    max_cost: Annotated[float | None, typer.Option(metavar="USD", help="The most that the run may spend.")] = None,
) -> "Config":
    from itemlint.config import overrides

    own_input = bool(benchmark or predictions)
    config = overrides.starting_config(config_file, use_example=not own_input)
    config = overrides.with_inputs(config, benchmark or [], name, predictions or [], labels or [])
    config = overrides.with_judge(config, judge, api_base)
    config = overrides.with_settings(
        config,
        corpus=corpus,
        concurrency=concurrency,
        checks=None if checks is None else [family.strip() for family in checks.split(",")],
        sample=sample,
        max_cost=max_cost,
    )
    if not (own_input or config_file):
        print("No config or --benchmark was given, so this is the bundled, made-up example.", file=sys.stderr)
    return config


def takes_audit_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments of `run`. It gets them as its parameter `config`, resolved and checked."""
    flags = inspect.signature(_config_from_flags).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "config"]

    @wraps(command)
    def with_flags(**given: Any) -> None:
        config = _config_from_flags(**{name: given.pop(name) for name in flags})
        command(config=config, **given)

    required = [p for p in own if p.default is p.empty]
    parameters = [*required, *flags.values(), *(p for p in own if p not in required)]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_flags
