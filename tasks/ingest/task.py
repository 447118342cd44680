"""Ingest as a Prefect task."""

from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.door import door
from itemlint.tasks.ingest.load import load_benchmark


@door("{benchmark.name}: read and validate")
def ingest(benchmark: BenchmarkConfig, config: Config, home: Home) -> Benchmark:
    return load_benchmark(benchmark, home, config.writing.rulebook())
