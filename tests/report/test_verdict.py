from contextlib import closing

import pytest

from itemlint.tasks.report import words
from itemlint.tasks.report.verdict import flaw_rates, verdicts
from itemlint.tasks.warehouse.connection import open_published
from tests.report.stores import CRAMMED, ITEMS, LEAKED, audited, publish, said
from tests.support import build

FEW = ITEMS[:20]
MANY = [build.item(number) for number in range(300)]
STEADY = {"best": "A" * 18 + "BB", "fair": "A" * 16 + "BBBB", "poor": "BA" * 10}


def case(name, items, findings=None, answers=None):
    return audited(build.benchmark(items, name, answers), findings)


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    everything = {family: said(f"{family}_a", FEW) for family in ("contamination", "shortcut", "label_error")}
    everything |= {"duplicate": said("twin", FEW), "writing": said("rule_a", FEW) + said("rule_b", FEW)}
    probed = said("probe", FEW, status="error", model="best")  # about a model, so it says nothing of the flaw
    home = publish(
        tmp_path_factory.mktemp("home"),
        case("nothing", FEW),
        case("spotless", FEW, everything | {"contamination": said("corpus", FEW) + probed}, STEADY),
        case("whole", FEW, everything | {"duplicate": said("twin", FEW, [0])}, STEADY),
        case(
            "partial", FEW, {"shortcut": said("cue", FEW) + said("guess", FEW, status="unchecked")}, {"m": "A" * 20}
        ),
        case("patchy", FEW, everything | {"label_error": said("text", FEW, [0]) + said("votes", FEW[:5])}),
        case("broken", FEW, {"shortcut": said("cue", FEW, [1, 2]) + said("guess", FEW, status="error")}),
        case(
            "sampled",
            FEW,
            {"shortcut": said("guess", FEW[:5], [0]) + said("guess", FEW[5:], status="unchecked", deferred=True)},
        ),
        case("close", MANY, {"duplicate": said("twin", MANY, [0])}, {"a": "A" * 300, "b": "A" * 288 + "B" * 12}),
        case("leaked", ITEMS, {"contamination": said("corpus", ITEMS, LEAKED)}, CRAMMED),
        case("circular", ITEMS, {"label_error": said("suspect", ITEMS, LEAKED, from_predictions=True)}, CRAMMED),
        case(
            "apart",
            FEW,
            {"duplicate": said("twin", FEW, [0])},
            {"a": "A" * 10 + "-" * 10, "b": "-" * 10 + "A" * 10},
        ),
    )
    with closing(open_published(home)) as db:
        return {found.benchmark: found for found in verdicts(db, flaw_rates(db))}


@pytest.mark.parametrize(
    ("name", "headline"),
    [
        ("nothing", "Nothing is known about these items: no check finished."),
        ("spotless", "The checks found no flaw in 20 items."),
        ("whole", "1 of 20 items (5.0%) has a flaw."),
        ("partial", "The checks that ran found no flaw in 20 items."),
        ("patchy", "At least 1 of 20 items (5.0%) has a flaw."),
        ("broken", "At least 2 of 20 items have a flaw."),
        ("sampled", "At least 1 of 5 checked items (20.0%) has a flaw."),
    ],
)
def test_the_headline_claims_no_more_than_was_checked(verdict, name, headline):
    assert verdict[name].headline == headline


def test_what_was_not_checked_is_named(verdict):
    assert verdict["spotless"].unchecked == ""
    assert verdict["partial"].unchecked == (
        "Not checked: contamination, writing, label errors and duplicates. "
        "Checked in part: shortcuts (1 of 2 checks)."
    )
    assert verdict["patchy"].unchecked == "Checked in part: label errors (2 of 2 checks, not all on every item)."
    assert "shortcuts (some checks failed)" in verdict["broken"].unchecked
    assert "shortcuts (5 of 20 items, some checks were put off)" in verdict["sampled"].unchecked


def test_a_changed_winner_comes_with_the_fix_that_changes_it(verdict):
    assert verdict["leaked"].winner.startswith(
        "As published, crammer wins; with every fix, scholar wins. Removing leaked items is enough"
    )
    assert verdict["leaked"].ranking.startswith("Removing leaked items (p = 0.002) moves the ranking")


def test_the_same_shift_is_no_finding_where_the_flags_came_from_the_models(verdict):
    assert "moves the ranking" not in verdict["circular"].ranking
    assert "cannot be tested" in verdict["circular"].ranking
    assert "scholar wins" not in verdict["circular"].winner


def test_a_lead_within_the_noise_is_called_so(verdict):
    assert verdict["whole"].winner.startswith("best wins, with or without the fixes. The published lead over")
    assert verdict["whole"].ranking == "No tested flaw moves the ranking more than chance would."


def test_a_real_lead_below_the_margin_is_called_so(verdict):
    assert verdict["close"].winner == (
        "No model leads by 5 points, with or without the fixes. As published, a is still first by more than chance."
    )


def test_a_winner_is_not_called_robust_where_nothing_was_fixed(verdict):
    assert "no fix to put that to the test" in verdict["spotless"].winner


@pytest.mark.parametrize(
    ("name", "opening"), [("nothing", "No models' answers"), ("partial", "Only one model"), ("apart", "No model")]
)
def test_without_two_ranked_models_there_is_no_ranking(verdict, name, opening):
    assert verdict[name].winner.startswith(opening)
    assert verdict[name].ranking == ""


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (0.125, "12.5%"), (1 / 12032, "0.01%"), (1e-5, "0.001%"), (0.99999, "99.9%")],
)
def test_a_few_never_round_to_none_nor_most_to_all(share, text):
    assert words.percent(share) == text
