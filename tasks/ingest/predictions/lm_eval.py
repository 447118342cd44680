"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from itemlint.config.benchmark import BenchmarkConfig, PredictionsFile
from itemlint.item import Item
from itemlint.tasks.ingest import keys
from itemlint.tasks.ingest.cells import as_id, as_text
from itemlint.tasks.ingest.choices import Choices, split_inline
from itemlint.tasks.ingest.containers.files import Blob
from itemlint.tasks.ingest.containers.table import Record, Table
from itemlint.tasks.ingest.parsing import parse_embedded
from itemlint.tasks.ingest.predictions import logs
from itemlint.tasks.ingest.predictions.logs import Sample, dig
from itemlint.tasks.ingest.predictions.run import Run, Setup

_FILE = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d:._-]*\d)")
_NO_METRICS = {"doc_id", "target", "energy_joules", "latency_ms", "throughput"}


def is_lm_eval(table: Table) -> bool:
    return "doc" in table.columns and not {"filtered_resps", "resps"}.isdisjoint(table.columns)


def read_lm_eval(blob: Blob, table: Table, source: PredictionsFile, config: BenchmarkConfig) -> Run:
    task, results = _task_and_results(blob)
    filters = [dig(entry, "name") for entry in dig(results, "configs", task or "", "filter_list") or []]
    records, warnings = _one_filter(table, filters, source)
    metric = logs.pick(table.file, "metric", source.metric, _metrics(records), "acc", "exact_match")
    docs = [Record(n, doc if isinstance(doc := r.fields.get("doc"), dict) else {}) for n, r in enumerate(records)]
    parsed = parse_embedded(table.file, docs, config, "index0")
    items = {id(records[doc.line]): item for doc, item in parsed.entries}
    unordered = bool(parsed.drafts and parsed.drafts[0].layout.right)

    def read(record: Record) -> Sample:
        sample = _sample(record.fields, items.get(id(record)), metric, unordered)
        return sample._replace(item=replace(sample.item, category=sample.item.category or task))

    named = _model(results)
    model = named or PurePath(blob.name).parent.name.replace("__", "/")
    setup = Setup(logs.as_count(dig(results, "n-shot", task or "")), "cot" in (task or "").split("_") or None)
    run = logs.build_run(table.file, model, records, read, setup, table.rejected)
    run.in_prompt = len(items) < len(records)
    run.warnings += warnings
    if not named and not source.model:
        run.warnings.append(
            f"{table.file}: its results file is not beside it, so the model is named {model!r} after the folder. "
            "Set `model` to name it."
        )
    return run


def _task_and_results(blob: Blob) -> tuple[str | None, Any]:
    name = PurePath(blob.name).name
    if match := _FILE.match(name):
        return match["task"], logs.read_document(blob.sibling(f"results_{match['time']}.json"))
    results = logs.read_document(blob.sibling("results.json"))
    tasks = [task for task in dig(results, "configs") or {} if name.rsplit(".json", 1)[0].endswith(f"_{task}")]
    return max(tasks, key=len, default=None), results


def _model(results: Any) -> str | None:
    arguments = dig(results, "config", "model_args")
    if isinstance(arguments, str):
        arguments = dict(part.split("=", 1) for part in arguments.split(",") if "=" in part)
    name = dig(results, "model_name") or dig(arguments, "pretrained") or dig(arguments, "model")
    revision = dig(arguments, "revision")  # checkpoints of one model share its name
    return name and (f"{name}@{revision}" if revision not in (None, "main") else str(name))


def _one_filter(table: Table, declared: list[str], source: PredictionsFile) -> tuple[list[Record], list[str]]:
    """Each filter repeats every item. Older files do not name it, and go through the filters in order."""
    repeats: Counter[str] = Counter()
    named = []
    for record in table.records:
        repeats[doc := str(record.fields.get("doc_id", record.line))] += 1
        turn = repeats[doc]
        named.append(str(record.fields.get("filter") or (declared[turn - 1] if turn <= len(declared) else turn)))
    present = list(dict.fromkeys(named))
    chosen = logs.pick(table.file, "filter", source.filter, present)
    records = [record for record, name in zip(table.records, named, strict=True) if name == chosen]
    if len(present) == 1 or source.filter:
        return records, []
    return records, [
        f"{table.file} has the filters {', '.join(present)}. The first was read; set `filter` for another."
    ]


def _metrics(records: list[Record]) -> list[str]:
    fields = records[0].fields if records else {}
    return [name for name in fields if name not in _NO_METRICS and logs.as_fraction(fields[name]) is not None]


