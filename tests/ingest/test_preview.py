import json
import subprocess
import sys

from typer.testing import CliRunner

from itemlint.cli.commands.preview import app
from tests.ingest.samples import GRID, QUIZ

REPORT_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*{"pandas", "prefect", "great_expectations", "litellm"} & set(sys.modules), end=""))
from itemlint.cli.main import main
main()
"""


def itemlint(*arguments):
    return subprocess.run([sys.executable, "-c", REPORT_IMPORTS, *arguments], capture_output=True, text=True)


def test_json_is_a_line_an_item_and_nothing_heavy_is_imported(write):
    done = itemlint("preview", write("quiz.csv", [*GRID, ["q4", "", "a", "b", "c", "A"]]), "--format", "json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["item_id"], row["question"], row["choices"], row["answer"]) for row in rows] == [
        tuple(row.values()) for row in QUIZ
    ]
    assert "line 6: the question is empty" in done.stderr


def test_bad_input_gets_one_line_and_exit_code_2(write):
    done = itemlint("preview", write("quiz.csv", ""))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_it_says_what_it_inferred_and_follows_a_config(write):
    write("quiz.csv", [["ask", "A", "B", "answer", "by"], ["Which?", "up", "down", "1", "Ada"]])
    config = write("audit.yaml", "benchmarks: {path: quiz.csv, key_format: index1, columns: {question: ask}}")
    shown = " ".join(CliRunner().invoke(app, [config]).output.split())
    assert "question ask choices A, B key answer, as a 1-based index not read by" in shown
    assert "* A up" in shown
