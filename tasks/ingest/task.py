"""Ingest as a Prefect task."""

from dataclasses import replace

from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.tasks.door import door
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.review.labels import stored_labels
from itemlint.tasks.warehouse.store import Store


@door("{entry.name}: read and validate")
def ingest(entry: BenchmarkConfig, config: Config, store: Store) -> Benchmark:
    """Imported reviews come after the config's label files, and so outrank them."""
    benchmark = load_benchmark(entry, store.home, config.writing.rulebook())
    return replace(benchmark, labels=[*benchmark.labels, *stored_labels(store, benchmark)])
