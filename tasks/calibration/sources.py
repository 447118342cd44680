"""Where a calibration's labels come from: a file or the imported reviews, alone or on a whole benchmark."""

from dataclasses import replace

from itemlint.benchmark import Benchmark
from itemlint.config import overrides
from itemlint.config.benchmark import BenchmarkConfig, LabelsFile
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.tasks.calibration.labels import (
    REVIEWS,
    LabelledItems,
    from_reviews,
    known_checks,
    on_benchmark,
    read_labelled_items,
)
from itemlint.tasks.calibration.trial import narrowed
from itemlint.tasks.grading.grade import grade_benchmark
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.review.labels import reviewed_items, standing_labels
from itemlint.tasks.warehouse.readback import audited, published


def read_labels(
    path: str | None, config: Config, home: Home, check: str | None, benchmark: str | None, web_search: bool
) -> LabelledItems:
    """With no `path`, the imported reviews."""
    if benchmark:
        entry = overrides.benchmark_entry(config, benchmark)
        labelled = _file_on(entry, path, config, home) if path else _reviews_on(entry, config, home)
    else:
        labelled = read_labelled_items(path, config, check) if path else from_reviews(reviewed_items(home), config)
    if web_search:
        allowed = labelled.benchmark.config.model_copy(update={"web_search": True})
        labelled = replace(labelled, benchmark=replace(labelled.benchmark, config=allowed))
    return narrowed(labelled, config, check)


def _file_on(entry: BenchmarkConfig, path: str, config: Config, home: Home) -> LabelledItems:
    source = next((known for known in entry.labels if known.path == path), LabelsFile(path=path))
    return on_benchmark(path, _load(entry, [source], config, home))


def _reviews_on(entry: BenchmarkConfig, config: Config, home: Home) -> LabelledItems:
    with published(home) as query:
        audited(query, [entry.name])
        benchmark = _load(entry, [], config, home)
        reviews = standing_labels(query, entry.name, benchmark.items)
    known = known_checks(config)
    if unknown := sorted({review.check_id for review in reviews} - known.keys()):
        raise InputError(f"Some reviews are about {', '.join(unknown)}. Pass the --config that has those rules.")
    if not reviews:
        raise InputError(f"No imported review is about an item of {entry.name}. Run `itemlint review import`.")
    return on_benchmark(REVIEWS, replace(benchmark, labels=reviews), entry.name)


def _load(entry: BenchmarkConfig, labels: list[LabelsFile], config: Config, home: Home) -> Benchmark:
    entry = entry.model_copy(update={"labels": labels})
    return grade_benchmark(load_benchmark(entry, home, config.writing.rulebook()))
