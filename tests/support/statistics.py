"""A benchmark's statistics without Prefect."""

import polars as pl

from itemlint.benchmark import PREDICTION_SCHEMA
from itemlint.config.root import Config
from itemlint.tasks.grading.grade import grade_benchmark
from itemlint.tasks.stats.compute import add_statistics
from tests.support import build


def audited(bench, findings=None, **statistics):
    """The workspace of a benchmark, with every statistic in it."""
    config = Config(statistics={"resamples": 1000, **statistics})
    bench = grade_benchmark(bench)
    space = build.workspace(bench, findings, config)
    add_statistics(space, bench, config)
    return space


def keyed(space, table, key, where="true"):
    return {row[key]: row for row in space.query(f"from {table} where {where}").to_dicts()}


def letters(scores):
    """An items-by-models array of right and wrong, as `build.benchmark` takes answers to items whose key is A."""
    return {f"m{n}": "".join("A" if right else "B" for right in column) for n, column in enumerate(scores.T)}


def free_text(items, answers):
    """Ungraded predictions, from each model's text per item."""
    rows = [
        (item.item_id, model, "default", 1, said, None, said is None, None)
        for model, texts in answers.items()
        for item, said in zip(items, texts, strict=True)
    ]
    return pl.DataFrame(rows, PREDICTION_SCHEMA, orient="row")
