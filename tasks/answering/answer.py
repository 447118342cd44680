"""The predictions of the config's `models`, under every variant."""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import polars as pl

from itemlint.benchmark import DEFAULT_VARIANT, PREDICTION_SCHEMA, Benchmark
from itemlint.config.answering import AnsweringModel
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.item import Item
from itemlint.tasks.answering.orders import default_order, other_orders, stores_key_in_one_place
from itemlint.tasks.answering.questions import Question, Task, templates
from itemlint.tasks.llm.request import Caller, NoAnswer
from itemlint.tasks.pairwise.judge import stand_ins

# Past this share of unreadable replies, a score says more about the reply's form than about the model.
UNPARSED_WARNING_SHARE = 0.1


async def answer_benchmark(benchmark: Benchmark, config: Config, llm: Caller) -> Benchmark:
    """Open-ended answers are left for the grader. A call that failed or was put off leaves no row."""
    if not config.models:
        return benchmark
    if taken := {model.name for model in config.models} & set(benchmark.predictions["model"].unique()):
        raise ConfigError(
            f"{benchmark.name}: '{min(taken)}' is in `models` and in the predictions; give it another `name`."
        )
    hide_storage = stores_key_in_one_place(benchmark.items)
    questions = _questioner(benchmark, config, hide_storage)
    n_models = len(config.models) + benchmark.predictions["model"].n_unique()
    missing: defaultdict[str, Counter[str]] = defaultdict(Counter)

    async def ask(question: Question, model: AnsweringModel) -> tuple[object, ...] | None:
        compared = question.task == "open" and question.variant == DEFAULT_VARIANT
        follow_ups = stand_ins(question.item, config, n_models) if compared else ()
        reply = await llm.ask(replace(question.request(model), follow_ups=follow_ups))
        if isinstance(reply, NoAnswer):
            missing[model.name][reply.reason] += 1
            return None
        return _row(question, model, reply.value)

    async def answer(item: Item) -> list[tuple[object, ...] | None]:
        return await asyncio.gather(
            *(ask(question, model) for question in questions(item) for model in config.models)
        )

    answered = await llm.each(benchmark.items, answer, "answers")
    made = pl.DataFrame([row for rows in answered for row in rows if row], PREDICTION_SCHEMA, orient="row")
    warnings = [*benchmark.warnings, *_warnings(made, missing)]
    if hide_storage:
        warnings.append("The file keeps its keys first or last, so the models were shown the choices shuffled.")
    return replace(benchmark, predictions=pl.concat([benchmark.predictions, made]), warnings=warnings)


def _questioner(benchmark: Benchmark, config: Config, hide_storage: bool) -> Callable[[Item], Iterator[Question]]:
    default, *others = templates(config.variants)
    # Asking for several letters only where there are several keys would give that much away.
    choosing: Task = "several" if any(len(item.keys) > 1 for item in benchmark.items) else "one"

    def questions(item: Item) -> Iterator[Question]:
        order = default_order(item, hide_storage)
        usual = Question(item, DEFAULT_VARIANT, choosing if item.choices else "open", default, order)
        yield usual
        for n, other in enumerate(other_orders(item, order, config.variants.orders, config.seed), 1):
            yield replace(usual, variant=f"order_{n}", order=other)
        for template in others:
            yield replace(usual, variant=f"prompt_{template.name}", template=template)

    return questions


def _row(question: Question, model: AnsweringModel, reply: str) -> tuple[object, ...]:
    item = question.item
    prediction = question.read(reply, model.chain_of_thought)
    score = float(set((prediction or "").split(",")) == set((item.answer or "").split(","))) if item.keys else None
    setup = {"chain_of_thought": model.chain_of_thought, "prompt": f"itemlint/{question.template.name}", "shots": 0}
    return item.item_id, model.name, question.variant, 1, prediction, score, prediction is None, json.dumps(setup)


def _warnings(made: pl.DataFrame, missing: Mapping[str, Counter[str]]) -> Iterator[str]:
    for model, reasons in sorted(missing.items()):
        commonest = max(sorted(reasons), key=reasons.__getitem__)
        yield f"{reasons.total():,} answers of {model} are missing, so neither right nor wrong. {commonest}"
    for model, share in made.group_by("model").agg(pl.col("unparsed").mean()).sort("model").iter_rows():
        if share > UNPARSED_WARNING_SHARE:
            yield (
                f"No answer could be read from {share:.0%} of the replies of {model}, and they count as wrong. "
                "If they were cut short, raise its `max_tokens`."
            )
