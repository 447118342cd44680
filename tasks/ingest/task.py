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
    labels = [*benchmark.labels, *stored_labels(store, benchmark)]
    return replace(benchmark, labels=labels, warnings=[*_namesake(benchmark, store), *benchmark.warnings])


def _namesake(benchmark: Benchmark, store: Store) -> list[str]:
    """Many benchmarks come in a file called test.jsonl, and are named after it."""
    elsewhere = "from items join benchmarks using (benchmark) where benchmark = ? and source is distinct from ?"
    before = store.query(f"select source, content_hash {elsewhere}", benchmark.name, benchmark.config.path)
    if before.is_empty() or set(before["content_hash"]) & {item.content_hash for item in benchmark.items}:
        return []
    return [
        f"These items took the place of those from {before.item(0, 'source') or 'a log'}, which had the same name "
        "and no item in common. The schema history still has their audit. To keep both, give each a --name."
    ]
