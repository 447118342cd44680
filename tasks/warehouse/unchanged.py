"""Telling that a benchmark's audit would come out as it did last time, so that a quiet night costs little."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import itemlint
from itemlint import configs, sql, tasks
from itemlint.hashing import digest
from itemlint.tasks.checks.base import Context
from itemlint.tasks.warehouse import catalog
from itemlint.tasks.warehouse.workspace import Workspace

_DECIDING_LIBRARIES = ("duckdb", "numpy", "polars", "rapidfuzz", "scikit-learn", "scipy")


def inputs_digest(context: Context, workspace: Workspace) -> str:
    """All that the checks in code and the statistics can see, once the workspace has its inputs and replies."""
    benchmark = context.benchmark
    return digest(
        _program_digest(),
        context.config.model_dump_json(),
        [workspace.digest(name) for name in catalog.declared()],
        [item.key_conflict for item in benchmark.items],
        [(item.item_id, item.content_hash) for item in benchmark.train_items],
        [(other.name, [(item.item_id, item.content_hash) for item in other.items]) for other in context.others],
        repr(context.corpus_findings),
    )


@cache
def _program_digest() -> str:
    """The files themselves, since the version number does not change with every commit."""
    hasher = hashlib.sha256(repr([version(library) for library in _DECIDING_LIBRARIES]).encode())
    folders = [Path(folder) for package in (itemlint, configs, sql, tasks) for folder in package.__path__]
    for path in sorted({path for folder in folders for path in folder.rglob("*")}):
        if "__pycache__" not in path.parts and path.is_file():
            hasher.update(path.read_bytes())
    return hasher.hexdigest()
