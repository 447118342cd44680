"""HELM's `scenario_state.json`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from itemlint.benchmark import DEFAULT_VARIANT
from itemlint.config.benchmark import BenchmarkConfig, PredictionsFile
from itemlint.errors import InputError
from itemlint.item import Item
from itemlint.tasks.ingest.cells import as_text
from itemlint.tasks.ingest.containers.files import Blob
from itemlint.tasks.ingest.containers.table import Record, Table
from itemlint.tasks.ingest.predictions import logs
from itemlint.tasks.ingest.predictions.logs import Sample, dig
from itemlint.tasks.ingest.predictions.run import Run, Setup
from itemlint.tasks.ingest.splits import split_name

_Scores = dict[tuple[str, int, str], float | None]
"""By instance id, trial and variant."""


def is_helm(table: Table) -> bool:
    return "adapter_spec" in table.envelope and "instance" in table.columns


def read_helm(blob: Blob, table: Table, source: PredictionsFile, config: BenchmarkConfig) -> Run:
    spec = table.envelope["adapter_spec"]
    method = str(dig(spec, "method"))
    scores = _scores(blob, source)
    records, warnings = _in_split(table, config)
    if "separate" in method:  # a request for each choice, weighed in ways that only HELM's own scores tell
        if not scores:
            raise InputError(f"{table.file}: a run by {method} needs its per_instance_stats.json beside it")
        records = [r for r in records if not r.get("reference_index") and r.get("request_mode") != "calibration"]
    category = dig(logs.read_document(blob.sibling("run_spec.json")), "scenario_spec", "args", "subject")
    setup = Setup(logs.as_count(dig(spec, "max_train_instances")), "chain_of_thought" in method)
    model = str(dig(spec, "model"))
    run = logs.build_run(
        table.file, model, records, lambda r: _sample(r.fields, method, scores, category), setup, table.rejected
    )
    run.in_prompt = True
    run.warnings += warnings
    return run


def _in_split(table: Table, config: BenchmarkConfig) -> tuple[list[Record], list[str]]:
    splits = [split_name(str(dig(record.fields, "instance", "split"))) for record in table.records]
    if config.split and split_name(config.split) in splits:
        return [r for r, split in zip(table.records, splits, strict=True) if split == split_name(config.split)], []
    if config.path or len(set(splits)) == 1:
        return table.records, []
    counts = ", ".join(f"{count} {split}" for split, count in Counter(splits).items())
    return table.records, [f"{table.file} mixes splits ({counts}), and all were read. Set `split` to keep one."]


def _variant(perturbation: Any) -> str:
    return str(dig(perturbation, "name") or DEFAULT_VARIANT)


def _scores(blob: Blob, source: PredictionsFile) -> _Scores:
    entries = logs.read_document(blob.sibling("per_instance_stats.json")) or []
    stats = [(entry, stat) for entry in entries for stat in dig(entry, "stats") or []]
    present = sorted({str(dig(stat, "name", "name")) for _, stat in stats})
    metric = logs.pick(blob.name, "metric", source.metric, present) if source.metric else "exact_match"
    return {
        (
            str(entry.get("instance_id")),
            entry.get("train_trial_index", 0),
            _variant(entry.get("perturbation")),
        ): logs.as_fraction(stat.get("mean"))
        for entry, stat in stats
        if dig(stat, "name", "name") == metric
    }


def _sample(fields: Mapping[str, Any], method: str, scores: _Scores, category: str | None) -> Sample | None:
    if not dig(fields, "result", "success"):
        return None
    instance, trial = fields["instance"], fields.get("train_trial_index", 0)
    variant = _variant(instance.get("perturbation"))
    texts = tuple(as_text(reference["output"]["text"], "a choice") for reference in instance["references"])
    right = tuple(n for n, reference in enumerate(instance["references"]) if "correct" in reference["tags"])
    item = Item("", as_text(instance["input"]["text"], "the input"), texts, right, category=category)
    if not method.startswith("multiple_choice"):
        item = replace(item, choices=(), keys=(), reference=texts[right[0]] if right else None)
    elif mapping := fields.get("output_mapping"):
        item = logs.reordered(item, list(mapping.values())) or item
    completions = fields["result"]["completions"]
    said = None if "separate" in method else as_text(completions[0]["text"], "the reply") if completions else ""
    given = scores.get((str(instance.get("id")), trial, variant))
    return Sample((instance.get("id"), item.question), item, said, None, given, trial + 1, variant)
