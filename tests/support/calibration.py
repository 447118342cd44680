"""Label files, and calibration without Prefect."""

import asyncio
import json

from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.calibration.agreement import agreement
from itemlint.tasks.calibration.labels import LabelledItems, read_labelled_items
from itemlint.tasks.calibration.trial import for_calibration, narrowed, run_trial
from itemlint.tasks.llm.engine import Engine


def row(question, label, **rest):
    return {"question": question, "choices": ["tin", "iron", "gold"], "answer": "A", "label": label, **rest}


def label_file(folder, rows, name="labels.jsonl"):
    (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / name


def calibrated(labels, folder, config=None, check=None):
    """The Agreement of a label file, or of LabelledItems."""
    config = for_calibration(config or Config())
    if not isinstance(labels, LabelledItems):
        labels = read_labelled_items(str(labels), config, check)

    async def trial():
        async with Engine(config, Home(folder)) as engine:
            return await run_trial(narrowed(labels, config, check), config, engine)

    return agreement(asyncio.run(trial()), labels.path, config)
