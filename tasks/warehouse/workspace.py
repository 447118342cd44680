"""One benchmark's tables, in memory, while it is audited. Nothing here touches the store."""

import re
from graphlib import TopologicalSorter
from importlib.resources import files

import polars as pl

from itemlint.benchmark import Benchmark, Tables
from itemlint.config.root import Config
from itemlint.tasks.warehouse import catalog
from itemlint.tasks.warehouse.connection import connect


class Workspace:
    """Holds every declared table, empty until it is filled. Queries see one benchmark only."""

    def __init__(self, benchmark: str, config: Config) -> None:
        self.benchmark = benchmark
        self._db = connect()
        self._db.execute((files("itemlint.sql") / "macros.sql").read_text("utf-8"))
        self._db.execute("set variable benchmark = ?", [benchmark])
        self._db.execute("set variable min_coverage = ?", [config.statistics.min_coverage])
        for table in catalog.declared().values():
            self._db.execute(f"create table {table.name} ({table.definition})")

    def add(self, tables: Tables) -> None:
        """Append rows. Columns go by name, and those left out are NULL."""
        for name, frame in tables.items():
            if not frame.is_empty():
                self._db.register("incoming", frame.with_columns(benchmark=pl.lit(self.benchmark)).to_arrow())
                self._db.execute(f"insert into {catalog.declared()[name].name} by name from incoming")
                self._db.unregister("incoming")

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
        self.warn(*benchmark.warnings)

    def warn(self, *messages: str) -> None:
        self.add({"warnings": pl.DataFrame({"message": messages})})

    def build_marts(self) -> None:
        """Run the queries of staging/ and marts/, each after the tables that it reads."""
        queries = {t.name: t.query for t in catalog.declared().values() if t.query and t.folder != "views"}
        inputs = {
            name: set(re.findall(r"\b(?:from|join)\s+(\w+)", query)) & queries.keys() - {name}
            for name, query in queries.items()
        }
        for name in TopologicalSorter(inputs).static_order():
            self._db.execute(queries[name])

    def query(self, sql: str, *parameters: object) -> pl.DataFrame:
        return self._db.sql(sql, params=parameters).pl()

    def table(self, name: str) -> pl.DataFrame:
        return self.query(f"from {catalog.declared()[name].name}")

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
