"""Finds the runs under a path, and gives each file to the reader that its shape calls for."""

import polars as pl

from itemlint.config.benchmark import BenchmarkConfig, PredictionsFile
from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.files import Blob, read_blobs
from itemlint.tasks.ingest.containers.table import require_mostly_read
from itemlint.tasks.ingest.predictions.plain import read_plain
from itemlint.tasks.ingest.predictions.run import Run
from itemlint.tasks.ingest.records import tables_in


def read_runs(source: PredictionsFile, config: BenchmarkConfig) -> list[Run]:
    runs = [run for blob in read_blobs(source.path) for run in _runs_in(blob, source, config)]
    for run in runs:
        require_mostly_read(run.file, run.rows["line"].n_unique(), run.rejected)
        if source.model:
            if run.rows["model"].n_unique() > 1:
                raise InputError(f"{run.file} holds several models, so `model` cannot name it; remove the setting")
            run.rows = run.rows.with_columns(model=pl.lit(source.model))
        if source.variant:
            run.rows = run.rows.with_columns(variant=pl.lit(source.variant))
    return runs


def _runs_in(blob: Blob, source: PredictionsFile, config: BenchmarkConfig) -> list[Run]:
    return [read_plain(table, config) for table in tables_in(blob, config.columns.names(), source.encoding)]
