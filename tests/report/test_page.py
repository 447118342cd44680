"""What the page says, read without a browser."""

import html
import re

import duckdb
import polars as pl
import pytest
from typer.testing import CliRunner

from itemlint.cli.main import app
from itemlint.config.root import Config
from itemlint.errors import StoreError
from itemlint.home import Home
from itemlint.tasks.report import build as building
from itemlint.tasks.report.build import build_report
from tests.report.stores import CRAMMED, ITEMS, LEAKED, audited, publish, said
from tests.support import build

FEW = ITEMS[:10]


def reported(home, *spaces, **rest):
    return build_report(publish(home.root, *spaces, **rest))


def words(home, part):
    """The text of the header or of a section."""
    page = home.report.read_text("utf-8")
    inner = re.search(rf'<(header|section) id="{part}"[^>]*>(.*?)</\1>', page, re.DOTALL)[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inner)).split())


def small(name="bench", flagged=(0,), **tables):
    return audited(build.benchmark(FEW, name), {"duplicate": said("twin", FEW, flagged)}, **tables)


def calls(*rows):
    columns = ("request_hash", "model", "cached", "cost", "error", "prompt_tokens")
    return pl.DataFrame([(str(n), *row) for n, row in enumerate(rows)], columns, orient="row").with_columns(
        purpose=pl.lit("writing")
    )


