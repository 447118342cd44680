"""The judge that says whether a question guessed from the choices is the real one."""

from typing import Any, NamedTuple

from itemlint.config.models import ModelConfig
from itemlint.item import Item
from itemlint.tasks.checks.prompts import as_data, field, object_schema, prompt
from itemlint.tasks.llm.request import Answer, Caller, NoAnswer, Request

PROMPT = "shortcut_match"
_SCHEMA = object_schema(reason={"type": "string"}, match={"type": "boolean"})


class Match(NamedTuple):
    matches: bool
    """True means no shortcut: the model recovered the question."""
    reason: str


def match_request(item: Item, guessed_question: str, judge: ModelConfig) -> Request[Match]:
    user = as_data(real_question=item.full_question, answer=item.answer_text, guessed_question=guessed_question)
    return Request(judge, PROMPT, item.item_id, prompt(PROMPT), user, _parse, max_tokens=160, schema=_SCHEMA)


async def questions_match(
    item: Item, guessed_question: str, judge: ModelConfig, llm: Caller
) -> Answer[Match] | NoAnswer:
    return await llm.ask(match_request(item, guessed_question, judge))


def _parse(reply: Any) -> Match:
    return Match(field(reply, "match", bool), field(reply, "reason", str))
