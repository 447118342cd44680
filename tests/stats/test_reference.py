"""The figures that the shared data's README gives, from its files."""

import pytest

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.finding import Finding
from itemlint.home import Home
from itemlint.tasks.checks.runner import all_checks
from itemlint.tasks.ingest.load import load_benchmark
from tests.support import build
from tests.support.statistics import audited, keyed

EVERY_FIX = "normalized+corrected+without_contamination+without_duplicate"


@pytest.fixture(scope="module")
def ladder(shared_data, tmp_path_factory):
    folder = shared_data / "fix_ladder"
    entry = BenchmarkConfig(
        path=str(folder / "items.jsonl"), predictions=folder / "predictions.csv", labels=folder / "labels.csv"
    )
    bench = load_benchmark(entry, Home(tmp_path_factory.mktemp("home")))
    checks = [check for check in all_checks() if check.family == "duplicate"]
    found = [row for check in checks for row in build.check_result(check, bench).findings.to_dicts()]
    repeats = [Finding(row["item_id"], row["check_id"], "flagged") for row in found if row["status"] == "flagged"]
    return lambda **statistics: audited(bench, {"duplicate": repeats}, **statistics)


def test_every_row_of_the_ladder(ladder):
    space = ladder()
    a, b = (keyed(space, "fix_ladder", "fixes", f"model = '{model}'") for model in ("agent_a", "agent_b"))
    expected = {
        "none": (12, 66.7, 33.3),
        "normalized": (12, 66.7, 58.3),
        "corrected": (12, 50, 50),
        "without_duplicate": (10, 70, 20),
        "without_contamination": (10, 60, 40),
        "normalized+corrected": (12, 50, 75),
        EVERY_FIX: (8, 37.5, 87.5),
        f"{EVERY_FIX}+without_label_error": (8, 37.5, 87.5),
    }
    for fixes, row in expected.items():
        assert (a[fixes]["n"], *(round(100 * side[fixes]["accuracy"], 1) for side in (a, b))) == row
    assert (a["none"]["verdict"], a["normalized+corrected"]["verdict"]) == ("artifact", "robust")


def test_the_published_result_is_an_artifact_at_a_margin_of_40_points(ladder):
    row = ladder(margin_points=40).table("ladder_verdicts").row(0, named=True)
    assert (row["winner"], row["audited_winner"], row["verdict"]) == ("tie", "agent_b", "artifact")
