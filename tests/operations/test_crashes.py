"""kill -9 and a full disk, at random points. The published file stays whole and the next run succeeds."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import httpx
import pytest

from itemlint.config.root import Config
from itemlint.home import Home
from tests.support.build import benchmark, item
from tests.support.flows import ITEMLINT, command, server_of, wait_for
from tests.support.llm_server import HANG
from tests.support.stores import publish, rows

# Publishes without end, each time with another number of items. An argument limits the size of files.
WRITER = """
import resource, sys
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.warehouse.store import open_store
from tests.support.build import benchmark, item, workspace

spaces = [workspace(benchmark([item(n) for n in range(size)])) for size in (300, 900)]
print("ready", flush=True)
for limit in sys.argv[2:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))
while True:
    for space in spaces:
        with open_store(Home.at(sys.argv[1]), Config(), "audit") as store:
            store.save(space)
            store.publish()
"""
AGREE = """
    select count(distinct n) from (
        select count(*) as n from items
        union all select count(*) from item_flaws
        union all select n_items from benchmarks
        union all select count(*) from history.items where run_id = (select max_by(run_id, run_number) from runs)
    )
"""


def writer(home, pytestconfig, *limit):
    arguments = [sys.executable, "-c", WRITER, home.root, *map(str, limit)]
    return subprocess.Popen(arguments, cwd=pytestconfig.rootpath, stdout=-1, stderr=-1, text=True)


@pytest.mark.parametrize("kills", [2, pytest.param(30, marks=pytest.mark.slow)])
def test_killing_the_writer(home, pytestconfig, kills):
    publish(home, benchmark([item()]))
    started = time.monotonic()
    publish(home, benchmark([item("another")]))
    cycle, chance = time.monotonic() - started, random.Random(kills)
    for _ in range(kills):
        with writer(home, pytestconfig) as process:
            assert process.stdout.readline() == "ready\n"
            time.sleep(chance.uniform(0.1, 2.5) * cycle)
            assert process.poll() is None, process.stderr.read()
            process.kill()
        assert rows(home, AGREE) == [(1,)]
    publish(home, benchmark([item()]))
    assert set(rows(home, "select status from runs")) == {("complete",), ("crashed",)}


@pytest.mark.parametrize(
    "share", [0.5, 1.0, *(pytest.param(n / 10, marks=pytest.mark.slow) for n in (0, 2, 9, 11))]
)
def test_a_full_disk(home, pytestconfig, share):
    publish(home, benchmark([item()]))
    with writer(home, pytestconfig, int(share * home.database.stat().st_size)) as process:
        assert "The published file is as it was" in process.communicate(timeout=120)[1].splitlines()[-1]
    assert rows(home, AGREE) == [(1,)]
    publish(home, benchmark([item()]))
    assert rows(home, "select count(*) from items") == [(1,)]


@pytest.mark.slow
def test_a_killed_run_frees_its_lock_and_stops_running(audit, home, llm_server, prefect_api, tmp_path):
    items = tmp_path / "items.csv"
    items.write_text("question,A,B,answer\nIs ice cold?,yes,no,A\n")
    llm_server.script = lambda _: HANG
    flags = ["--benchmark", items, "--judge", "openai/m", "--api-base", llm_server.url, "--home", home.root]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", prefect_api)
        process = subprocess.Popen([*ITEMLINT, "run", *flags])
    try:
        wait_for(lambda: llm_server.requests)
        assert "Another run is writing" in str(audit(Config(benchmarks=str(items))))
    finally:
        process.kill()
        process.wait()

    assert audit(Config(benchmarks=str(items))).status == "complete"
    ((flow_run,),) = rows(home, "select flow_run_id from runs where status = 'crashed'")
    assert httpx.get(f"{prefect_api}/flow_runs/{flow_run}").json()["state_type"] == "CRASHED"


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", tmp_path]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.slow
def test_the_whole_command_on_a_disk_that_is_really_full(small_disk):
    """Room for nothing, for Prefect's first writes, for part of the store's copy, and for the copy alone."""
    home, filler = Home(small_disk / "home"), small_disk / "filler"
    assert command("run", "--home", home.root).returncode == 0
    published = home.database.read_bytes()
    for room in (0, 300_000, len(published) // 2, len(published) + 2_000_000):
        with closing(sqlite3.connect(home.prefect / "prefect.db")) as db:  # or Prefect would reuse its log's room
            db.execute("pragma wal_checkpoint(truncate)")
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        done = command("run", "--home", home.root, "--sample", 50)
        assert done.returncode == 2, done.stderr
        assert any(words in done.stderr.splitlines()[-1] for words in ("is full", "space")), done.stderr
        assert home.database.read_bytes() == published
        filler.unlink()
    assert command("run", "--home", home.root).returncode == 0


@pytest.mark.slow
def test_a_run_outlives_its_prefect_server(home):
    with subprocess.Popen([*ITEMLINT, "run", "--home", home.root], stderr=-1, text=True) as process:
        next(line for line in process.stderr if line.startswith("Auditing"))
        server_of(process).kill()
        assert "starting it again" in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.slow
def test_killing_the_whole_command(tmp_path):
    """From the first start of Prefect's server to the report. Every fourth round begins with an empty home."""
    started = time.monotonic()
    assert command("run", "--home", tmp_path / "timed").returncode == 0
    whole, chance = time.monotonic() - started, random.Random(0)
    for folder in range(3):
        home = tmp_path / str(folder)
        for _ in range(4):
            with subprocess.Popen([*ITEMLINT, "run", "--home", home], stderr=-1, stdout=-1, text=True) as process:
                time.sleep(chance.uniform(0.05, 0.9) * whole)
                assert process.poll() in (None, 0), process.stderr.read()
                process.kill()
            if (home / "audit.duckdb").exists():
                assert (
                    command("sql", "--home", home, "--format", "csv", "select count(*) n from items").stdout
                    == "n\n115\n"
                )
        assert command("run", "--home", home).returncode == 0
        assert not list(home.rglob("*.draft")) and not list(home.rglob("*.run"))
