"""The time and memory that all statistics take on MMLU-Pro's 29 models, and on ten times its items.

python benchmarks/statistics_speed.py [--data DIR]
"""

import argparse
import tempfile
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from common import DATA, print_hardware

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.finding import Label
from itemlint.home import Home
from itemlint.tasks.checks.runner import label_findings
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.stats.compute import add_statistics
from itemlint.tasks.warehouse.workspace import Workspace

# Made-up flags for every flaw, so that every test runs and the ladder has all the rungs that choices allow.
FLAG_RATES = {"contamination": 0.3, "shortcut": 0.1, "writing": 0.4, "label_error": 0.05, "duplicate": 0.02}


def flagged_at_random(benchmark):
    rng = np.random.default_rng(0)
    labels = [
        Label(
            item.item_id, flaw, flaw, draw < rate, None, "A" if flaw == "label_error" and draw < rate / 2 else None
        )
        for flaw, rate in FLAG_RATES.items()
        for item, draw in zip(benchmark.items, rng.random(len(benchmark.items)).tolist(), strict=True)
    ]
    return replace(benchmark, labels=labels)


def repeated(benchmark, times):
    items = [replace(item, item_id=f"{item.item_id}-{n}") for n in range(times) for item in benchmark.items]
    copies = [benchmark.predictions.with_columns(pl.col("item_id") + f"-{n}") for n in range(times)]
    return replace(benchmark, items=items, predictions=pl.concat(copies))


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return f"{time.perf_counter() - wall:5.1f} s ({time.process_time() - cpu:.1f} s of CPU)"


def measure(benchmark, resamples):
    config = Config(statistics={"resamples": resamples})
    with closing(Workspace(benchmark.name, config)) as space:
        space.add_inputs(benchmark)
        space.add({"raw_findings": label_findings(benchmark.labels)})
        marts = timed(space.build_marts)
        statistics = timed(lambda: add_statistics(space, benchmark, config))
        health = space.table("benchmark_health").row(0, named=True)
        # In a short run of its own, since tracing is slow. Draws are made in blocks, so more take no more memory.
        tracemalloc.start()
        add_statistics(space, benchmark, Config(statistics={"resamples": 100}))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    print(
        f"{health['n_items']:7,} items, {resamples:6,} resamples: marts {marts}, statistics {statistics}, "
        f"arrays peak at {peak / 1e6:.0f} MB; {health['n_models']} models ranked on {health['n_ranked_items']:,} "
        f"items, guess floor {health['guess_floor']:.4f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=DATA)
    folder = parser.parse_args().data / "mmlu_pro"
    entry = BenchmarkConfig(path=str(folder / "items.jsonl"), predictions=folder / "predictions.parquet")
    with tempfile.TemporaryDirectory() as home:
        benchmark = load_benchmark(entry, Home.at(home))
    print_hardware()
    default = Config().statistics.resamples
    for times, resamples in ((1, default), (1, 10_000), (10, default)):
        measure(flagged_at_random(repeated(benchmark, times)), resamples)


if __name__ == "__main__":
    main()
