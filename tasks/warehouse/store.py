"""The private store: a copy of the published file that a run changes, then renames into its place."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import duckdb
import polars as pl

from itemlint.benchmark import Tables
from itemlint.config.root import Config
from itemlint.errors import ItemlintError, StoreError
from itemlint.home import Home
from itemlint.outcome import RunStatus
from itemlint.tasks.files import flush_to_disk
from itemlint.tasks.warehouse import catalog, schema
from itemlint.tasks.warehouse.connection import Connection, bound_memory, connect, insert, select
from itemlint.tasks.warehouse.journal import Journal, RunRecord
from itemlint.tasks.warehouse.lock import writer_lock
from itemlint.tasks.warehouse.workspace import Workspace


class Store:
    """Get one from `open_store`. Readers see none of its changes before `publish`."""

    def __init__(self, db: Connection, home: Home, record: RunRecord, keep_runs: int) -> None:
        self.home = home
        self.run_id = record.run_id
        self.published = False
        self._db = db
        self._record = record
        self._keep_runs = keep_runs
        entered = set(self.query("select run_id from runs")["run_id"])
        unpublished = [run for run in Journal(home).records() if run.run_id not in {*entered, self.run_id}]
        for run in (*unpublished, record):
            self._number = self._enter(run)

    def workspace(self, benchmark: str, config: Config) -> Workspace:
        """What it spills lies beside the draft, and is cleared with it should the run die."""
        return Workspace(benchmark, config, _draft(self.home).with_suffix(".duckdb.spill"))

    def query(self, sql: str, *parameters: object) -> pl.DataFrame:
        return select(self._db, sql, parameters)

    def append(self, tables: Tables) -> None:
        """Add this run's rows to log tables."""
        for name, frame in tables.items():
            if not frame.is_empty():
                rows = frame.with_columns(run_id=pl.lit(self.run_id)).to_arrow()
                insert(self._db, catalog.declared()[name].name, rows)

    def save(self, workspace: Workspace, inputs: str | None = None) -> None:
        """Make the workspace its benchmark's latest audit. Only tables that changed are written."""
        benchmark = workspace.benchmark
        digests = dict(
            self.query("select table_name, digest from archive.versions where benchmark = ?", benchmark).iter_rows()
        )
        self._db.begin()
        try:
            for table in catalog.per_benchmark():
                if (digest := workspace.digest(table.name)) != digests.get(table.name):
                    if table.name in digests:
                        self._retire(table.name, benchmark)
                    insert(self._db, f"main.{table.name}", workspace.arrow(table.name))
                    version = [benchmark, table.name, self._number, digest]
                    self._db.execute("insert into archive.versions values (?, ?, ?, ?)", version)
            self._enter_audit(benchmark, inputs)
        except Exception:
            self._db.rollback()
            raise
        self._db.commit()

    def repeat(self, benchmark: str, inputs: str) -> bool:
        """If the benchmark's latest audit had these very inputs, let it stand as this run's too."""
        latest = "select arg_max_null(inputs, run_number) from archive.audits where benchmark = ?"
        if self.query(latest, benchmark).item() != inputs:
            return False
        self._enter_audit(benchmark, inputs)
        return True

    def forget(self, benchmark: str) -> None:
        """The logs that hold people's work or paid calls are spared."""
        versioned = [f"{at}.{table.name}" for table in catalog.per_benchmark() for at in ("main", "archive")]
        for table in (
            *versioned,
            "archive.versions",
            "archive.audits",
            "benchmark_runs",
            "changes",
            "gate_results",
        ):
            self._db.execute(f"delete from {table} where benchmark = ?", [benchmark])

    def publish(self, status: RunStatus = "complete", message: str | None = None) -> None:
        # Tables and not views: DuckDB 1.x cannot read a view that 2.0 wrote with a `with` clause.
        for table in catalog.in_order("overviews"):
            self._db.execute(f"delete from {table.name}; insert into {table.name} by name {table.query}")
        self._record.finish(status, message)
        self._db.execute(
            "update runs set finished_at = ?, status = ?, message = ? where run_id = ?",
            [self._record.finished_at, status, message, self.run_id],
        )
        self._db.execute("checkpoint")
        self._db.close()
        _rename_into_place(_draft(self.home), self.home.database)
        self.published = True
        Journal(self.home).clear()

    def _enter(self, record: RunRecord) -> int:
        number: int = self.query("select coalesce(max(run_number), 0) + 1 from runs").item()
        insert(self._db, "runs", pl.DataFrame([asdict(record) | {"run_number": number}]).to_arrow())
        return number

    def _retire(self, table: str, benchmark: str) -> None:
        self._db.execute(
            f"""
            insert into archive.{table} by name
            select kept.*, versions.since_run, $run as until_run
            from main.{table} as kept
            join archive.versions using (benchmark)
            where benchmark = $benchmark and versions.table_name = $table
            """,
            {"run": self._number, "benchmark": benchmark, "table": table},
        )
        self._db.execute(f"delete from main.{table} where benchmark = ?", [benchmark])
        self._db.execute("delete from archive.versions where benchmark = ? and table_name = ?", [benchmark, table])

    def _enter_audit(self, benchmark: str, inputs: str | None) -> None:
        """Also forgets the audits beyond `keep_runs`."""
        self._db.execute(
            "insert into archive.audits values (?, ?, ?, ?)", [self._number, self.run_id, benchmark, inputs]
        )
        kept = self.query("select run_number from archive.audits where benchmark = ? order by all desc", benchmark)
        if len(kept) > self._keep_runs:
            oldest = [benchmark, kept.item(self._keep_runs - 1, 0)]
            self._db.execute("delete from archive.audits where benchmark = ? and run_number < ?", oldest)
            for table in catalog.per_benchmark():
                self._db.execute(f"delete from archive.{table.name} where benchmark = ? and until_run <= ?", oldest)


