import pytest

from itemlint.config.root import Config
from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Outcome, Unchecked
from itemlint.tasks.checks.runner import NOT_APPLICABLE, all_checks
from tests.support.build import benchmark, check_result, item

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
