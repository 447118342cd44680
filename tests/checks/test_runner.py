from contextlib import closing

import pytest

from itemlint.config.root import Config
from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Outcome, Unchecked
from itemlint.tasks.checks.runner import NOT_APPLICABLE, all_checks
from itemlint.tasks.warehouse.workspace import Workspace
from tests.support.build import benchmark, check_result, item, workspace

BENCH = benchmark([item("a"), item("b")])


def words(run, config=None):
    findings = check_result(Check("probe", "writing", run), BENCH, config).findings
    return findings.filter(advisory=False).sort("item_id").select("status", "evidence").rows()


def raising(error):
    def run(_):
        raise error

    return run


def test_an_item_that_a_check_passes_over_is_unchecked():
    said = [Finding("a", "probe", "clear"), Finding("b", "probe", "flagged", advisory=True)]
    assert words(lambda _: Outcome(said)) == [("clear", None), ("unchecked", NOT_APPLICABLE)]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (Unchecked("Pass --x."), ("unchecked", "Pass --x.")),
        (KeyError(1), ("error", "The check failed: KeyError: 1")),
    ],
)
def test_a_check_that_cannot_run_is_never_clear(error, expected):
    assert words(raising(error)) == [expected] * 2


def test_a_family_that_is_off_is_not_run():
    assert words(raising(KeyError), Config(checks=["duplicate"])) == [("unchecked", "Add writing to --checks.")] * 2


@pytest.mark.parametrize("config", [Config(), Config(judges=["some/model"])])
def test_no_two_checks_share_an_id(config):
    ids = [check_id for check in all_checks() for check_id in check.check_ids(config)]
    assert len(ids) == len(set(ids)) > 19


def test_a_check_that_was_put_off_gives_that_as_its_reason():
    said = [
        Finding("a", "probe", "unchecked", "It does not apply."),
        Finding("b", "probe", "unchecked", "Past the budget.", deferred=True),
    ]
    assert (
        workspace(BENCH, {"shortcut": said}).table("check_rates")["unchecked_reason"].item() == "Past the budget."
    )


def checks_counted(config, **context):
    with closing(Workspace(BENCH.name, config)) as space:
        space.add_inputs(BENCH)
        for check in all_checks():
            space.add_result(check_result(check, BENCH, config, **context))
        space.build_marts()
        counts = space.query("select flaw, n_checks_run, n_checks from flaw_rates")
    return {flaw: (ran, expected) for flaw, ran, expected in counts.rows()}


def test_a_check_that_nobody_asked_for_makes_no_rate_a_lower_bound():
    assert checks_counted(Config()) == {
        "duplicate": (2, 2),
        "label_error": (4, 5),
        "shortcut": (0, 3),
        "writing": (16, 19),
        "contamination": (0, 3),
        "any": (22, 32),
    }


def test_a_check_counts_once_it_is_asked_for():
    config = Config(
        judges=["some/model"],
        checks=["contamination", "label_error", "shortcut"],
        label_error={"judge": "some/model"},
        shortcut={"guessers": []},
    )
    counts = checks_counted(config, corpus_findings=[Finding("a", "corpus", "clear")])
    assert (counts["contamination"], counts["label_error"], counts["shortcut"]) == ((1, 1), (4, 6), (0, 2))


def test_a_check_that_crashes_while_it_yields_has_cleared_nothing():
    def findings():
        yield Finding(BENCH.items[0].item_id, "probe", "clear")
        raise KeyError("half way")

    said = check_result(Check("probe", "writing", lambda _: Outcome(findings())), BENCH).findings
    assert said["status"].to_list() == ["error"] * len(BENCH.items)
