"""What the calls that are not in the cache will take."""

from typing import Any

import polars as pl

from itemlint.tasks.llm.call import Call
from itemlint.tasks.llm.chat import ChatCall
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.pricing import BATCH_DISCOUNT, rates

# An allowance, not a measurement: tokens are counted with cl100k, and each model has a tokenizer of its own.
TOKENIZER_MARGIN = 0.15

_KEYS = ("benchmark", "purpose", "model")
_COUNTS = ("cached", "calls_low", "calls_high", "tokens_low", "tokens_high")
_DOLLARS = ("dollars_low", "dollars_high")
_SCHEMA = dict.fromkeys(_KEYS, pl.String()) | dict.fromkeys((*_COUNTS, *_DOLLARS), pl.Float64())


def estimate(engine: Engine) -> pl.DataFrame:
    """A row per benchmark, purpose and model, from a dry engine that the audit's calls have gone through.

    The low end holds the calls that are certain. The high end adds all that their replies may lead to.
    """
    lengths = engine.cache.mean_completion_tokens()
    rows: list[tuple[object, ...]] = [(*key, count, 0, 0, 0, 0, 0, 0) for key, count in engine.hits.items()]
    for benchmark, first in engine.pending.values():
        rows.append((benchmark, first.request.purpose, first.name, 0, 1, 1, *_amounts(first, lengths)))
        for call in _follow_ups(engine, first):
            _, tokens, _, dollars = _amounts(call, lengths)
            rows.append((benchmark, call.request.purpose, call.name, 0, 0, 1, 0, tokens, 0, dollars))
    return summed(pl.DataFrame(rows, _SCHEMA, orient="row"), *_KEYS)


def summed(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """One unknown price makes a sum of dollars unknown."""
    sums = [
        pl.col(_COUNTS).sum().round().cast(pl.Int64),
        *(pl.when(~pl.col(name).has_nulls()).then(pl.col(name).sum()).alias(name) for name in _DOLLARS),
    ]
    return rows.group_by(keys).agg(sums).sort(keys) if keys else rows.select(sums)


def _follow_ups(engine: Engine, call: Call[Any]) -> list[Call[Any]]:
    calls = map(engine.call, call.request.follow_ups)
    return [each for follow_up in calls for each in (follow_up, *_follow_ups(engine, follow_up))]


def _amounts(call: Call[Any], lengths: dict[str, float]) -> tuple[float, float, float | None, float | None]:
    """Prompt tokens, low and high, and dollars, low and high."""
    if not isinstance(call, ChatCall):
        return 0, 0, call.most_cost(), call.most_cost()
    fewest, most = call.message_tokens() * (1 - TOKENIZER_MARGIN), call.prompt_tokens() * (1 + TOKENIZER_MARGIN)
    if (prices := rates(call.request.model)) is None:
        return fewest, most, None, None
    # Replies are as long as those to the same prompt have been. With none to go by, they may fill their room.
    usual = lengths.get(call.prompt_hash or "")
    shortest, longest = (usual * 0.5, usual * 1.5) if usual else (0, call.max_tokens)
    discount = BATCH_DISCOUNT if call.request.model.batch else 1
    cheapest = prices.cost(fewest, shortest, cached=call.cacheable_tokens())
    return fewest, most, discount * cheapest, discount * prices.cost(most, longest)
