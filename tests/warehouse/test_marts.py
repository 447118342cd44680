import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from itemlint.finding import Finding, Label
from tests.support.build import benchmark, item, workspace

ITEMS = [item(n) for n in range(10)]
STATUS = {"F": "flagged", "c": "clear", "u": "unchecked", "e": "error", "d": "unchecked"}


def said(check_id, letters, **rest):
    """A finding for each of the first items: Flagged, clear, unchecked, error or deferred."""
    return [Finding(str(n), check_id, STATUS[s], deferred=s == "d", **rest) for n, s in enumerate(letters)]


def flaw_of_first(space, flaw):
    return space.table("item_flaws").filter(item_id="0")[flaw].item()


def row(space, table, **where):
    return space.table(table).filter(**where).row(0, named=True)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [("FF", True), ("Fc", False), ("cc", False), ("Fu", None), ("ccu", False), ("cce", None), ("ccd", None),
     ("FFe", True), ("uu", None)],
)  # fmt: skip
def test_writing_is_two_failed_rules(rules, expected):
    findings = [finding for n, status in enumerate(rules) for finding in said(f"rule{n}", status)]
    assert flaw_of_first(workspace(benchmark(ITEMS), {"writing": findings}), "writing") is expected


@pytest.mark.parametrize(
    ("duplicate", "shortcut", "expected"),
    [("F", "e", True), ("c", "c", False), ("c", "u", False), ("c", "e", None), ("c", "d", None), ("u", "u", None)],
)
def test_any_is_the_union(duplicate, shortcut, expected):
    space = workspace(benchmark(ITEMS), {"duplicate": said("a", duplicate), "shortcut": said("b", shortcut)})
    assert flaw_of_first(space, "any") is expected


def test_rates_leave_out_what_is_not_known():
    space = workspace(benchmark(ITEMS), {"duplicate": said("twin", "FFcccccued")})
    for rate in (row(space, "flaw_rates", flaw="duplicate"), row(space, "check_rates", check_id="twin")):
        assert (rate["n_checked"], rate["n_flagged"]) == (7, 2)
        assert (rate["ci_low"], rate["ci_high"]) == pytest.approx(proportion_confint(2, 7, method="wilson"))
    assert row(space, "flaw_rates", flaw="contamination")["rate"] is None


def test_a_sample_gives_an_unbiased_rate():
    """Code flags items outside the sample too. Counting just those would push the rate up."""
    space = workspace(benchmark(ITEMS), {"shortcut": said("code", "FcccFFcccc") + said("judge", "ccccdddddd")})
    rate = row(space, "flaw_rates", flaw="shortcut")
    assert (rate["n_checked"], rate["n_flagged"]) == (4, 1)
    assert space.table("item_flaws")["shortcut"].sum() == 3


def test_suspects_whose_review_is_put_off_stay_in_the_rate():
    findings = said("suspect", "FFcccccccc") + said("review", "dde", from_predictions=True)
    space = workspace(benchmark(ITEMS), {"label_error": findings})
    rate = row(space, "flaw_rates", flaw="label_error")
    assert (rate["n_checked"], rate["n_flagged"]) == (9, 2)


def test_a_person_outranks_code_and_code_stays_queryable():
    labels = [Label("0", "writing", "rule", False)]
    space = workspace(benchmark(ITEMS, labels=labels), {"writing": said("rule", "F")})
    assert space.query("select status, source from findings where item_id = '0'").rows() == [("clear", "human")]
    assert space.query("select status, source from outranked_findings").rows() == [("flagged", "code")]


@pytest.mark.parametrize(("label", "code"), [(False, "F"), (True, "c"), (False, "e")])
def test_a_label_on_a_whole_flaw_settles_it(label, code):
    labels = [Label("0", "label_error", "label_error", label)]
    space = workspace(benchmark(ITEMS, labels=labels), {"label_error": said("suspect", code)})
    assert flaw_of_first(space, "label_error") is label


def test_a_finding_about_a_model_is_no_flaw_of_the_item():
    space = workspace(benchmark(ITEMS), {"contamination": said("probe", "F", model="m")})
    assert flaw_of_first(space, "contamination") is None


def test_leaderboard():
    answers = {"a": "AAAAAAABBB", "b": "AAA?AAAAB?", "c": "BBBAAAAAAB", "thin": "AA--------"}
    space = workspace(benchmark(ITEMS, answers=answers), {"duplicate": said("twin", "FFFccccccu")})
    assert space.query("select subset, model, n, rank from leaderboard where subset <> 'without_any'").rows() == [
        ("all", "a", 10, 1),
        ("all", "b", 10, 1),
        ("all", "c", 10, 3),
        ("without_duplicate", "c", 7, 1),
        ("without_duplicate", "a", 7, 2),
        ("without_duplicate", "b", 7, 2),
    ]
    assert row(space, "model_coverage", model="b")["n_unparsed"] == 2
    assert row(space, "model_coverage", model="thin")["ranked"] is False


def test_accuracy_by_flaw():
    space = workspace(benchmark(ITEMS, answers={"a": "AABABBBBAA"}), {"duplicate": said("twin", "FFFccccccu")})
    split = row(space, "accuracy_by_flaw", flaw="duplicate")
    assert (split["accuracy_flawed"], split["accuracy_clean"]) == pytest.approx((2 / 3, 2 / 6))
    expected = confint_proportions_2indep(2, 3, 2, 6, method="newcomb")
    assert (split["delta_ci_low"], split["delta_ci_high"]) == pytest.approx(expected)
