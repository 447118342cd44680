"""A judge answers the most suspect items without seeing the key, which names the kind of error."""

from functools import partial
from typing import Any, Literal, NamedTuple

import polars as pl

from itemlint.config.models import ModelConfig
from itemlint.finding import Finding
from itemlint.item import Item, letter
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome
from itemlint.tasks.checks.label_error.suspect_key import rank_keys
from itemlint.tasks.checks.prompts import as_data, field, lettered, object_schema, position, prompt, shuffled
from itemlint.tasks.llm.request import Caller, NoAnswer, Request, fingerprint

CHECK_ID = "key_review"

Kind = Literal["wrong_key", "several_right", "none_right", "unclear"]


class Review(NamedTuple):
    right: frozenset[int]
    unclear: bool
    reason: str

    def kind(self, keys: frozenset[int]) -> Kind | None:
        if self.unclear:
            return "unclear"
        if self.right == keys:
            return None
        if not self.right:
            return "none_right"
        return "several_right" if len(self.right) > len(keys) else "wrong_key"


async def run(context: Context) -> Outcome:
    settings = context.config.label_error
    if settings.judge is None or (judge := context.config.judge(settings.judge)) is None:
        raise NotAskedFor("Set label_error.judge to have a judge review the most suspect keys.")
    items = context.benchmark.items
    ranked, _ = rank_keys(context.benchmark)
    doubted = ranked.filter(
        pl.col("n_key") < pl.col("n_models"), pl.col("item_id").is_in([it.item_id for it in items if it.keys])
    )
    top = set(doubted.sort("score", "item_id", descending=[True, False])["item_id"].head(settings.review_top))
    suspects = [item for item in items if item.item_id in top]
    reviews = await context.llm.each(suspects, partial(review_key, judge, context.llm), "Reviewing keys")
    passed_over = "Not among the most suspect keys; see label_error.review_top."
    rest = [Finding(item.item_id, CHECK_ID, "unchecked", passed_over) for item in items if item.item_id not in top]
    return Outcome([*reviews, *rest])


async def review_key(judge: ModelConfig, llm: Caller, item: Item) -> Finding:
    order = shuffled(item)
    choices = lettered(item, order)
    schema = object_schema(
        reason={"type": "string"},
        unclear={"type": "boolean"},
        right={"type": "array", "items": {"type": "string", "enum": list(choices)}},
    )
    user = as_data(question=item.full_question, choices=choices)
    answer = await llm.ask(
        Request(judge, CHECK_ID, item.item_id, prompt(CHECK_ID), user, partial(_parse, order), 400, schema)
    )
    source, mark = f"judge:{judge.name}", fingerprint(judge, prompt(CHECK_ID))
    if isinstance(answer, NoAnswer):
        return answer.finding(item.item_id, CHECK_ID, source)._replace(fingerprint=mark, from_predictions=True)
    review = answer.value
    kind = review.kind(frozenset(item.keys))
    right = [letter(at) for at in sorted(review.right)]
    verdict = kind.replace("_", " ").capitalize() if kind else "The key stands"
    return Finding(
        item.item_id,
        CHECK_ID,
        "flagged" if kind else "clear",
        f"{verdict}: the judge accepts {', '.join(right) or 'no choice'}.",
        source=source,
        # The reason names choices by the letters that the judge saw.
        details={"kind": kind, "right": right, "reason": review.reason, "shown": [letter(at) for at in order]},
        suggested_answer=",".join(right) if kind == "wrong_key" else None,
        fingerprint=mark,
        request_hashes=(answer.request_hash,),
        from_predictions=True,
    )


def _parse(order: list[int], reply: Any) -> Review:
    right = frozenset(position(said, order) for said in field(reply, "right", list))
    return Review(right, field(reply, "unclear", bool), field(reply, "reason", str))


CHECK = Check(CHECK_ID, "label_error", run)
