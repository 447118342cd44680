"""Calibration as Prefect tasks."""

from collections.abc import Sequence

from itemlint.config.root import Config
from itemlint.finding import Finding
from itemlint.tasks.calibration import sources
from itemlint.tasks.calibration.agreement import Agreement, agreement
from itemlint.tasks.calibration.labels import LabelledItems
from itemlint.tasks.calibration.trial import run_trial
from itemlint.tasks.door import door
from itemlint.tasks.llm.engine import Engine

read_labels = door("read labels")(sources.read_labels)


@door("{labelled.benchmark.name}: check and compare")
async def compare(
    labelled: LabelledItems, config: Config, engine: Engine, corpus_findings: Sequence[Finding]
) -> Agreement:
    return agreement(await run_trial(labelled, config, engine, corpus_findings), labelled.path, config)
