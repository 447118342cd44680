from dataclasses import replace

import pytest

from itemlint.config.root import Config
from itemlint.finding import Finding, Label
from itemlint.tasks.compare.matching import edited_parts, match_items
from tests.support.audits import publish_audit
from tests.support.build import benchmark, item
from tests.support.stores import rows

ITEMS = [item(n, f"Which colour is {word}?") for n, word in enumerate(["a ruby", "the grass", "coal", "the sky"])]


def said(flagged="", items=ITEMS, family="shortcut", **rest):
    status = {True: "flagged", False: "clear"}
    return {family: [Finding(it.item_id, "probe", status[it.item_id in flagged], **rest) for it in items]}


@pytest.fixture
def audit(home):
    def run(findings, items=ITEMS, config=None, **rest):
        run_id = publish_audit(home, benchmark(items, **rest), findings, config)
        return set(rows(home, "select kind, cause, item_id, subject from changes where run_id = ?", run_id))

    return run


def test_a_first_audit_is_one_row_and_an_unchanged_night_none(audit):
    assert audit(said("01")) == {("first_audit", "benchmark", None, None)}
    assert audit(said("01")) == set()


def test_items_added_edited_and_removed_bring_and_take_their_flaws(audit):
    audit(said("13"))
    items = [item("9", "How far is the Moon?"), ITEMS[0], replace(ITEMS[1], keys=(1,)), ITEMS[2]]
    assert audit(said("9", items), items) == {
        ("item_added", "benchmark", "9", None),
        ("item_edited", "benchmark", "1", None),
        ("item_removed", "benchmark", "3", None),
        ("flaw_new", "benchmark", "9", "shortcut"),
        ("flaw_gone", "benchmark", "1", "shortcut"),
        ("flaw_gone", "benchmark", "3", "shortcut"),
    }


def test_a_new_prompt_is_no_change_in_the_benchmark_and_a_new_name_is_none_at_all(audit):
    audit(said("0", source="judge:a", fingerprint="one"))
    assert audit(said("0", source="judge:b", fingerprint="one")) == set()
    assert audit(said("1", source="judge:b", fingerprint="two")) == {
        ("judge_changed", "judge", None, "shortcut"),
        ("flaw_gone", "judge", "0", "shortcut"),
        ("flaw_new", "judge", "1", "shortcut"),
    }


def test_an_edit_under_a_new_judge_names_both(audit):
    audit(said("0", source="judge:a", fingerprint="one"))
    items = [replace(ITEMS[0], keys=(2,)), *ITEMS[1:]]
    changes = audit(said("", source="judge:b", fingerprint="two"), items)
    assert ("flaw_gone", "benchmark+judge", "0", "shortcut") in changes


def test_a_flaw_that_is_no_longer_checked_is_not_gone(audit):
    audit(said("0"))
    coverage = ("checks_changed", "checks", None, "shortcut")
    assert audit({}) == {coverage, ("flaw_unknown", "checks", "0", "shortcut")}
    assert audit(said("0")) == {coverage, ("flaw_new", "checks", "0", "shortcut")}


def test_a_label_moves_a_flaw_and_with_it_a_rank(audit):
    answers = {"x": "AABB", "y": "BBAB"}
    audit(said(), answers=answers)
    labels = [Label(n, "shortcut", "shortcut", True) for n in "01"]
    assert audit(said(), answers=answers, labels=labels) == {
        ("labels_changed", "labels", None, "shortcut"),
        *(("flaw_new", "labels", n, "shortcut") for n in "01"),
        *(("rank_moved", "labels", None, model) for model in "xy"),
    }


def test_new_predictions_explain_suspect_keys_and_ranks(audit, home):
    audit(said(family="label_error", from_predictions=True), answers={"x": "AABB", "y": "ABBB"})
    changes = audit(said("3", family="label_error", from_predictions=True), answers={"x": "AABB", "y": "AAAB"})
    assert changes == {
        ("predictions_changed", "predictions", None, "y"),
        ("flaw_new", "predictions", "3", "label_error"),
        *(("rank_moved", "predictions", None, model) for model in "xy"),
    }
    assert rows(home, "select subset, before, after from changes where kind = 'rank_moved' and subject = 'x'") == [
        ("all", "1", "2")
    ]


def test_settings_and_versions_are_named(audit, monkeypatch):
    audit(said())
    assert audit(said("0"), config=Config(seed=1)) == {
        ("settings_changed", "settings", None, "seed"),
        ("flaw_new", "settings", "0", "shortcut"),
    }
    monkeypatch.setattr("itemlint.tasks.warehouse.journal.version", lambda _: "99.0")
    assert audit(said(), config=Config(seed=1)) == {
        ("version_changed", "version", None, None),
        ("flaw_gone", "version", "0", "shortcut"),
    }


def test_renumbered_items_keep_their_flaws(audit):
    audit(said("0"))
    items = [replace(it, item_id=str(int(it.item_id) + 1)) for it in ITEMS]
    assert audit(said("1", items), items) == {("items_renamed", "benchmark", None, None)}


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