@contextmanager
def open_store(
    home: Home, config: Config, kind: str, *, flow_run_id: str | None = None, wait_seconds: float = 0
) -> Iterator[Store]:
    """Take the home's lock and copy the published file. Without a call of `publish`, nothing changes."""
    with writer_lock(home, wait_seconds):
        record = RunRecord(kind, config.model_dump_json(), flow_run_id)
        store = None
        try:
            Journal(home).write(record)
            with closing(_open_draft(home)) as db:
                bound_memory(db, _draft(home).with_suffix(".duckdb.tmp"))
                schema.upgrade(db, home.database)
                store = Store(db, home, record, config.keep_runs)
                yield store
        except BaseException as error:
            if store and store.published:
                raise
            _discard_draft(home)
            record.finish("failed", _cause(error))
            with suppress(OSError):
                Journal(home).write(record)
            if isinstance(
                error, OSError | duckdb.IOException | duckdb.FatalException | duckdb.TransactionException
            ):
                raise StoreError(
                    f"Cannot write to {home.root}: {error}. The published file is as it was."
                ) from error
            raise


def _cause(error: BaseException) -> str:
    if not isinstance(error, Exception):  # Ctrl-C, SIGTERM, or a cancel in the UI
        return "The run was stopped before it published."
    return str(error) if isinstance(error, ItemlintError) else repr(error)


def _draft(home: Home) -> Path:
    return home.work / home.database.name


def _open_draft(home: Home) -> Connection:
    """The published file is copied and never opened, so that no client's lock on it can stand in the way."""
    _discard_draft(home)
    if not home.database.exists():
        return connect(_draft(home))
    shutil.copyfile(home.database, _draft(home))
    try:
        return connect(_draft(home))
    except duckdb.Error as error:
        raise StoreError(f"{home.database} cannot be opened, and was left untouched: {error}") from None


def _discard_draft(home: Home) -> None:
    for path in home.work.glob(f"{home.database.name}*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _rename_into_place(draft: Path, target: Path) -> None:
    flush_to_disk(draft)
    # A write-ahead log that a client left beside the old file would make the new one unopenable.
    # The read-only mode keeps clients from starting one.
    draft.chmod(0o444)
    target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
    draft.replace(target)