def _requests(arguments: Any) -> list[tuple[str, Any]]:
    """Each request's context, and its continuation or its settings for generation."""
    pairs = [list(request.values()) for request in arguments.values()] if isinstance(arguments, dict) else arguments
    return [(_prompt(pair[0]), pair[1] if len(pair) > 1 else None) for pair in pairs or []]


def _prompt(context: Any) -> str:
    """For an API model it is a chat as JSON, whose last message asks the question."""
    text = as_text(context[0] if isinstance(context, list) else context, "the prompt")
    if text.startswith('[{"role"'):
        try:
            return str(json.loads(text)[-1]["content"])
        except logs.MALFORMED:
            pass
    return text


def _sample(fields: Mapping[str, Any], item: Item | None, metric: str | None, unordered: bool) -> Sample:
    """An `unordered` doc keeps its key apart from its distractors, so only the prompt has their order."""
    requests = _requests(fields.get("arguments"))
    prompt = requests[0][0] if requests else ""
    item = item or Item(as_id(dig(fields["doc"], "id")) or "", prompt)
    replies = fields["filtered_resps"] if "filtered_resps" in fields else [each[0] for each in fields["resps"]]
    given, identity = logs.as_fraction(fields.get(metric or "")), fields.get("doc_id", id(fields))
    if len(replies) > 1 and isinstance(replies[0], list):
        endings = [as_text(ending, "a continuation") for _, ending in requests]
        item = item if item.choices else _from_endings(item, endings, fields.get("target"))
        shown = _as_shown(item, prompt, endings, unordered)
        # TruthfulQA's mc2 calls a share of the probability `acc`.
        if shown is None or metric not in ("acc", "acc_norm", None) or given not in (0, 1, None):
            return Sample(identity, item, given=given)
        n = len(shown.choices)
        lengths = [len(ending.removeprefix(" ")) for ending in endings[:n]] if metric == "acc_norm" else None
        return Sample(
            identity, shown, None, logs.likeliest([float(reply[0]) for reply in replies[:n]], lengths), given
        )
    reply = replies[0][0] if isinstance(replies[0], list) else replies[0]
    if requests and isinstance(requests[0][1], str):  # the likelihood of a single text, which picks nothing
        return Sample(identity, item, given=given)
    if not item.choices:
        item = _from_prompt(item, fields.get("target"))
    shown = _as_shown(item, prompt, None, unordered) if item.choices else item
    said = "" if reply == "[invalid]" else as_text(reply, "the reply")
    return Sample(identity, item, given=given) if shown is None else Sample(identity, shown, said, given=given)


def _as_shown(item: Item, prompt: str, endings: Sequence[str] | None, unordered: bool) -> Item | None:
    """The item in the order that was scored, or None where that cannot be told."""
    n = len(item.choices)
    # For mutual information, each continuation is asked a second time.
    if endings is not None and len(endings) != n and list(endings[:n]) != list(endings[n:]):
        return None
    if endings and not logs.are_letters(endings[:n]) and (shown := logs.reordered(item, endings[:n])):
        return shown
    if (listed := split_inline(prompt)) and listed[1].texts:
        *texts, last = listed[1].texts
        for ending in (last, last.partition("\n")[0]):  # a template may go on after the choices
            if shown := logs.reordered(item, [*texts, ending]):
                return shown
    return None if unordered else item


def _from_endings(item: Item, endings: Sequence[str], target: Any) -> Item:
    """For a doc that has no choices of its own, like BoolQ's."""
    texts = tuple(ending.removeprefix(" ") for ending in endings)
    if logs.are_letters(texts) and (listed := split_inline(item.question)) and len(listed[1].texts) == len(texts):
        item, texts = replace(item, question=listed[0]), listed[1].texts
    cell = keys.Cell(target, Choices(texts))
    key = keys.read_key(cell, "index0") or keys.read_key(cell, "letter") or keys.read_key(cell, "text")
    return replace(item, choices=texts, keys=key or (), reference=None)


def _from_prompt(item: Item, target: Any) -> Item:
    if (listed := split_inline(item.question)) and (key := keys.read_key(keys.Cell(target, listed[1]), "letter")):
        return replace(item, question=listed[0], choices=listed[1].texts, keys=key, reference=None)
    reference = target[0] if isinstance(target, list) else target
    return replace(item, reference=item.reference or as_text(reference, "the target") or None)
