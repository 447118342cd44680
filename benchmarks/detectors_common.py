"""What the parts of detectors.py share."""

import tempfile
from functools import cache

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.checks.base import Context
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.validation import check_bounds

_FILES = {
    "mmlu_redux": {"path": "items.jsonl", "predictions": "predictions.csv", "labels": "expert_labels.csv"},
    "mmlu_pro": {"path": "items.jsonl", "predictions": "predictions.parquet"},
}


@cache
def load(data, name):
    files = {key: str(data / name / file) for key, file in _FILES.get(name, {"path": ""}).items()}
    with tempfile.TemporaryDirectory() as home:
        return load_benchmark(BenchmarkConfig(name=name, **files), Home.at(home), validate=check_bounds)


def outcome(module, bench):
    return module.CHECK.run(Context(bench, Config(), None))


def flags(said):
    return [finding.item_id for finding in said.findings if finding.status == "flagged"]
