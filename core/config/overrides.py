"""Flags and form fields as changes to a config."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from itemlint.config.base import Section, suggest
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.file import amend, load_config
from itemlint.config.root import Config
from itemlint.errors import ConfigError


def example_path() -> Path:
    return Path(str(files("itemlint.configs") / "example" / "audit.yaml")).resolve()


def starting_config(path: Path | None, *, use_example: bool = False) -> Config:
    if path is None and not use_example:
        return Config()
    return load_config(path or example_path())


def with_inputs(
    config: Config, benchmarks: Sequence[str], name: str | None, predictions: Sequence[str], labels: Sequence[str]
) -> Config:
    """`benchmarks` replace those of the config, or pick from them by name. The rest needs a single benchmark."""
    known = {benchmark.name: _written(benchmark) for benchmark in config.benchmarks}
    entries = [known.get(source, {"path": source}) for source in benchmarks] or list(known.values())
    if not entries and predictions:
        entries = [{"name": Path(predictions[0]).absolute().stem}]
    if not entries:
        raise ConfigError("Nothing to audit: list `benchmarks:` in the config, or pass --benchmark.")
    if name or predictions or labels:
        if len(entries) > 1:
            raise ConfigError(
                "--name, --predictions and --labels are about one benchmark; choose it with --benchmark."
            )
        entry = entries[0]
        entry["predictions"] = [*entry.get("predictions", []), *predictions]
        entry["labels"] = [*entry.get("labels", []), *labels]
        entry |= {"name": name} if name else {}
    changed = amend(config, {"benchmarks": entries})
    audited = {benchmark.name for benchmark in changed.benchmarks}
    for gate in config.gates if audited - known.keys() else ():
        if gate.benchmarks and audited.isdisjoint(gate.benchmarks):
            raise ConfigError(
                f"The gate for {', '.join(gate.benchmarks)} would not apply to {', '.join(sorted(audited))}. "
                "Give the benchmark that name with --name, or list it in the gate."
            )
    return changed


def benchmark_entry(config: Config, source: str) -> BenchmarkConfig:
    """The config's benchmark of that name, else one at that path. For commands to which gates do not apply."""
    named = next((benchmark for benchmark in config.benchmarks if benchmark.name == source), None)
    return named or amend(config, {"benchmarks": [{"path": source}]}).benchmarks[0]


def only_benchmarks(config: Config, names: Sequence[str]) -> Config:
    """Keep the named benchmarks; with no names, all."""
    known = [benchmark.name for benchmark in config.benchmarks]
    for name in names:
        if name not in known:
            raise ConfigError(f"the config has no benchmark '{name}'; {suggest(name, known)}")
    return with_inputs(config, names, None, [], [])


def with_judge(config: Config, judge: str | None, api_base: str | None = None) -> Config:
    """Put a judge first, which makes it the default. `api_base` goes to whichever judge is first."""
    judges = {known.name: _written(known) for known in config.judges}
    if judge not in judges:  # its model names a judge too, or the items would go past that judge's endpoint
        judge = next((known.name for known in config.judges if known.model == judge), judge)
    entries = [judges.pop(judge, {"model": judge})] if judge else []
    entries += judges.values()
    if api_base:
        if not entries:
            raise ConfigError("--api-base is the judge's endpoint, so it needs --judge.")
        entries[0]["api_base"] = api_base
    return amend(config, {"judges": entries})


def with_settings(config: Config, *, corpus: Sequence[str] | None = None, **settings: object) -> Config:
    """Replace the top-level keys that are given and not None."""
    if corpus:
        settings["contamination"] = _written(config.contamination) | {"corpus": corpus}
    return amend(config, {key: value for key, value in settings.items() if value is not None})


def with_lower_ceiling(config: Config, max_cost: float | None) -> Config:
    """A form may lower the config's budget, and not raise it."""
    ceilings = [cost for cost in (max_cost, config.max_cost) if cost is not None]
    return with_settings(config, max_cost=min(ceilings, default=None))


def without_batches(config: Config) -> Config:
    """For a command whose user waits for the result. No fingerprint changes."""
    judges = [judge.model_copy(update={"batch": False}) for judge in config.judges]
    return config.model_copy(update={"judges": judges})


def _written(section: Section) -> dict[str, Any]:
    return section.model_dump(exclude_unset=True)
