"""A judge compares models' answers two at a time, in both orders (Zheng et al. 2023)."""

import asyncio
from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import polars as pl

from itemlint.benchmark import DEFAULT_VARIANT, Benchmark, Tables
from itemlint.config.models import ModelConfig
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.hashing import digest
from itemlint.item import Item
from itemlint.tasks.checks.prompts import as_data, field, object_schema, prompt
from itemlint.tasks.llm.request import Answer, Caller, NoAnswer, Request
from itemlint.tasks.pairwise.ratings import ratings

PURPOSE = "pairwise"

_PLACES = ("first", "second", "tie")
_SCHEMA = object_schema(reason={"type": "string"}, better={"type": "string", "enum": list(_PLACES)})
_MAX_TOKENS = 300
_STAND_IN = "An answer of a few paragraphs. " * 40


class Verdict(NamedTuple):
    better: str
    reason: str


async def judge_pairs(benchmark: Benchmark, config: Config, llm: Caller) -> Tables:
    items = [item for item in benchmark.items if not item.choices]
    if not items or (judge := _judge(config)) is None:
        return {}
    answers = _answers(benchmark)

    async def compare_all(item: Item) -> list[dict[str, Any]]:
        said = answers.get(item.item_id, {})
        pairs = sorted(
            combinations(sorted(said), 2), key=lambda pair: digest(config.seed, item.full_question, pair)
        )
        drawn = sorted(pairs[: config.pairwise.max_pairs])
        found = await asyncio.gather(*(_compare(item, said[a], said[b], judge, llm) for a, b in drawn))
        return [
            {"item_id": item.item_id, "model_a": a, "model_b": b} | row
            for (a, b), row in zip(drawn, found, strict=True)
        ]

    rows = [row for compared in await llm.each(items, compare_all, "pairwise judge") for row in compared]
    if not rows:
        message = "The pairwise judge had nothing to compare: no open-ended item has answers from two models."
        return {"warnings": pl.DataFrame({"message": [message]})}
    verdicts = pl.DataFrame(rows, infer_schema_length=None, schema_overrides={"outcome": pl.String})
    return {
        "pairwise_verdicts": verdicts.with_columns(judge=pl.lit(judge.name)),
        "pairwise_ratings": ratings(verdicts),
    }


def stand_ins(item: Item, config: Config, n_models: int) -> list[Request[Verdict]]:
    """The most calls that one more model's answer to an open-ended item can lead to, for `plan`."""
    if (judge := _judge(config)) is None:
        return []
    return [_request(item, _STAND_IN, _STAND_IN, judge)] * 2 * min(config.pairwise.max_pairs, n_models - 1)


def _judge(config: Config) -> ModelConfig | None:
    if not config.pairwise.enabled:
        return None
    if not config.judges:
        raise ConfigError("`pairwise` is enabled, and there is no judge. Add one under `judges`, or pass --judge.")
    return config.judge(config.pairwise.judge)


def _answers(benchmark: Benchmark) -> Mapping[str, Mapping[str, str]]:
    """By item and model, from the first epoch. An unreadable reply is an empty answer; a bare score is none."""
    given = (
        benchmark.predictions.filter(
            pl.col("variant") == DEFAULT_VARIANT, pl.col("prediction").is_not_null() | pl.col("unparsed")
        )
        .group_by("item_id", "model")
        .agg(pl.col("prediction").fill_null("").str.strip_chars().sort_by("epoch").first())
        .group_by("item_id")
        .agg("model", "prediction")
    )
    return {item_id: dict(zip(models, texts, strict=True)) for item_id, models, texts in given.iter_rows()}


async def _compare(item: Item, a: str, b: str, judge: ModelConfig, llm: Caller) -> dict[str, Any]:
    row: dict[str, Any] = {"length_a": len(a), "length_b": len(b), "outcome": None}
    if a == b:
        return row | {"status": "identical"}
    replies = await asyncio.gather(llm.ask(_request(item, a, b, judge)), llm.ask(_request(item, b, a, judge)))
    verdicts = [reply.value for reply in replies if isinstance(reply, Answer)]
    if failures := [reply for reply in replies if isinstance(reply, NoAnswer)]:
        failure = min(failures, key=lambda failure: failure.kind != "error").finding(
            item.item_id, PURPOSE, judge.name
        )
        return row | {"status": failure.status, "evidence": failure.evidence}

    forward = dict(zip(_PLACES, ("a", "b", "tie"), strict=True))[verdicts[0].better]
    backward = dict(zip(_PLACES, ("b", "a", "tie"), strict=True))[verdicts[1].better]
    return row | {
        "status": "agreed" if forward == backward else "disagreed",
        "outcome": forward if forward == backward else None,
        "with_a_first": forward,
        "with_b_first": backward,
        "evidence": f"With a first: {verdicts[0].reason} With b first: {verdicts[1].reason}",
        "request_hashes": [reply.request_hash for reply in replies],
    }


def _request(item: Item, first: str, second: str, judge: ModelConfig) -> Request[Verdict]:
    shown = as_data(question=item.full_question, reference=item.reference, first=first, second=second)
    return Request(judge, PURPOSE, item.item_id, prompt(PURPOSE), shown, _parse, _MAX_TOKENS, _SCHEMA)


def _parse(reply: Any) -> Verdict:
    if (better := field(reply, "better", str)) not in _PLACES:
        raise ValueError(f"expected 'better' to be one of {', '.join(_PLACES)}")
    return Verdict(better, field(reply, "reason", str))
