"""A task for `inspect eval`: shuffled choices, and a mock model that answers at random. See test_logs.py."""

import random

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import choice
from inspect_ai.solver import multiple_choice


def replies():
    draw = random.Random(0)
    while True:
        output = ModelOutput.from_content("mockllm", draw.choice([*(f"ANSWER: {x}" for x in "ABCD"), "No idea."]))
        output.usage = ModelUsage()  # or the mock model would download a tokenizer to count with
        yield output


@task
def sums():
    return Task(
        dataset=json_dataset("sums.jsonl", shuffle=True, seed=1, shuffle_choices=2),
        solver=multiple_choice(),
        scorer=choice(),
        model=get_model("mockllm/model", custom_outputs=replies()),
    )
