import shutil
from dataclasses import replace

import pytest

from itemlint.config.root import Config
from itemlint.finding import Finding, Label
from itemlint.home import Home
from itemlint.tasks.compare.matching import edited_parts, match_items
from tests.support.build import benchmark, item
from tests.support.stores import publish_audit, rows

ITEMS = [item(n, f"Which colour is {word}?") for n, word in enumerate(["a ruby", "the grass", "coal", "the sky"])]
STATUS = {True: "flagged", False: "clear"}
ANSWERS = {"x": "AABB", "y": "ABBB"}


def said(items=ITEMS, shortcut="0", duplicate="3", label_error="", judge="a", prompt="one"):
    """Each family's argument holds the ids that it flags; None leaves it unchecked."""
    families = {
        "shortcut": (shortcut, {"source": f"judge:{judge}", "fingerprint": prompt}),
        "duplicate": (duplicate, {}),
        "label_error": (label_error, {"from_predictions": True}),
    }
    return {
        family: [Finding(it.item_id, f"{family}_probe", STATUS[it.item_id in flagged], **rest) for it in items]
        for family, (flagged, rest) in families.items()
        if flagged is not None
    }


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("first"))
    publish_audit(home, benchmark(ITEMS, answers=ANSWERS), said())
    return home


@pytest.fixture
def audit(first_night, home):
    """The changes of a later night. A rank is named with its subset."""
    shutil.copytree(first_night.root, home.root, dirs_exist_ok=True)

    def run(findings, items=ITEMS, config=None, answers=ANSWERS, **rest):
        run_id = publish_audit(home, benchmark(items, answers=answers, **rest), findings, config)
        columns = "kind, cause, coalesce(item_id, subset), subject"
        return set(rows(home, f"select {columns} from changes where run_id = ?", run_id))

    return run


def test_a_first_audit_is_one_row_and_a_renamed_judge_is_no_change(audit, first_night):
    assert rows(first_night, "select kind from changes") == [("first_audit",)]
    assert audit(said()) == set()
    assert audit(said(judge="b")) == set()


def test_items_added_edited_and_removed_bring_and_take_their_flaws(audit):
    items = [replace(ITEMS[0], question="Which colour is a cut ruby?"), *ITEMS[1:3], item("9", "How far is Mars?")]
    assert audit(said(items, shortcut="9"), items) == {
        ("item_added", "benchmark", "9", None),
        ("item_edited", "benchmark", "0", None),
        ("item_removed", "benchmark", "3", None),
        ("flaw_new", "benchmark", "9", "shortcut"),
        ("flaw_gone", "benchmark", "0", "shortcut"),
        ("flaw_gone", "benchmark", "3", "duplicate"),
    }


def test_a_new_prompt_is_no_change_in_the_benchmark(audit):
    assert audit(said(shortcut="1", prompt="two")) == {
        ("judge_changed", "judge", None, "shortcut"),
        ("flaw_gone", "judge", "0", "shortcut"),
        ("flaw_new", "judge", "1", "shortcut"),
        ("rank_moved", "judge", "without_shortcut", "y"),
        ("rank_moved", "judge", "without_any", "y"),
    }


def test_an_edit_under_a_new_judge_names_both(audit):
    changes = audit(said(shortcut="", prompt="two"), [replace(ITEMS[0], keys=(2,)), *ITEMS[1:]])
    assert ("flaw_gone", "benchmark+judge", "0", "shortcut") in changes


def test_a_flaw_that_is_no_longer_checked_is_not_gone(audit):
    coverage = ("checks_changed", "checks", None, "shortcut")
    assert audit(said(shortcut=None)) == {coverage, ("flaw_unknown", "checks", "0", "shortcut")}
    assert audit(said()) == {coverage, ("flaw_new", "checks", "0", "shortcut")}


def test_a_label_moves_a_flaw_and_with_it_a_rank(audit):
    assert audit(said(), labels=[Label("1", "shortcut", "shortcut", True)]) == {
        ("labels_changed", "labels", None, "shortcut"),
        ("flaw_new", "labels", "1", "shortcut"),
        ("rank_moved", "labels", "without_shortcut", "y"),
        ("rank_moved", "labels", "without_any", "y"),
    }


def test_new_predictions_explain_suspect_keys_and_ranks(audit):
    assert audit(said(label_error="3"), answers=ANSWERS | {"y": "AAAB"}) == {
        ("predictions_changed", "predictions", None, "y"),
        ("flaw_new", "predictions", "3", "label_error"),
        *(("rank_moved", "predictions", "all", model) for model in "xy"),
    }


def test_settings_and_versions_are_named(audit, monkeypatch):
    monkeypatch.setattr("itemlint.tasks.warehouse.journal.version", lambda _: "99.0")
    assert audit(said(duplicate=""), config=Config(seed=1)) == {
        ("settings_changed", "settings", None, "seed"),
        ("version_changed", "version", None, None),
        ("flaw_gone", "settings+version", "3", "duplicate"),
    }


def test_renumbered_items_keep_their_flaws(audit):
    items = [replace(it, item_id=str(int(it.item_id) + 1)) for it in ITEMS]
    assert audit(said(items, shortcut="1", duplicate="4"), items) == {("items_renamed", "benchmark", None, None)}


def test_an_edit_is_found_where_ids_come_from_the_content():
    edited = replace(ITEMS[0], item_id="other", choices=("green", "red"), keys=(1,))
    matching = match_items(ITEMS, [edited, *ITEMS[1:]])
    assert (matching.pairs[-1], matching.added, matching.removed) == ((ITEMS[0], edited), [], [])
    assert edited_parts(ITEMS[0], edited) == ["choices"]


def test_ids_pair_items_only_where_they_are_stable():
    rewritten = item("0", "Name the gem's hue.", ("crimson", "teal"))
    assert (ITEMS[0], rewritten) in match_items(ITEMS, [rewritten, *ITEMS[1:]]).pairs
    shifted = [replace(it, item_id=f"{it.item_id}0") for it in ITEMS[1:]]
    assert match_items(ITEMS, [rewritten, *shifted]).added == [rewritten]
