"""Finds the runs under a path, and gives each file to the reader that its shape calls for."""

import re
from pathlib import Path, PurePath

import polars as pl

from itemlint.config.benchmark import BenchmarkConfig, PredictionsFile
from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.files import Blob, is_inspect_log, open_zip, read_blobs
from itemlint.tasks.ingest.containers.table import Table, require_mostly_read
from itemlint.tasks.ingest.predictions.helm import is_helm, read_helm
from itemlint.tasks.ingest.predictions.inspect_log import is_inspect, read_inspect_archive, read_inspect_json
from itemlint.tasks.ingest.predictions.lighteval import is_lighteval, read_lighteval
from itemlint.tasks.ingest.predictions.lm_eval import is_lm_eval, read_lm_eval
from itemlint.tasks.ingest.predictions.logs import MALFORMED
from itemlint.tasks.ingest.predictions.plain import NoPredictions, read_plain
from itemlint.tasks.ingest.predictions.run import Run
from itemlint.tasks.ingest.records import tables_in

_COMPANION = re.compile(
    r"(results(_\d{4}-.*)?|run_specs?|scenario|stats|per_instance_stats|instances|display_\w+|logs|listing|eval-set)"
    r"\.json"
)
"""What the tools write beside their logs. Only where such a file holds no answers is it passed over in silence."""

_WHICH_FILE = (
    "Give the run's folder, or the file with an answer for each item: lm-evaluation-harness's samples_*.jsonl "
    "(from --log_samples), HELM's scenario_state.json or lighteval's details_*.parquet (from --save-details)."
)


def read_runs(source: PredictionsFile, config: BenchmarkConfig) -> list[Run]:
    runs: list[Run] = []
    passed_over: list[InputError] = []
    for blob in read_blobs(source.path):
        if blob.name == config.path and not Path(source.path).is_file():
            continue
        try:
            runs += _runs_in(blob, source, config, passed_over)
        except MALFORMED as error:
            raise InputError(f"{blob.name}: not a log as its tool writes it ({error!r})") from error
    if not runs:
        raise passed_over[0] if passed_over else InputError(f"{source.path}: no answers found. {_WHICH_FILE}")
    runs[0].warnings += [f"Passed over {error}" for error in passed_over]
    return [_as_configured(run, source) for run in runs]


def _runs_in(
    blob: Blob, source: PredictionsFile, config: BenchmarkConfig, passed_over: list[InputError]
) -> list[Run]:
    if (archive := open_zip(blob)) and is_inspect_log(archive):
        return [read_inspect_archive(blob, archive, source)]
    companion = _COMPANION.fullmatch(PurePath(blob.name).name)
    runs = []
    for table in tables_in(blob, config.columns.names(), source.encoding):
        try:
            runs.append(_log(blob, table, source, config) or read_plain(table, config, long_only=bool(companion)))
        except NoPredictions as error:
            passed_over += [] if companion else [error]
    return runs


def _log(blob: Blob, table: Table, source: PredictionsFile, config: BenchmarkConfig) -> Run | None:
    if is_inspect(table):
        return read_inspect_json(table, source)
    if is_helm(table):
        return read_helm(blob, table, source, config)
    if is_lighteval(table):
        return read_lighteval(blob, table, source)
    return read_lm_eval(blob, table, source, config) if is_lm_eval(table) else None


def _as_configured(run: Run, source: PredictionsFile) -> Run:
    require_mostly_read(run.file, run.rows["line"].n_unique(), run.rejected)
    if run.rows.is_empty():
        run.warnings.append(f"{run.file} holds no answers.")
    if source.model:
        if run.rows["model"].n_unique() > 1:
            raise InputError(f"{run.file} holds several models, so `model` cannot name it; remove the setting")
        run.rows = run.rows.with_columns(model=pl.lit(source.model))
    if source.variant:
        run.rows = run.rows.with_columns(variant=pl.lit(source.variant))
    return run
