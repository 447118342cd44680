"""What the page says, read without a browser."""

import html
import re

import duckdb
import polars as pl
import pytest
from typer.testing import CliRunner

from itemlint.cli.main import app
from itemlint.errors import StoreError
from itemlint.tasks.report import build as building
from itemlint.tasks.report.build import build_report
from tests.report.stores import CRAMMED, ITEMS, LEAKED, audited, publish, said
from tests.support import build

FEW = ITEMS[:10]


def words(home, part):
    """The text of the header or of a section."""
    page = build_report(home).read_text("utf-8")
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
    publish(home.root, audited(build.benchmark(FEW)))
    assert "10 not known" in words(home, "verdicts")
    assert words(home, "flaws").endswith("bench" + " Not checked" * 6)
    assert "No models' answers were given" in words(home, "ranking")
    assert "first audit" in words(home, "trends")


def test_a_new_check_shows_and_a_partial_rate_is_a_lower_bound(home):
    findings = said("brand_new", FEW, [0, 1]) + said("off", FEW, status="unchecked")
    publish(home.root, audited(build.benchmark(FEW), {"shortcut": findings, "duplicate": said("twin", FEW, [3])}))
    assert "brand_new 20.0% off not checked" in words(home, "checks")
    assert "off is unchecked." in words(home, "verdicts")
    assert "≥ 20.0% 2 of 10 5.7–51.0% · 1 of 2 checks" in words(home, "flaws")
    assert "Not checked 10.0% 1 of 10" in words(home, "flaws")


def test_a_failed_check_shows_as_failed(home):
    publish(home.root, audited(build.benchmark(FEW), {"shortcut": said("guess", FEW, status="error")}))
    assert "Failed guess is error." in words(home, "verdicts")
    assert "Checks failed" in words(home, "flaws")
    assert "guess failed" in words(home, "checks")


@pytest.mark.parametrize(("circular", "reading"), [(False, "Yes More than chance"), (True, "Circular")])
def test_a_shift_is_a_finding_only_where_it_is_not_circular(home, circular, reading):
    findings = {"label_error": said("doubt", ITEMS, LEAKED, from_predictions=circular)}
    publish(home.root, audited(build.benchmark(ITEMS, answers=CRAMMED), findings))
    assert reading in words(home, "ranking")
    assert ('class="moves significant"' in home.report.read_text("utf-8")) is not circular


@pytest.mark.parametrize(
    ("rows", "paid"),
    [
        ([("m", False, 1.5, None, 9), ("m", True, 7.0, None, 9), ("m", False, None, "down", 0)], "$1.50"),
        ([("m", False, None, None, 9)], "unknown"),
        ([("m", False, None, "garbage", 9)], "unknown"),
        ([("m", False, 0.25, None, 9), ("n", False, None, None, 9)], "$0.25 + unknown"),
        ([("m", True, None, None, 9)], "$0.00"),
    ],
)
def test_an_unknown_cost_is_not_zero(home, rows, paid):
    publish(home.root, small(calls=calls(*rows)))
    assert f"Paid {paid} Calls {len(rows)}" in words(home, "cost")


def test_a_failed_benchmark_shows_its_old_results_as_old(home):
    publish(home.root, small("a"), small("b"))
    attempts = pl.DataFrame({"benchmark": ["a", "b"], "status": ["complete", "failed"], "message": [None, "Gone."]})
    gates = pl.DataFrame({"benchmark": ["a", "b"], "passed": [True, False], "message": ["Fine.", "Too many."]})
    publish(
        home.root,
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

    publish(home.root, small())
    edit = changes(("item_edited", "benchmark", "q1", None, "."), ("flaw_new", "benchmark", "q1", "duplicate", "."))
    publish(home.root, small(flagged=(0, 1)), changes=edit)
    assert "In the benchmark 1 item edited In how it was audited Nothing" in words(home, "trends")
    assert "20.0% +10.0 pt since run 1" in words(home, "trends")

    swap = changes(
        ("judge_changed", "judge", None, "duplicate", "New judge."), ("flaw_new", "judge", "q2", "duplicate", ".")
    )
    publish(home.root, small(flagged=(0, 1, 2)), changes=swap)
    text = words(home, "trends")
    assert "In the benchmark Nothing In how it was audited New judge." in text
    assert "1 item newly flagged Cause: the judge or its prompt" in text
    assert "30.0% not comparable" in text and "since run" not in text


def test_what_is_known_of_the_models_shows(home):
    tables = {
        "memorisation": {"model": "parrot", "n_probed": 8, "rate": 0.5, "ci_low": 0.2, "ci_high": 0.8},
        "variant_sensitivity": {"model": "fickle", "kind": "order", "n_variants": 3, "sensitive": True},
        "pairwise_ratings": {"model": "wordy", "n_wins": 3, "n_losses": 1, "n_ties": 0, "rating": 1100.0},
    }
    publish(home.root, small(**{name: pl.DataFrame([row]) for name, row in tables.items()}))
    text = words(home, "ranking")
    assert "parrot 8 50.0% 20.0–80.0%" in text
    assert "fickle order 3 – – – Yes" in text
    assert "wordy 3 1 0 1100" in text


def test_the_command_rebuilds_the_same_file(home):
    first = build_report(publish(home.root, small())).read_bytes()
    home.report.unlink()
    result = CliRunner().invoke(app, ["report", "--home", str(home.root)])
    assert result.exit_code == 0
    assert home.report.read_bytes() == first


def test_a_failed_write_leaves_the_old_report(home, monkeypatch):
    def full_disk(db):
        yield "half"
        raise OSError(28, "No space left on device")

    before = build_report(publish(home.root, small())).read_bytes()
    monkeypatch.setattr(building, "render", full_disk)
    with pytest.raises(StoreError, match="No space left"):
        build_report(home)
    assert [path.read_bytes() for path in home.report.parent.iterdir()] == [before]


def test_a_store_with_no_audit_gets_an_empty_report(home):
    assert "No benchmark has been audited yet" in build_report(publish(home.root)).read_text("utf-8")


def test_another_database_is_refused(home):
    home.root.mkdir()
    duckdb.connect(home.database).close()
    with pytest.raises(StoreError, match="not written by this version"):
        build_report(home)
