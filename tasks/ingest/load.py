"""A benchmark's config to everything that its files hold."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import BenchmarkConfig, PredictionsFile
from itemlint.config.writing import builtin_rules
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.tasks.ingest.containers.table import place
from itemlint.tasks.ingest.items import ItemSet, read_items
from itemlint.tasks.ingest.labels import read_labels
from itemlint.tasks.ingest.matching import Matcher
from itemlint.tasks.ingest.predictions import report
from itemlint.tasks.ingest.predictions.join import join_run
from itemlint.tasks.ingest.predictions.log_items import items_from_runs
from itemlint.tasks.ingest.predictions.read import read_runs
from itemlint.tasks.ingest.predictions.run import Run
from itemlint.tasks.ingest.validation import Validator, run_suite


def load_benchmark(
    config: BenchmarkConfig, home: Home, rules: Collection[str] | None = None, validate: Validator = run_suite
) -> Benchmark:
    """`rules` are the ids of the writing rules that labels may name; by default the built-in ones."""
    if not config.path and not config.predictions:
        raise InputError(f"The benchmark '{config.name}' needs a `path`, or `predictions` that hold the items.")
    runs = [(source, run) for source in config.predictions for run in read_runs(source, config)]
    found = read_items(config, home, validate) if config.path else items_from_runs([r for _, r in runs], validate)
    train = _train_items(config, home)
    labels = read_labels(config, found.items, builtin_rules() if rules is None else rules)
    benchmark = _with_predictions(Benchmark(config, found.items), runs)
    rejected = [
        *found.rejected,
        *train.rejected,
        *labels.rejected,
        *(row for _, run in runs for row in run.rejected),
    ]
    firsts = {row.file: row for row in reversed(rejected)}
    set_aside = [
        f"{count:,} {'row was' if count == 1 else 'rows were'} set aside, first {place(firsts[file])}: "
        f"{firsts[file].reason}. See rejected_rows."
        for file, count in Counter(row.file for row in rejected).items()
    ]
    return replace(
        benchmark,
        labels=labels.labels,
        train_items=train.items,
        rejected=rejected,
        n_items_rejected=len(found.rejected),
        origin=config.origin or found.origin,
        revision=found.revision,
        warnings=[*found.warnings, *train.warnings, *set_aside, *labels.warnings, *benchmark.warnings],
    )


def _train_items(config: BenchmarkConfig, home: Home) -> ItemSet:
    if config.train is None:
        return ItemSet()
    return read_items(config.model_copy(update={"path": config.train, "split": "train", "key_file": None}), home)


def _with_predictions(benchmark: Benchmark, runs: list[tuple[PredictionsFile, Run]]) -> Benchmark:
    if not runs:
        return benchmark
    matcher = Matcher(benchmark.items)
    used: defaultdict[frozenset[str], Counter[int]] = defaultdict(Counter)
    rows = pl.concat(
        join_run(run, matcher, used[frozenset(run.rows["model"].unique())], source) for source, run in runs
    )
    rows = report.without_look_alikes(rows)
    report.require_a_match(rows)
    return replace(
        benchmark,
        predictions=report.predictions(rows),
        tables=report.tables(rows, len(benchmark.items)),
        warnings=[*(warning for _, run in runs for warning in run.warnings), *report.warnings(rows)],
    )
