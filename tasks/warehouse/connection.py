"""Opening DuckDB. Kept free of heavy imports, because `itemlint sql` starts here."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from itemlint.errors import StoreError
from itemlint.home import Home

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

Connection = duckdb.DuckDBPyConnection

# MMLU-Pro with 29 models fits. Larger benchmarks spill to disk.
MEMORY_MB = 600
MAX_THREADS = 4


def connect(path: Path | None = None, *, read_only: bool = False) -> Connection:
    """A file, or memory. Files are written in the format that DuckDB 1.x clients open."""
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "storage_compatibility_version": "v1.0.0",
    }
    connection = duckdb.connect(str(path or ":memory:"), read_only=read_only, config=settings)
    connection.execute("set enable_progress_bar = false")
    return connection


def bound_memory(db: Connection, spill: Path) -> None:
    """Left alone, DuckDB keeps every table in memory, up to most of the machine's."""
    db.execute("set temp_directory = ?", [str(spill)])
    db.execute("set memory_limit = ?", [f"{MEMORY_MB}MB"])
    # Each thread needs a share of the limit for its own buffers.
    db.execute("set threads = ?", [min(MAX_THREADS, os.cpu_count() or 1)])


def select(db: Connection, sql: str, parameters: object = None) -> "pl.DataFrame":
    frame: pl.DataFrame = db.sql(sql, params=parameters).pl()
    return frame


def insert(db: Connection, table: str, rows: "pa.Table | pa.RecordBatchReader") -> None:
    """Columns go by name, and those left out are NULL."""
    db.register("incoming", rows)
    db.execute(f"insert into {table} by name from incoming")
    db.unregister("incoming")


def require_published(home: Home) -> None:
    if not home.database.exists():
        raise StoreError(f"{home.database} does not exist yet. Run `itemlint run` first, or check --home.")


def open_published(home: Home) -> Connection:
    require_published(home)
    try:
        return connect(home.database, read_only=True)
    except duckdb.Error as error:
        raise StoreError(f"{home.database} cannot be opened: {error}") from None
