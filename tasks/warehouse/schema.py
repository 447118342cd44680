"""Brings a store up to this version's format: migrations first, then whatever the declarations add."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from itemlint.errors import StoreError
from itemlint.tasks.warehouse import catalog
from itemlint.tasks.warehouse.catalog import Column, Table
from itemlint.tasks.warehouse.connection import Connection

_RUN_ID = Column("run_id", "varchar", "The run, as in runs.")
_SPAN = (
    Column("since_run", "integer", "The number of the run that wrote the row."),
    Column("until_run", "integer", "The number of the run that replaced it."),
)


def migrations() -> list[tuple[int, str, str]]:
    """Number, file name and SQL, in order."""
    scripts = (files("itemlint.sql") / "migrations").iterdir()
    return sorted((int(file.name.split("_")[0]), file.name, file.read_text("utf-8")) for file in scripts)


def _format_version(db: Connection, path: Path) -> int:
    """0 for an empty file. Refuses a file that this version must not write."""
    tables = {row[0] for row in db.sql("select schema_name || '.' || table_name from duckdb_tables()").fetchall()}
    if not tables:
        return 0
    if "archive.migrations" not in tables:
        raise StoreError(f"{path} is not an itemlint store. Move it away, or choose another --home.")
    version: int = db.sql("select max(version) from archive.migrations").fetchall()[0][0]
    if version > (newest := migrations()[-1][0]):
        raise StoreError(
            f"{path} has format {version}, and this itemlint knows only up to {newest}. "
            "It was left untouched: upgrade itemlint, or choose another --home."
        )
    return version


def upgrade(db: Connection, path: Path) -> None:
    version = _format_version(db, path)
    db.begin()
    for number, name, script in migrations():
        if number > version:
            db.execute(script)
            db.execute("insert into archive.migrations values (?, ?)", [number, name])
    existing, migrated = _comments(db), version < migrations()[-1][0]
    for table in catalog.stored():
        _declare(db, existing, f"main.{table.name}", table.comment, table.columns)
    for table in catalog.per_benchmark():
        comment = f"Internal. Rows that {table.name} once held; query history.{table.name}."
        changed = _declare(db, existing, f"archive.{table.name}", comment, _SPAN + table.columns)
        if changed or migrated:
            comment, columns = f"As main.{table.name}, for every run.", (_RUN_ID, *table.columns)
            _view(db, f"history.{table.name}", comment, columns, _history_query(table))
    db.commit()


def _comments(db: Connection) -> dict[str, str | None]:
    """The comment of every table and column, by qualified name."""
    return dict(
        db.sql(
            """
            select concat_ws('.', schema_name, table_name), comment from duckdb_tables()
            union all
            select concat_ws('.', schema_name, table_name, column_name), comment from duckdb_columns()
            where not internal
            """
        ).fetchall()
    )


def _declare(
    db: Connection, existing: dict[str, str | None], name: str, comment: str, columns: Sequence[Column]
) -> bool:
    """Whether anything had to change."""
    statements = []
    if name not in existing:
        statements.append(f"create table {name} ({catalog.definition(columns)})")
    if existing.get(name) != comment:
        statements.append(f"comment on table {name} is {_literal(comment)}")
    for column in columns:
        if name in existing and f"{name}.{column.name}" not in existing:
            statements.append(f"alter table {name} add column {catalog.definition([column])}")
        if existing.get(f"{name}.{column.name}") != column.comment:
            statements.append(f'comment on column {name}."{column.name}" is {_literal(column.comment)}')
    for statement in statements:
        db.execute(statement)
    return bool(statements)


def _view(db: Connection, name: str, comment: str, columns: Sequence[Column], query: str) -> None:
    typed = ", ".join(f'"{column.name}"::{column.type} as "{column.name}"' for column in columns)
    db.execute(f"create or replace view {name} as select {typed} from ({query})")
    db.execute(f"comment on view {name} is {_literal(comment)}")
    for column in columns:
        db.execute(f'comment on column {name}."{column.name}" is {_literal(column.comment)}')


def _history_query(table: Table) -> str:
    columns = ", ".join(f'kept."{column.name}"' for column in table.columns)
    return f"""
        select audits.run_id, {columns}
        from main.{table.name} as kept
        join archive.versions on versions.benchmark = kept.benchmark and versions.table_name = '{table.name}'
        join archive.audits on audits.benchmark = kept.benchmark and audits.run_number >= versions.since_run
        union all
        select audits.run_id, {columns}
        from archive.{table.name} as kept
        join archive.audits on audits.benchmark = kept.benchmark
            and audits.run_number >= kept.since_run and audits.run_number < kept.until_run
    """


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
