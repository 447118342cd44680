"""Asks a real Engine for a verdict on each of some items."""

from typing import NamedTuple

from itemlint.tasks.llm.engine import BenchmarkCaller, Engine
from itemlint.tasks.llm.request import Answer, Request
from tests.support.build import benchmark, item
from tests.support.llm_server import with_engine

SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": ["pass", "fail"]}},
    "required": ["verdict"],
    "additionalProperties": False,
}
PRICE = {"input": 1.0, "output": 2.0}


def verdict(reply):
    if reply["verdict"] not in ("pass", "fail"):
        raise ValueError("no verdict")
    return reply["verdict"]


def request(config, it, **rest):
    given = {"system": "Judge the item.", "parse": verdict, "max_tokens": 50, "schema": SCHEMA, **rest}
    return Request(config.judge(), "test", it.item_id, user=it.question, **given)


class Run(NamedTuple):
    answers: list
    caller: BenchmarkCaller
    engine: Engine

    @property
    def values(self):
        return [answer.value if isinstance(answer, Answer) else answer.kind for answer in self.answers]

    @property
    def calls(self):
        return self.caller.tables()["calls"]


def ask(config, folder, items=1, dry=False, make=request, **rest):
    items = [item(n) for n in range(items)] if isinstance(items, int) else items

    def work(llm):
        return llm.each(items, lambda it: llm.ask(make(config, it, **rest)), "test")

    return Run(*with_engine(work, benchmark(items), config, folder, dry))
