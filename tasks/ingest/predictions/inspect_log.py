"""Inspect's logs, as `.json` and as `.eval` archives."""

import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

from itemlint.config.benchmark import PredictionsFile
from itemlint.errors import InputError
from itemlint.item import Item
from itemlint.tasks.ingest import keys, names
from itemlint.tasks.ingest.cells import RowError, as_flag, as_text
from itemlint.tasks.ingest.choices import Choices, split_inline
from itemlint.tasks.ingest.containers.files import Blob, read_member
from itemlint.tasks.ingest.containers.table import Record, Table
from itemlint.tasks.ingest.predictions import logs
from itemlint.tasks.ingest.predictions.logs import Sample, dig
from itemlint.tasks.ingest.predictions.run import Run, Setup

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
"""A score's `value`. It is its `answer` that names a choice."""

_READ = ("id", "epoch", "input", "choices", "target", "output", "scores", "metadata", "error")


def is_inspect(table: Table) -> bool:
    return dig(table.envelope, "eval", "model") is not None or {"eval", "status"} <= set(table.columns)


def read_inspect_json(table: Table, source: PredictionsFile) -> Run:
    run = _read(table.file, table.envelope, (Record(n, _slim(fields)) for n, fields in table.records), source)
    run.rejected += table.rejected
    return run


def read_inspect_archive(blob: Blob, archive: zipfile.ZipFile, source: PredictionsFile) -> Run:
    members = {member.filename: member for member in archive.infolist()}  # a retried sample is written again

    def document(name: str) -> Any:
        path = f"{blob.name}/{name}"
        return logs.read_document(Blob(path, read_member(archive, members[name], path)))

    header = document("header.json" if "header.json" in members else "_journal/start.json")
    samples = [_slim(document(name)) for name in members if name.startswith("samples/") and name.endswith(".json")]
    ids = dig(header, "eval", "dataset", "sample_ids") or []
    places = {str(sample_id): n for n, sample_id in enumerate(ids)}
    samples.sort(key=lambda sample: (logs.as_count(sample.get("epoch")) or 1, places.get(str(sample.get("id")), 0)))
    return _read(blob.name, header, map(Record, range(1, len(samples) + 1), samples), source)


def _slim(sample: Any) -> dict[str, Any]:
    """Without the transcript, which is most of a log, and with the texts that it keeps apart put back."""
    attachments = dig(sample, "attachments") or {}

    def resolved(value: Any) -> Any:
        if isinstance(value, str) and value.startswith("attachment://"):
            return attachments.get(value.removeprefix("attachment://"), value)
        if isinstance(value, dict):
            return {name: resolved(inner) for name, inner in value.items()}
        return [resolved(inner) for inner in value] if isinstance(value, list) else value

    return {name: resolved(dig(sample, name)) for name in _READ}


def _read(file: str, header: Mapping[str, Any], samples: Iterable[Record], source: PredictionsFile) -> Run:
    records = list(samples)
    if not records or not dig(header, "eval", "model"):
        raise InputError(f"{file}: the log holds no samples; run Inspect without --no-log-samples")
    scorers = list(dict.fromkeys(name for record in records for name in record.fields["scores"] or {}))
    scorer = logs.pick(file, "metric", source.metric, scorers, "choice")
    size = max(logs.as_count(dig(header, "eval", "dataset", "samples")) or 0, len(records))
    positional = all(type(n := record.fields["id"]) is int and 1 <= n <= size for record in records)
    model = str(header["eval"]["model"])
    run = logs.build_run(file, model, records, lambda r: _sample(r.fields, scorer, positional), _setup(header))
    run.in_prompt = True
    if (status := header.get("status", "started")) != "success":
        run.warnings.append(f"{file}: the evaluation's status is {status!r}, so samples may be missing.")
    if len(scorers) > 1 and not source.metric:
        run.warnings.append(
            f"{file} has the scorers {', '.join(scorers)}. {scorer} was read; set `metric` for another."
        )
    if (reducers := dig(header, "eval", "config", "epochs_reducer")) and "mean" not in reducers:
        run.warnings.append(f"{file}: Inspect reduced its epochs by {reducers[0]}; here they are averaged.")
    return run


def _setup(header: Mapping[str, Any]) -> Setup:
    steps = dig(header, "plan", "steps") or []
    solvers = {dig(step, "solver"): dig(step, "params") for step in steps}
    reasons = True if "chain_of_thought" in solvers else dig(solvers, "multiple_choice", "cot")
    return Setup(logs.as_count(dig(header, "eval", "task_args", "fewshot")), as_flag(reasons))


def _sample(fields: Mapping[str, Any], scorer: str | None, positional: bool) -> Sample | None:
    score = dig(fields, "scores", scorer or "")
    if fields["error"] and not score:
        return None
    said = dig(score, "answer")
    if said is None:
        said = dig(fields, "output", "completion") or _text(_reply(fields))
    value = dig(score, "value")
    given = _GRADES[value] if isinstance(value, str) and value in _GRADES else logs.as_fraction(value)
    item = _item(fields, "" if positional else as_text(fields["id"], "the id"))
    return Sample(fields["id"], item, as_text(said, "the answer"), given=given, epoch=int(fields["epoch"] or 1))


def _reply(fields: Mapping[str, Any]) -> Any:
    return dig(next(iter(dig(fields, "output", "choices") or []), None), "message", "content")


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("type") == "text")
    return as_text(content, "a message")


def _item(fields: Mapping[str, Any], item_id: str) -> Item:
    asked = fields["input"]
    if isinstance(asked, list):
        asked = [message["content"] for message in asked if message["role"] == "user"][-1]
    question, target = as_text(_text(asked), "the input"), fields["target"]
    category = dig(fields, "metadata", names.first(names.CATEGORY, fields["metadata"] or {}) or "")
    category = category if isinstance(category, str) else None
    texts = logs.as_choices(fields["choices"] or ())
    if not texts and (listed := split_inline(question)) and keys.read_key(keys.Cell(target, listed[1]), "letter"):
        question, texts = listed[0], listed[1].texts
    if not texts:
        reference = as_text(target[0] if isinstance(target, list) else target, "the target")
        return Item(item_id, question, reference=reference or None, category=category)
    [key] = keys.read_column([keys.Cell(target, Choices(texts))], "letter")
    if key is None:
        raise RowError(f"the target {target!r} names none of the {len(texts)} choices")
    return Item(item_id, question, texts, key, category=category)
