"""Small inputs for tests, and the audit's stages without Prefect."""

import asyncio

import polars as pl

from itemlint.benchmark import PREDICTION_SCHEMA, Benchmark
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.runner import run_check
from itemlint.tasks.warehouse.workspace import Workspace


def item(item_id="q", question=None, choices=("red", "green", "blue", "black"), key=0, **rest):
    question = f"Which colour is sample {item_id}?" if question is None else question
    return Item(str(item_id), question, tuple(choices), () if key is None else (key,), **rest)


def predictions(items, answers):
    """`answers` gives each model a letter per item: '?' is unparsed, '-' is missing."""
    rows = [
        (
            it.item_id,
            model,
            "default",
            1,
            None if said == "?" else said,
            float(said == it.answer),
            said == "?",
            None,
        )
        for model, letters in answers.items()
        for it, said in zip(items, letters, strict=True)
        if said != "-"
    ]
    return pl.DataFrame(rows, PREDICTION_SCHEMA, orient="row")


def benchmark(items, name="bench", answers=None, **rest):
    if answers:
        rest["predictions"] = predictions(items, answers)
    return Benchmark(rest.pop("config", None) or BenchmarkConfig(name=name, path=f"{name}.jsonl"), items, **rest)


def check_result(check, bench, config=None, llm=None, **rest):
    return asyncio.run(run_check(check, Context(bench, config or Config(), llm, **rest)))


def workspace(bench, findings=None, config=None):
    """The marts of a benchmark, given `findings` as {family: [Finding, ...]}."""
    config = config or Config()
    space = Workspace(bench.name, config)
    space.add_inputs(bench)
    for family, said in (findings or {}).items():
        ids = sorted({finding.check_id for finding in said})
        check = Check(family, family, lambda _, said=said: Outcome(said), lambda _, ids=ids: ids)
        space.add_result(check_result(check, bench, config))
    space.build_marts()
    return space