def test_with_nothing_checked_nothing_reads_as_clean(home):
    reported(home, audited(build.benchmark(FEW)))
    assert "10 not known" in words(home, "verdicts")
    assert words(home, "flaws").endswith("bench" + " Not checked" * 6)
    assert "No models' answers were given" in words(home, "ranking")
    assert "first audit" in words(home, "trends")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A benchmark for each of the cases below."""
    partial = {
        "shortcut": said("brand_new", FEW, [0, 1]) + said("off", FEW, status="unchecked"),
        "duplicate": said("twin", FEW, [3]),
        "writing": said("rare", FEW[:2], [0]),
        "contamination": said("scan", FEW, status="error"),
    }
    known = {
        "memorisation": {"model": "parrot", "n_probed": 8, "rate": 0.5, "ci_low": 0.2, "ci_high": 0.8},
        "variant_sensitivity": {"model": "fickle", "kind": "order", "n_variants": 3, "sensitive": True},
        "pairwise_ratings": {"model": "wordy", "n_wins": 3, "n_losses": 1, "n_ties": 0, "rating": 1100.0},
    }
    bills = calls(
        ("priced", False, 1.5, None, 9),
        ("priced", True, 7.0, None, 9),
        ("priced", False, None, "down", 0),
        ("unpriced", False, None, None, 9),
        ("garbled", False, None, "garbage", 9),
        ("cached", True, None, None, 9),
    )
    tables = {name: pl.DataFrame([row]) for name, row in known.items()}
    ranked = [
        audited(
            build.benchmark(ITEMS, name, CRAMMED),
            {"label_error": said("doubt", ITEMS, LEAKED, from_predictions=name == "circular")},
        )
        for name in ("circular", "sound")
    ]
    home = Home(tmp_path_factory.mktemp("home"))
    reported(home, audited(build.benchmark(FEW, "partial"), partial, calls=bills, **tables), *ranked)
    return home


def test_a_new_check_shows_and_a_partial_rate_is_a_lower_bound(mixed):
    assert "brand_new not checked 20.0% not checked" in words(mixed, "checks")
    assert "off is unchecked." in words(mixed, "verdicts")
    assert "≥ 20.0% 2 of 10 5.7–51.0% · 1 of 2 checks" in words(mixed, "flaws")
    assert "Not checked 10.0% 1 of 10" in words(mixed, "flaws")


def test_a_rate_on_a_few_of_the_items_is_marked(mixed):
    assert "rare not checked 50.0%*" in words(mixed, "checks")


def test_a_failed_check_shows_as_failed(mixed):
    assert "Failed scan is error." in words(mixed, "verdicts")
    assert "partial Checks failed Checks failed" in words(mixed, "flaws")
    assert "scan not checked failed" in words(mixed, "checks")


def test_a_shift_is_a_finding_only_where_it_is_not_circular(mixed):
    circular, sound = words(mixed, "ranking").split(" sound Guess floor")
    assert "These moves prove nothing" in circular and "Yes More than chance" not in circular
    assert "Yes More than chance" in sound and "Circular" not in sound


@pytest.mark.parametrize(
    "line",
    [
        "Paid $1.50 + unknown Calls 6",
        "writing priced 3 1 1 9 – $1.50 ",
        "writing unpriced 1 0 0 9 – unknown",
        "writing garbled 1 0 1 9 – unknown",
        "writing cached 1 1 0 – – $0.00",
    ],
)
def test_an_unknown_cost_is_not_zero(mixed, line):
    assert line in words(mixed, "cost")


@pytest.mark.parametrize("line", ["parrot 8 50.0% 20.0–80.0%", "fickle order 3 – – – Yes", "wordy 3 1 0 1100"])
def test_what_is_known_of_the_models_shows(mixed, line):
    assert line in words(mixed, "ranking")


def test_a_rule_is_explained_as_the_config_words_it(home):
    config = Config(writing={"rules": {"focused_stem": {"fails_when": "it rambles"}}})
    findings = {"writing": said("focused_stem", FEW, [0])}
    page = reported(home, audited(build.benchmark(FEW), findings), config=config).read_text("utf-8")
    assert 'title="Fails when it rambles."' in page


def test_a_corrected_rate_shows_beside_the_raw_one(home):
    same = {"check_id": "rule", "fingerprint": "f"}
    judged = same | {
        "flaw": "writing",
        "calibrated_as": "rule",
        "n_checked": 400,
        "n_exposed": 400,
        "n_flagged": 120,
    }
    counts = {"true_positives": 90, "false_negatives": 10, "true_negatives": 90, "false_positives": 10}
    agreement = pl.DataFrame([same | counts | {"labels": "labels.csv", "label_set": "exam"}])
    reported(home, small(judged_rates=pl.DataFrame([judged])), judge_agreement=agreement)
    assert "bench rule exam 30.0% 25.0%" in words(home, "flaws")


def test_a_failed_benchmark_shows_its_old_results_as_old(home):
    reported(home, small("a"), small("b"))
    attempts = pl.DataFrame({"benchmark": ["a", "b"], "status": ["complete", "failed"], "message": [None, "Gone."]})
    gates = pl.DataFrame({"benchmark": ["a", "b"], "passed": [True, False], "message": ["Fine.", "Too many."]})
    reported(
        home,
        small("a"),
        status="gate_failed",
        message="Too many.",
        benchmark_runs=attempts,
        gate_results=gates,
    )
    assert "A quality gate failed. Too many." in words(home, "top")
    assert "Gate failed The last attempt to audit it failed. Gone. These results are from run 1" in words(
        home, "verdicts"
    )
    assert "1 of 2 passed Failed Too many. Passed Fine." in words(home, "verdicts")


def test_a_trend_breaks_where_the_judge_changed(home):
    def changes(*rows):
        frame = pl.DataFrame(rows, ("kind", "cause", "item_id", "subject", "message"), orient="row")
        return frame.with_columns(benchmark=pl.lit("bench"))

    reported(home, small())
    edit = changes(("item_edited", "benchmark", "q1", None, "."), ("flaw_new", "benchmark", "q1", "duplicate", "."))
    reported(home, small(flagged=(0, 1)), changes=edit)
    assert "In the benchmark 1 item edited In how it was audited Nothing" in words(home, "trends")
    assert "20.0% +10.0 pt since run 1" in words(home, "trends")

    swap = changes(
        ("judge_changed", "judge", None, "duplicate", "New judge."), ("flaw_new", "judge", "q2", "duplicate", ".")
    )
    reported(home, small(flagged=(0, 1, 2)), changes=swap)
    text = words(home, "trends")
    assert "In the benchmark Nothing In how it was audited New judge." in text
    assert "1 item newly flagged Cause: the judge" in text
    assert "30.0% not comparable" in text and "since run" not in text


def test_the_command_rebuilds_the_same_file(mixed):
    first = mixed.report.read_bytes()
    mixed.report.unlink()
    result = CliRunner().invoke(app, ["report", "--home", str(mixed.root)])
    assert result.exit_code == 0
    assert mixed.report.read_bytes() == first


def test_a_failed_write_leaves_the_old_report(mixed, monkeypatch):
    def full_disk(db):
        yield "half"
        raise OSError(28, "No space left on device")

    before = mixed.report.read_bytes()
    monkeypatch.setattr(building, "render", full_disk)
    with pytest.raises(StoreError, match="No space left"):
        build_report(mixed)
    assert [path.read_bytes() for path in mixed.report.parent.iterdir()] == [before]


def test_a_store_with_no_audit_gets_an_empty_report(home):
    assert "No benchmark has been audited yet" in reported(home).read_text("utf-8")


def test_another_database_is_refused(home):
    home.root.mkdir()
    duckdb.connect(home.database).close()
    with pytest.raises(StoreError, match="not written by this version"):
        build_report(home)
