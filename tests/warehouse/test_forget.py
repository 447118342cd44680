import pytest
from typer.testing import CliRunner

from itemlint.cli.main import app
from itemlint.errors import InputError
from tests.support.build import benchmark, item
from tests.support.stores import publish_audit, rows


def forget(home, *names):
    CliRunner().invoke(app, ["forget", *names, "--home", str(home.root)], catch_exceptions=False)


def named(home):
    tables = "select schema_name || '.' || table_name from duckdb_columns() where column_name = 'benchmark'"
    everywhere = " union ".join(f"select benchmark from {table}" for (table,) in rows(home, tables))
    return {name for (name,) in rows(home, everywhere)}


def test_a_forgotten_benchmark_leaves_no_row_and_can_come_back(home):
    for name, items in (("kept", ["a"]), ("passing", ["a"]), ("passing", ["a", "b"])):
        publish_audit(home, benchmark(list(map(item, items)), name=name))
    with pytest.raises(InputError, match="'pasing'"):
        forget(home, "kept", "pasing")
    assert named(home) == {"kept", "passing"}

    forget(home, "passing")
    assert named(home) == {"kept"}
    assert rows(home, "select count(*) from history.items") == [(1,)]
    assert "Audit of kept" in home.report.read_text()

    forget(home, "kept")
    publish_audit(home, benchmark([item()], name="passing"))
    assert rows(home, "select benchmark, kind from changes") == [("passing", "first_audit")]
