"""Task files for lm-evaluation-harness.

They read prompts that are written out in full, from Parquet. The harness would guess types in CSV or JSON, and
evaluate as Python whatever a template renders to look like a list.
"""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import yaml

from itemlint.item import Item, letter
from itemlint.tasks.files import writing

_MEAN = {"aggregation": "mean", "higher_is_better": True}
_CHOICE = {
    "output_type": "multiple_choice",
    "doc_to_choice": "letters",
    "metric_list": [{"metric": "acc", **_MEAN}],
}
_OPEN = {
    "output_type": "generate_until",
    "generation_kwargs": {"until": ["\n"], "do_sample": False},
    "filter_list": [
        {"name": "stripped", "filter": [{"function": "remove_whitespace"}, {"function": "take_first"}]}
    ],
    "metric_list": [{"metric": "exact_match", **_MEAN}],
}


def write_tasks(folder: Path, name: str, items: Sequence[Item]) -> dict[str, int]:
    """A task for the items with one key, and one for the open-ended. Returns each task's name and size."""
    task = "itemlint_" + re.sub(r"\W", "_", name, flags=re.ASCII)  # never the name of a built-in task
    closed = [
        {
            "id": it.item_id,
            "prompt": _prompt(it),
            "letters": [*map(letter, range(len(it.choices)))],
            "target": it.key,
        }
        for it in items
        if it.key is not None
    ]
    open_ended = [{"id": it.item_id, "prompt": _prompt(it), "target": it.reference} for it in items if it.reference]
    written = {}
    for kind, rows, settings in (("", closed, _CHOICE), ("_open", open_ended, _OPEN)):
        data, file = folder / f"data{kind}.parquet", folder / f"task{kind}.yaml"
        if not rows:
            file.unlink(missing_ok=True)
            data.unlink(missing_ok=True)
            continue
        with writing(data) as draft:
            pl.DataFrame(rows).write_parquet(draft)
        definition = {
            "task": task + kind,
            "dataset_path": "parquet",
            "dataset_kwargs": {"data_files": {"test": glob.escape(str(data.absolute()))}},
            "test_split": "test",
            "doc_to_text": "prompt",
            "doc_to_target": "target",
            **settings,
            "metadata": {"version": 1.0},
        }
        with writing(file) as draft:
            draft.write_text(yaml.safe_dump(definition, sort_keys=False), "utf-8")
        written[task + kind] = len(rows)
    return written


def _prompt(item: Item) -> str:
    """The layout of the harness's own MMLU task."""
    choices = [f"{letter(at)}. {choice}" for at, choice in enumerate(item.choices)]
    return "\n".join([item.full_question.strip(), *choices, "Answer:"])
