"""A store of any release opens, whole, in every later one."""

import shutil
import subprocess
from pathlib import Path

import pytest

from itemlint.home import Home
from itemlint.tasks.warehouse import schema
from itemlint.tasks.warehouse.connection import connect
from tests.support.build import benchmark, item
from tests.support.stores import publish, rows

FORMATS = Path(__file__).parent / "formats"
COLUMNS = """
    select schema_name || '.' || table_name, column_name, data_type
    from duckdb_columns() semi join duckdb_tables() using (table_oid)
"""


def build(home, version):
    home.root.mkdir()
    with connect(home.database) as db:
        db.execute((FORMATS / f"{version}.sql").read_text("utf-8"))


@pytest.mark.parametrize("version", [number for number, _, _ in schema.migrations()])
def test_an_old_store_keeps_every_row(home, version):
    build(home, version)
    tables = {}
    for table, column, _ in rows(home, COLUMNS):
        tables.setdefault(table, []).append(f'"{column}"::varchar')

    def contents():
        with connect(home.database, read_only=True) as db:
            queries = (f"select '{table}', {', '.join(columns)} from {table}" for table, columns in tables.items())
            return {row for query in queries for row in db.sql(query).fetchall()}

    before = contents()
    publish(home, benchmark([item()], name="new"))
    assert len(before) > 50
    assert before < contents()


def test_the_tables_are_those_of_the_newest_format(home, tmp_path):
    build(home, schema.migrations()[-1][0])
    publish(fresh := Home(tmp_path / "fresh"))
    assert set(rows(fresh, COLUMNS)) == set(rows(home, COLUMNS)), "add a migration: see docs/architecture.md"


def test_a_column_that_a_store_lacks_is_added(home):
    build(home, 1)
    with connect(home.database) as db:
        db.execute("alter table items drop column category; drop table warnings")
    publish(home, benchmark([item(category="colours")], name="new"))
    assert rows(home, "select category from history.items where benchmark = 'new'") == [("colours",)]
    assert rows(home, "from warnings") == []


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, to install the old client")
@pytest.mark.parametrize("client", ["1.1.3", "1.4.1"])
def test_a_duckdb_1_client_reads_everything(home, client):
    publish(home, benchmark([item()], answers={"model": "A"}))
    script = f"""
import duckdb
db = duckdb.connect({str(home.database)!r}, read_only=True)
for schema, table in db.sql("select table_schema, table_name from information_schema.tables").fetchall():
    db.sql(f"from {{schema}}.{{table}}").fetchall()
print(duckdb.__version__, db.sql("select model from history.leaderboard").fetchall())
"""
    old_client = ["uv", "run", "--isolated", "--no-project", "--with", f"duckdb=={client}", "python", "-c", script]
    assert subprocess.check_output(old_client, text=True, cwd=home.root) == f"{client} [('model',)]\n"
