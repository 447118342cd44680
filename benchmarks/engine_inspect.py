"""Inspect AI's side of engine_speed.py, which runs it in a Python that has inspect-ai: one call per rule."""

import asyncio
import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, ResponseSchema, get_model
from inspect_ai.solver import solver
from inspect_ai.util import JSONSchema

VERDICT = JSONSchema(
    type="object",
    properties={"reason": JSONSchema(type="string"), "verdict": JSONSchema(type="string", enum=["pass", "fail"])},
    required=["reason", "verdict"],
)


@solver
def each_rule(rules):
    config = GenerateConfig(response_schema=ResponseSchema(name="verdict", json_schema=VERDICT), max_tokens=160)

    async def judge(rule, item):
        messages = [ChatMessageSystem(content=rule), ChatMessageUser(content=item)]
        return json.loads((await get_model().generate(messages, config=config)).completion)["verdict"]

    async def solve(state, generate):
        state.store.set("verdicts", await asyncio.gather(*(judge(rule, state.input_text) for rule in rules)))
        return state

    return solve


if __name__ == "__main__":
    file = Path(sys.argv[1])
    job = json.loads(file.read_text())
    (log,) = eval(
        Task([Sample(item) for item in job["items"]], solver=each_rule(job["rules"])),
        model=job["model"],
        model_base_url=job["url"],
        model_args={"responses_api": False},
        max_connections=job["connections"],
        # Enough to keep every connection busy. With more, all samples would end together, after the timed span.
        max_samples=2 * job["connections"] // len(job["rules"]) + 1,
        log_dir=str(file.with_name("logs")),
        display="none",
    )
    sys.exit(log.status != "success")
