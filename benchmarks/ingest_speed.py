"""How long reading takes: `itemlint preview`, and MMLU-Pro's predictions at their own size and ten times that.

uv run python benchmarks/ingest_speed.py [--data DIR]
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl
from common import DATA, ITEMLINT, print_hardware

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.home import Home
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.validation import check_bounds

WRITERS = {"parquet": pl.DataFrame.write_parquet, "csv": pl.DataFrame.write_csv, "jsonl": pl.DataFrame.write_ndjson}


def time_preview(path):
    """The best of three, as wall and CPU seconds."""
    times = []
    for _ in range(3):
        before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        subprocess.run([*ITEMLINT, "preview", path], check=True, stdout=subprocess.DEVNULL)
        times.append((time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))
    return min(times)


def time_load(home, **settings):
    start, cpu = time.perf_counter(), time.process_time()
    benchmark = load_benchmark(BenchmarkConfig(**settings), home, validate=check_bounds)
    return benchmark.predictions.height, time.perf_counter() - start, time.process_time() - cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    data = parser.parse_args().data
    print_hardware()
    print(
        "preview of 1,000 items: {:.2f} s, {:.2f} s of CPU".format(
            *time_preview(data / "benchmarks" / "mmlu.jsonl")
        )
    )
    items = str(data / "mmlu_pro" / "items.jsonl")
    answers = pl.read_parquet(data / "mmlu_pro" / "predictions.parquet")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        print("12,032 items alone: {1:.2f} s, {2:.2f} s of CPU".format(*time_load(home, path=items)))
        for format, write in WRITERS.items():
            cpus = []
            for copies in (1, 10):
                path = Path(folder, f"answers.{format}")
                write(pl.concat(answers.with_columns(pl.col("model") + f"-{n}") for n in range(copies)), path)
                n_rows, wall, cpu = time_load(home, path=items, predictions=str(path))
                print(f"with {n_rows:,} predictions as {format}: {wall:.2f} s, {cpu:.2f} s of CPU")
                cpus.append(cpu)
            print(f"  ten times the rows take {cpus[1] / cpus[0]:.1f} times the CPU")


if __name__ == "__main__":
    main()
