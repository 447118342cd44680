import json
import random

import polars as pl
import pytest

from itemlint.item import Item
from itemlint.tasks.checks.label_error import key_review, suspect_key
from tests.support.build import benchmark, check_result, item, predictions, workspace
from tests.support.llm_server import run_with_engine

ITEMS = [item(f"q{n:02}") for n in range(60)]


def bench(*openings, models=None):
    """Each model gives its opening on the first items, and then is right but for a few slips of its own."""
    answers = {}
    for m, opening in enumerate(openings):
        rest = ["BCD"[m % 3] if (n + m) % 11 == 0 else "A" for n in range(len(opening), len(ITEMS))]
        answers[f"m{m}"] = opening + "".join(rest)
    return benchmark(ITEMS, answers=answers | (models or {}))


def findings(bench):
    return check_result(suspect_key.CHECK, bench).findings.sort("item_id")


def test_agreement_on_a_distractor_outranks_scattered_mistakes():
    said = findings(bench("CB", "CC", "CD", "CB", "CC", "CD"))
    assert said.filter(status="flagged").select("item_id", "suggested_answer", "from_predictions").rows() == [
        ("q00", "C", True)
    ]
    assert said["evidence"][0] == "0 of 6 models gave the key, and 6 gave C."
    assert said["score"][0] > said["score"][1] > said["score"][2:].max()
    assert said["score"].null_count() == 0


def test_able_models_outvote_more_guessers():
    chance = random.Random(0)
    guessers = {f"g{n}": "A" + "".join(chance.choices("ABCD", [1, 2, 2, 2], k=59)) for n in range(8)}
    assert findings(bench("C", "C", "C", "C", models=guessers)).filter(status="flagged")["item_id"].to_list() == [
        "q00"
    ]


def test_one_model_gives_a_score_and_no_verdict():
    said = findings(bench("C"))
    assert set(said["status"]) == {"unchecked"}
    assert said["score"].arg_max() == 0


def test_what_no_model_answered_is_unchecked():
    assert findings(bench(*["-?"] * 5)).select("status", pl.col("score").is_null()).rows()[:3] == [
        ("unchecked", True),
        ("unchecked", False),
        ("clear", False),
    ]
    assert "--predictions" in findings(benchmark(ITEMS))["evidence"][0]


def test_repeats_and_other_variants_add_no_votes():
    once = predictions(ITEMS, {"m": "C" + "A" * 59})
    repeats = [once.with_columns(epoch=pl.lit(n, pl.Int32)) for n in range(1, 6)]
    others = [once.with_columns(variant=pl.lit("shuffled"), model=pl.lit(f"v{n}")) for n in range(5)]
    said = findings(benchmark(ITEMS, predictions=pl.concat(repeats + others)))
    assert set(said["status"]) == {"unchecked"}


def test_scores_without_picks_rank_items_and_clear_none_that_all_missed():
    scored = bench(*"CCCCCC").predictions.with_columns(prediction=pl.lit(None, pl.String))
    said = findings(benchmark(ITEMS, predictions=scored))
    assert said["score"].arg_max() == 0
    assert said["status"][0] == "unchecked"


def test_open_ended_answers_that_differ_from_the_reference_in_case_are_no_rivals():
    items = [Item(f"q{n:02}", f"Name town {n}.", reference="X") for n in range(20)]
    answers = {f"m{m}": "Yx" + "X" * 18 for m in range(4)}
    assert findings(benchmark(items, answers=answers)).filter(status="flagged")["suggested_answer"].to_list() == [
        "Y"
    ]


def test_a_run_of_wrong_keys_lifts_its_category():
    items = [item(f"q{n:03}", category="bad" if n < 30 else "good") for n in range(300)]
    said = findings(benchmark(items, answers={f"m{m}": "B" * 20 + "A" * 279 + "B" for m in range(5)}))
    assert said["score"][0] > said["score"][299] > said["score"][20] > said["score"][30]


def test_keys_that_are_all_off_are_told_once():
    result = check_result(suspect_key.CHECK, benchmark(ITEMS, answers={f"m{m}": "B" * 60 for m in range(5)}))
    assert "On 60 of 60 items the models agree" in result.warnings[0]
    assert "clear" not in result.findings["status"]


def test_item_parameters_reach_the_warehouse():
    found = bench("A", "AB", "ABB", "ABBB", "ABBBB")
    space = workspace(found)
    space.add(check_result(suspect_key.CHECK, found).tables)
    assert (len(space.table("item_parameters")), len(space.table("model_abilities"))) == (60, 5)


@pytest.mark.parametrize(
    ("accepted", "unclear", "kind", "suggested"),
    [
        (["red"], False, None, None),
        (["blue"], False, "wrong_key", "C"),
        (["red", "blue"], False, "several_right", None),
        ([], False, "none_right", None),
        (["red"], True, "unclear", None),
    ],
)
def test_the_review_names_the_kind(llm_server, tmp_path, accepted, unclear, kind, suggested):
    def script(asked):
        shown = json.loads(asked.user)["choices"]
        return {"reason": "r", "unclear": unclear, "right": [at for at in shown if shown[at] in accepted]}

    llm_server.script = script
    config = llm_server.config(label_error={"judge": "judge", "review_top": 1})
    said = run_with_engine(key_review.CHECK, bench(*"CCCCC"), config, tmp_path).findings
    (reviewed,) = said.filter(pl.col("status") != "unchecked").to_dicts()
    assert (reviewed["item_id"], reviewed["status"]) == ("q00", "flagged" if kind else "clear")
    assert (json.loads(reviewed["details"])["kind"], reviewed["suggested_answer"]) == (kind, suggested)
    assert len(llm_server.requests) == 1


def test_the_review_is_opt_in(llm_server, tmp_path):
    said = run_with_engine(key_review.CHECK, bench(*"CCCCC"), llm_server.config(), tmp_path).findings
    assert set(said["status"]) == {"unchecked"}
    assert not llm_server.requests
