"""One benchmark's tables, in memory, while it is audited. Nothing here touches the store."""

from importlib.resources import files
from pathlib import Path

import polars as pl
import pyarrow as pa

from itemlint.benchmark import Benchmark, Tables
from itemlint.config.root import Config
from itemlint.tasks.checks.runner import CheckResult, label_findings
from itemlint.tasks.warehouse import catalog
from itemlint.tasks.warehouse.connection import bound_memory, connect, insert, select

BATCH_ROWS = 100_000


class Workspace:
    """Holds every declared table, empty until it is filled. Queries see one benchmark only."""

    def __init__(self, benchmark: str, config: Config, spill: Path | None = None) -> None:
        """With a folder to `spill` into, its memory is bounded."""
        self.benchmark = benchmark
        self._db = connect()
        if spill:
            bound_memory(self._db, spill)
        self._db.execute((files("itemlint.sql") / "macros.sql").read_text("utf-8"))
        self._db.execute("set variable benchmark = ?", [benchmark])
        self._db.execute("set variable min_coverage = ?", [config.statistics.min_coverage])
        for table in catalog.declared().values():
            self._db.execute(f"create table {table.name} ({catalog.definition(table.columns)})")

    def add(self, tables: Tables) -> None:
        """Append rows. Columns go by name, and those left out are NULL."""
        for name, frame in tables.items():
            if not frame.is_empty():
                rows = frame.with_columns(benchmark=pl.lit(self.benchmark)).to_arrow()
                insert(self._db, catalog.declared()[name].name, rows)

    def add_inputs(self, benchmark: Benchmark) -> None:
        self.add(benchmark.tables)
        self.add(
            {
                "benchmarks": _description(benchmark),
                "items": _items(benchmark),
                "predictions": benchmark.predictions,
                "rejected_rows": pl.DataFrame(benchmark.rejected, infer_schema_length=None),
            }
        )
        self.add({"raw_findings": label_findings(benchmark.labels)})
        self.warn(*benchmark.warnings)

    def add_result(self, result: CheckResult) -> None:
        self.add({"raw_findings": result.findings, **result.tables})
        self.warn(*result.warnings)

    def warn(self, *messages: str) -> None:
        self.add({"warnings": pl.DataFrame({"message": messages})})

    def build_marts(self) -> None:
        for table in catalog.in_order("staging", "marts"):
            self._db.execute(table.query)

    def query(self, sql: str, *parameters: object) -> pl.DataFrame:
        return select(self._db, sql, parameters)

    def table(self, name: str) -> pl.DataFrame:
        return self.query(f"from {catalog.declared()[name].name}")

    def failures(self) -> list[str]:
        """A sentence for each family in which a check failed, and for failed calls that left no finding."""
        failed = self.query(
            """
            select family || ' checks', count(distinct item_id), min(evidence)
            from findings where status = 'error' group by family
            union all
            select purpose || ' calls', count(distinct item_id), min(error)
            from calls
            where error is not null and not exists (from findings where status = 'error')
            group by purpose
            order by all
            """
        )
        return [f"{what} failed on {items:,} of the items. {reason}" for what, items, reason in failed.iter_rows()]

    def arrow(self, name: str) -> pa.RecordBatchReader:
        return self._db.table(catalog.declared()[name].name).to_arrow_reader(BATCH_ROWS)

    def digest(self, name: str) -> str:
        """A hash of a table's rows, whatever their order."""
        table = catalog.declared()[name].name
        return str(self._db.sql(f"select count(*), sum(hash(hash(t))) from {table} as t").fetchall())

    def close(self) -> None:
        self._db.close()


def _description(benchmark: Benchmark) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "source": [benchmark.config.path],
            "revision": [benchmark.revision],
            "origin": [benchmark.origin or benchmark.config.origin],
            "n_items": [len(benchmark.items)],
            "n_rejected": [len(benchmark.rejected)],
            "n_items_rejected": [benchmark.n_items_rejected],
        }
    )


def _items(benchmark: Benchmark) -> pl.DataFrame:
    texts = ("item_id", "category", "passage", "question", "answer", "content_hash")
    return pl.DataFrame(
        {name: [getattr(item, name) for item in benchmark.items] for name in texts},
        dict.fromkeys(texts, pl.String),
    ).with_columns(
        choices=pl.Series([item.choices for item in benchmark.items], dtype=pl.List(pl.String)),
        position=pl.int_range(1, pl.len() + 1),
    )
