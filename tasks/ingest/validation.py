"""The suite in configs/expectations/, applied to a batch of items."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any

import yaml

from itemlint.item import Item

Validator = Callable[[Sequence[Item]], dict[int, str]]
"""Gives the reason for each item that fails, by its position in the batch."""

_ONE_CONTEXT = Lock()  # Great Expectations keeps its context in a global, and benchmarks are read on threads


@cache
def _expectations() -> list[dict[str, Any]]:
    suite = yaml.safe_load((files("itemlint.configs") / "expectations" / "items.yaml").read_text("utf-8"))
    return list(suite["expectations"])


def _measures(items: Sequence[Item]) -> dict[str, list[int | None]]:
    """None where a measure does not apply, which every expectation lets pass."""
    return {
        "question_chars": [len(item.full_question.strip()) for item in items],
        "item_chars": [sum(map(len, (item.full_question, item.reference or "", *item.choices))) for item in items],
        "n_choices": [None if item.reference is not None else len(item.choices) for item in items],
        "choice_chars": [len("".join(item.choices).strip()) if item.choices else None for item in items],
    }


def run_suite(items: Sequence[Item]) -> dict[int, str]:
    import great_expectations as gx
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    settings = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    with _ONE_CONTEXT:
        context = gx.get_context(settings, mode="ephemeral")
        asset = context.data_sources.add_pandas("ingest").add_dataframe_asset("items")
        frame = pd.DataFrame(_measures(items), dtype=float)
        batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
        suite = gx.ExpectationSuite("items", [ExpectationConfiguration(**entry) for entry in _expectations()])
        results = batch.validate(suite, result_format="COMPLETE").results
    failing = {
        result.expectation_config.meta["reason"]: result.result["unexpected_index_list"]
        for result in results
        if result.expectation_config
    }
    reasons = [entry["meta"]["reason"] for entry in _expectations()]
    return {int(row): reason for reason in reversed(reasons) for row in failing[reason]}


def check_bounds(items: Sequence[Item]) -> dict[int, str]:
    """What `run_suite` gives, without the seconds that importing its library takes."""
    measures = _measures(items)
    return {
        row: entry["meta"]["reason"]
        for entry in reversed(_expectations())
        for row, value in enumerate(measures[entry["kwargs"]["column"]])
        if value is not None
        and not entry["kwargs"].get("min_value", value) <= value <= entry["kwargs"].get("max_value", value)
    }
