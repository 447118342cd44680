import subprocess
import sys

import duckdb
import pytest

from itemlint.config.root import Config
from itemlint.errors import InputError, StoreError
from itemlint.tasks.warehouse.store import open_store
from tests.support.build import benchmark, item, workspace
from tests.support.stores import publish, rows

ONE = benchmark([item("a")])
TWO = benchmark([item("a"), item("b")])
OTHER = benchmark([item("z")], name="other")
SIZES = "select run_id, count(*) from history.items where benchmark = 'bench' group by run_id"


def test_main_is_the_latest_audit_and_history_is_every_one(home):
    runs = [publish(home, ONE, OTHER), publish(home, ONE), publish(home, TWO), publish(home, ONE)]
    assert rows(home, "select benchmark, item_id from items order by all") == [("bench", "a"), ("other", "z")]
    assert dict(rows(home, SIZES)) == dict(zip(runs, (1, 1, 2, 1), strict=True))
    assert rows(home, "select run_id from history.items where benchmark = 'other'") == [(runs[0],)]
    assert rows(home, "select count(*) from archive.items") == [(3,)], "the unchanged run stored nothing"


def test_history_keeps_only_so_many_runs(home):
    runs = [publish(home, bench, config=Config(keep_runs=2)) for bench in (TWO, ONE, ONE, TWO)]
    assert dict(rows(home, SIZES)) == {runs[2]: 1, runs[3]: 2}
    assert rows(home, "select count(*) from archive.items") == [(1,)]


def test_every_table_and_column_has_a_comment(home):
    publish(home, ONE)
    bare = """
        select table_name from duckdb_tables() where comment is null
        union all select view_name from duckdb_views() where comment is null and not internal
        union all select column_name from duckdb_columns() where comment is null and not internal
    """
    assert rows(home, bare) == []


def test_a_failed_run_changes_nothing_and_the_next_one_enters_it(home):
    publish(home, ONE)
    before = home.database.read_bytes()
    with pytest.raises(InputError), open_store(home, Config(), "audit") as store:
        store.save(workspace(TWO))
        raise InputError("no such file")
    assert home.database.read_bytes() == before
    publish(home, ONE)
    assert rows(home, "select status, message from runs order by run_number") == [
        ("complete", None),
        ("failed", "no such file"),
        ("complete", None),
    ]


def test_a_second_writer_is_refused(home):
    with open_store(home, Config(), "audit"), pytest.raises(StoreError, match="Another run is writing"):
        publish(home, ONE)


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_notebook_neither_blocks_a_run_nor_sees_it(home, read_only):
    publish(home, ONE)
    home.database.chmod(0o644)
    script = f"""
import duckdb, sys
db = duckdb.connect({str(home.database)!r}, read_only={read_only})
for _ in sys.stdin:
    print(db.sql("select count(*) from items").fetchall()[0][0], flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1, text=True, bufsize=1) as notebook:
        print(file=notebook.stdin)
        assert notebook.stdout.readline() == "1\n"
        publish(home, TWO)
        assert notebook.communicate("\n")[0] == "1\n"
    assert rows(home, "select count(*) from items") == [(2,)]


def test_a_store_of_a_newer_version_is_refused_untouched(home):
    publish(home, ONE)
    home.database.chmod(0o644)
    with duckdb.connect(home.database) as db:
        db.execute("insert into archive.migrations values (999, 'from the future')")
    before = home.database.read_bytes()
    with pytest.raises(StoreError, match="format 999"):
        publish(home, TWO)
    assert home.database.read_bytes() == before


def test_a_file_that_is_no_store_is_refused_untouched(home):
    home.root.mkdir()
    home.database.write_text("my notes")
    with pytest.raises(StoreError, match="cannot be opened"):
        publish(home, ONE)
    assert home.database.read_text() == "my notes"
