"""`itemlint preview`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from itemlint.cli.options import HomeOption
from itemlint.home import Home

if TYPE_CHECKING:
    from itemlint.config.benchmark import BenchmarkConfig
    from itemlint.item import Item
    from itemlint.tasks.ingest.items import ItemSet

app = typer.Typer()

_ITEMS_SHOWN = 3
_LINES_SHOWN = 10
_CHARS_SHOWN = 300


@app.command()
def preview(
    path: Annotated[
        str,
        typer.Argument(metavar="PATH", help="A file, folder, glob, hf:// dataset, catalogue name or CONFIG.yaml."),
    ],
    format: Annotated[Literal["text", "json"], typer.Option(help="json is a line for every item.")] = "text",
    name: Annotated[str | None, typer.Option(help="Which benchmark of a config file.")] = None,
    home: HomeOption = None,
) -> None:
    """Show how a benchmark is read, and what was inferred."""
    from itemlint.cli.output import say
    from itemlint.printable import printable
    from itemlint.tasks.ingest.items import read_items

    found = read_items(_benchmark(path, name), Home.at(home))
    if format == "json":
        sys.stdout.writelines(f"{_as_json(item)}\n" for item in found.items)
        print(*map(printable, _summary(found) + _problems(found)), sep="\n", file=sys.stderr)
        return
    say("\n".join(_summary(found)))
    for item in found.items[:_ITEMS_SHOWN]:
        say("\n" + "\n".join(_shown(item)))
    if problems := _problems(found):
        say("\n" + "\n".join(problems), "yellow")


def _benchmark(path: str, name: str | None) -> "BenchmarkConfig":
    from itemlint.config.base import suggest
    from itemlint.config.benchmark import BenchmarkConfig
    from itemlint.errors import ConfigError

    if not path.endswith((".yaml", ".yml")):
        if not path:
            raise ConfigError("PATH is empty.")
        return BenchmarkConfig.model_validate(path)
    from itemlint.config.file import load_config

    known = {benchmark.name: benchmark for benchmark in load_config(Path(path)).benchmarks}
    if name is None and len(known) == 1:
        [name] = known
    if name not in known:
        raise ConfigError(f"{path}: choose a benchmark with --name; {suggest(name or '', list(known))}")
    return known[name]


def _as_json(item: "Item") -> str:
    fields = ("item_id", "question", "choices", "answer", "passage", "category")
    return json.dumps({name: getattr(item, name) for name in fields})


def _summary(found: "ItemSet") -> list[str]:
    items = found.items
    sizes = Counter(len(item.choices) for item in items)
    kinds = [f"{n:,} with {size} choices" if size else f"{n:,} open-ended" for size, n in sorted(sizes.items())]
    odd = {
        "with no key": sum(item.answer is None for item in items),
        "with several keys": sum(len(item.keys) > 1 for item in items),
        "whose key columns disagree": sum(item.key_conflict is not None for item in items),
    }
    kinds += [f"{n:,} {kind}" for kind, n in odd.items() if n]
    lines = [f"{len(items):,} items: {', '.join(kinds)}. {len(found.rejected):,} rows set aside."]
    if found.revision:
        lines.append(f"Commit {found.revision}")
    alike: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for file, inferred in found.inferred.items():
        alike.setdefault(tuple(inferred.items()), []).append(file)
    for roles, files in alike.items():
        lines.append(files[0] + (f" and {len(files) - 1} more" if len(files) > 1 else ""))
        lines += [f"  {role:<9}{taken}" for role, taken in roles]
    return lines


def _shown(item: "Item") -> list[str]:
    from itemlint.item import letter

    def short(text: str) -> str:
        return (text if len(text) <= _CHARS_SHOWN else f"{text[:_CHARS_SHOWN]}…").replace("\n", "\n    ")

    lines = [item.item_id + (f" ({item.category})" if item.category else "")]
    lines += [f"  {short(text)}" for text in (item.passage, item.question) if text]
    lines += [
        f"  {'*' if n in item.keys else ' '} {letter(n)}  {short(text)}" for n, text in enumerate(item.choices)
    ]
    return lines + ([f"  * {short(item.reference)}"] if item.reference else [])


def _problems(found: "ItemSet") -> list[str]:
    from itemlint.tasks.ingest.containers.table import place

    lines = [f"Set aside {place(row)}: {row.reason}" for row in found.rejected[:_LINES_SHOWN]]
    if len(found.rejected) > _LINES_SHOWN:
        lines.append(f"Set aside {len(found.rejected) - _LINES_SHOWN:,} more rows.")
    return lines + [f"Warning: {warning}" for warning in found.warnings]
