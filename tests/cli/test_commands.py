"""The command as a process, with a temporary Prefect server of its own."""

import csv
import io
import json
import os
import subprocess
import sys
from importlib.resources import files

import pytest
from typer.testing import CliRunner

from itemlint.cli.main import app
from tests.support.build import benchmark, item
from tests.support.flows import ITEMLINT, command
from tests.support.stores import publish

# Loaded by every Python process of the run. It notes each address, and lets only loopback through.
WATCHER = """
import os, sys

PLACES = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0, "socket.gethostbyname": 0}

def watch(event, arguments):
    if event in PLACES:  # Python raises millions of events, so this line must be cheap
        address = PLACES[event]
        host = arguments[address][0] if isinstance(arguments[address], tuple) else arguments[address]
        host = host.decode() if isinstance(host, bytes) else host
        with open(os.environ["HOSTS_FILE"], "a") as file:
            print(host, file=file)
        if host not in ("127.0.0.1", "localhost", "::1"):
            raise OSError("not loopback")

sys.addaudithook(watch)
"""
QUERIES = sorted((files("itemlint.sql") / "queries").iterdir(), key=lambda file: file.name)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    (folder / "sitecustomize.py").write_text(WATCHER)
    (folder / "user").mkdir()
    env = {
        "PYTHONPATH": os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])]),
        "HOSTS_FILE": str(folder / "hosts"),
        "HOME": str(folder / "user"),
    }
    return folder, command("run", env=env, cwd=folder)


def test_the_example_ends_with_a_summary(example):
    _, done = example
    assert done.returncode == 0, done.stderr
    assert "made-up example" in done.stderr
    assert "made-up-crammer wins" in done.stdout
    assert "--judge MODEL" in done.stdout
    assert "itemlint sql" in done.stdout.splitlines()[-1]


def test_a_default_run_stays_on_loopback_and_in_its_home(example):
    folder, _ = example
    assert set((folder / "hosts").read_text().split()) == {"127.0.0.1"}
    assert not list((folder / "user").iterdir())


@pytest.mark.parametrize("query", QUERIES, ids=lambda file: file.name)
def test_an_example_query_has_an_answer(example, query):
    arguments = ["sql", query.read_text(), "--format", "json", "--home", str(example[0] / ".itemlint")]
    answer = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert bool(answer) == (query.name != "cost_by_run.sql"), "the example makes no calls"


def test_sql_formats_keep_text_as_typed(home):
    text = '[red]"a",\nb \x1b[2J é'
    publish(home, benchmark([item(question=text)]))

    def sql(*options):
        arguments = ["sql", "select question, choices, 1.5 as n, 'nan'::double as x from items", *options]
        return CliRunner().invoke(app, arguments, env={"ITEMLINT_HOME": str(home.root)}).stdout

    choices = ["red", "green", "blue", "black"]
    assert json.loads(sql("--format", "json")) == [{"question": text, "choices": choices, "n": 1.5, "x": None}]
    (row,) = csv.DictReader(io.StringIO(sql("--format", "csv")))
    assert (row["question"], json.loads(row["choices"])) == (text, choices)
    assert "[red]" in sql() and "\x1b" not in sql()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "select 1"], "Run `itemlint run` first"),
        (["run", "missing.yaml"], "cannot read the config"),
        (["run", "--checks", "writng"], "'writing'"),
    ],
)
def test_bad_input_is_one_message_and_exit_code_2(home, arguments, message):
    done = command(*arguments, "--home", home.root)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr


def test_a_reader_that_leaves_early_is_no_failure(home):
    publish(home)
    arguments = [*ITEMLINT, "sql", "--format", "csv", "from range(100000)", "--home", home.root]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_the_command_line_loads_nothing_heavy():
    script = "import sys, itemlint.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"prefect", "litellm", "polars", "pandas", "numpy", "duckdb", "pydantic"}
