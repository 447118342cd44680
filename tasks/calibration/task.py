"""Calibration as Prefect tasks."""

from collections.abc import Sequence
from dataclasses import replace

from itemlint.config import overrides
from itemlint.config.benchmark import LabelsFile
from itemlint.config.root import Config
from itemlint.finding import Finding
from itemlint.home import Home
from itemlint.tasks.calibration.agreement import Agreement, agreement
from itemlint.tasks.calibration.labels import LabelledItems, from_reviews, on_benchmark, read_labelled_items
from itemlint.tasks.calibration.trial import narrowed, run_trial
from itemlint.tasks.door import door
from itemlint.tasks.grading.grade import grade_benchmark
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.review.labels import reviewed_items


@door("read labels")
def read_labels(
    path: str | None, config: Config, home: Home, check: str | None, benchmark: str | None, web_search: bool
) -> LabelledItems:
    if path is None:
        labelled = from_reviews(reviewed_items(home), config)
    elif benchmark:
        entry = overrides.benchmark_entry(config, benchmark)
        source = next((known for known in entry.labels if known.path == path), LabelsFile(path=path))
        entry = entry.model_copy(update={"labels": [source]})
        labelled = on_benchmark(path, grade_benchmark(load_benchmark(entry, home, config.writing.rulebook())))
    else:
        labelled = read_labelled_items(path, config, check)
    if web_search:
        allowed = labelled.benchmark.config.model_copy(update={"web_search": True})
        labelled = replace(labelled, benchmark=replace(labelled.benchmark, config=allowed))
    return narrowed(labelled, config, check)


@door("{labelled.benchmark.name}: check and compare")
async def compare(
    labelled: LabelledItems, config: Config, engine: Engine, corpus_findings: Sequence[Finding]
) -> Agreement:
    return agreement(await run_trial(labelled, config, engine, corpus_findings), labelled.path, config)
