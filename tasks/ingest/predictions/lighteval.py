"""lighteval's `details_*.parquet`, in the nested form of today and the flat one of before."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from itemlint.config.benchmark import PredictionsFile
from itemlint.item import Item
from itemlint.tasks.ingest.cells import RowError, as_text, unpack
from itemlint.tasks.ingest.choices import split_inline
from itemlint.tasks.ingest.containers.files import Blob, read_file
from itemlint.tasks.ingest.containers.table import Record, Table
from itemlint.tasks.ingest.predictions import logs
from itemlint.tasks.ingest.predictions.logs import Sample, dig
from itemlint.tasks.ingest.predictions.run import Run, Setup

_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:._-]*\d")


class _Detail(NamedTuple):
    item: Item
    endings: list[str]
    logprobs: list[float]
    said: str | None
    metrics: Mapping[str, Any]

    def chosen(self, per_character: bool) -> int:
        return logs.likeliest(
            self.logprobs, [len(text.lstrip(" ")) for text in self.endings] if per_character else None
        )


def is_lighteval(table: Table) -> bool:
    present = set(table.columns)
    return {"doc", "model_response"} <= present or {"example", "gold_index", "predictions", "metrics"} <= present


def read_lighteval(blob: Blob, table: Table, source: PredictionsFile) -> Run:
    details = {}
    for record in table.records:
        with suppress(RowError, *logs.MALFORMED):  # rejected below, where it fails again
            details[record.line] = _detail(record.fields)
    metrics = list(dict.fromkeys(name for detail in details.values() for name in detail.metrics))
    metric = logs.pick(table.file, "metric", source.metric, metrics, "acc", "em") or ""
    # The file does not say whether its metric normalises by length, but its scores do.
    scored = [(d, logs.as_fraction(d.metrics.get(metric))) for d in details.values() if d.logprobs]
    fitting = [
        per_character
        for per_character in ("norm" in metric, "norm" not in metric)
        if all(given in (None, d.chosen(per_character) in d.item.keys) for d, given in scored)
    ]

    def read(record: Record) -> Sample:
        detail = details.get(record.line) or _detail(record.fields)
        position = detail.chosen(fitting[0]) if detail.logprobs and fitting else None
        return Sample(record.line, detail.item, detail.said, position, logs.as_fraction(detail.metrics.get(metric)))

    model, warnings = _model(blob)
    first = table.records[0].fields if table.records else {}
    shots = re.search(r"\|(\d+)$", str(dig(first, "doc", "task_name")))
    setup = Setup(int(shots[1]) if shots else logs.as_count(first.get("num_effective_few_shots")))
    run = logs.build_run(table.file, model, table.records, read, setup, table.rejected)
    run.in_prompt = True
    run.warnings += [] if source.model else warnings
    return run


def _model(blob: Blob) -> tuple[str, list[str]]:
    """lighteval writes details/ORG/MODEL/TIME/details_TASK_TIME.parquet and results/ORG/MODEL/results_TIME.json."""
    path = PurePath(blob.name)
    folders = path.parts[:-1]
    top = max((n for n, part in enumerate(folders) if part == "details"), default=None)
    named = [part for part in (folders[-2:] if top is None else folders[top + 1 :]) if not _TIME.fullmatch(part)]
    if time := _TIME.search(path.name):
        name = f"results_{time[0]}.json"
        apart = Path(*folders[:top], "results", *named, name)
        results = blob.sibling(name) or (read_file(apart) if apart.is_file() else None)
        if model := dig(logs.read_document(results), "config_general", "model_name"):
            return str(model), []
    model = "/".join(named[-1:] if top is None else named) or path.stem
    return model, [f"{blob.name}: its results file was not found, so the model is named {model!r}. Set `model`."]


def _detail(fields: Mapping[str, Any]) -> _Detail:
    if "doc" in fields:
        doc, response = fields["doc"], fields["model_response"]
        query, metrics = doc["query"], fields.get("metric") or fields.get("metrics")
        logprobs, texts = response.get("logprobs"), response.get("text_post_processed") or response.get("text")
    else:
        doc, query, metrics = fields, fields["example"], unpack(fields["metrics"])
        replies = [unpack(reply) for reply in unpack(fields["predictions"])]
        logprobs = [reply[0] for reply in replies if isinstance(reply, list)]
        texts = [reply for reply in replies if isinstance(reply, str)]
    endings = [as_text(choice, "a choice") for choice in unpack(doc["choices"]) or []]
    gold = unpack(doc["gold_index"])
    keys = tuple(sorted(int(key) for key in (gold if isinstance(gold, list) else [gold]) if int(key) >= 0))
    query = as_text(query, "the query").removeprefix(doc.get("instruction") or "")
    item = _item(query, endings, keys, re.sub(r"\|\d+$", "", doc.get("task_name") or "") or None)
    logprobs = [float(p) for p in logprobs or []][: len(endings)] if item.choices and not texts else []
    if logprobs and len(logprobs) < len(endings):
        raise RowError(f"{len(logprobs)} log-probabilities for {len(endings)} choices")
    return _Detail(item, endings, logprobs, as_text(texts[0], "the reply") if texts else None, metrics or {})


def _item(query: str, endings: list[str], keys: tuple[int, ...], task: str | None) -> Item:
    texts = tuple(ending.removeprefix(" ") for ending in endings)
    if any(key >= len(texts) for key in keys):
        raise RowError(f"gold_index names none of the {len(texts)} choices")
    if logs.are_letters(texts) and (listed := split_inline(query)) and len(listed[1].texts) > max(keys, default=0):
        query, texts = listed[0], listed[1].texts
    question = re.sub(r"^\s*(?:Question|Q):\s*|\s*\n(?:Answer|A):\s*$", "", query)
    if len(keys) == len(texts):  # all are right: the references of an open-ended item
        return Item("", question, reference=texts[0] if texts else None, category=task)
    return Item("", question, texts, keys, category=task)
