from importlib.resources import files
from pathlib import Path

import polars as pl
import pytest
from pydantic import ValidationError

from itemlint.config.file import load_config
from itemlint.config.overrides import with_judge
from itemlint.config.root import Config
from itemlint.config.writing import builtin_rules
from itemlint.item import Item
from itemlint.tasks.checks.writing import by_code, by_judge
from itemlint.tasks.checks.writing.assignment import assign, calls
from tests.support.build import benchmark, check_result, item


def findings(items, **writing):
    return check_result(by_code.CHECK, benchmark(items), Config.model_validate({"writing": writing})).findings


def with_status(found, status, item_id="q"):
    return set(found.filter(status=status, item_id=item_id)["check_id"])


def test_every_rule_gets_one_finding_and_the_unchecked_ones_say_how():
    found = findings([item()])
    assert sorted(found["check_id"]) == sorted(builtin_rules())
    assert with_status(found, "unchecked") == {"no_extraneous_info", "single_best_answer", "plausible_distractors"}
    assert all("--judge MODEL" in hint for hint in found.filter(status="unchecked")["evidence"])


@pytest.mark.parametrize("keys", [(), (0, 1)])
def test_without_a_single_key_only_the_key_rules_are_left_out(keys):
    found = findings([Item("q", "Which are warm?", ("red", "amber", "blue"), keys)])
    left_out = with_status(found, "unchecked") - with_status(findings([item()]), "unchecked")
    assert left_out == {"avoid_repetition", "no_convergence_cues"}


def test_an_open_ended_item_gets_no_choice_rules():
    found = findings([Item("q", "What is the capital of Peru?", reference="Lima")])
    assert with_status(found, "clear") == {"focused_stem", "clear_language", "no_fill_in_blank"}


@pytest.mark.parametrize(
    "stem",
    [
        "¿Cuál de los siguientes metales no es magnético?",
        "Welches der folgenden Metalle ist nicht magnetisch?",
        "Welke van de metalen is niet magnetisch?",
        "下列哪种金属没有磁性？",
        "Какой металл не магнитится?",
    ],
)
def test_english_only_rules_are_unchecked_in_other_languages(stem):
    found = findings([item("q", stem, ["Fe", "Cu", "Ni"]), item("english"), item("also")])
    assert with_status(found, "clear") == {"no_fill_in_blank", "equal_length_options"}
    assert len(with_status(found, "clear", "english")) == 16


def test_an_item_with_no_sign_of_its_language_follows_the_benchmark():
    formula = item("q", "Δx + αβ =", ["1", "2"])
    assert "avoid_negatives" in with_status(findings([formula, item("other")]), "clear")
    assert "avoid_negatives" in with_status(findings([formula, item("other", "Какой это металл?")]), "unchecked")


def test_rules_can_be_added_and_turned_off():
    rules = {"no_links": {"choice_pattern": "https?://"}, "ordered_options": {"enabled": False}}
    found = findings([item("q", choices=["see http://a.example", "no"]), item("fine")], rules=rules)
    assert found.filter(check_id="no_links")["status"].to_list() == ["flagged", "clear"]
    assert "Turned off" in found.filter(check_id="ordered_options", status="unchecked")["evidence"][0]


def test_with_a_judge_code_keeps_its_strong_rules_and_advises_on_the_rest():
    config = Config(judges=["m"])
    found = check_result(by_code.CHECK, benchmark([item()]), config).findings
    deciding = set(found.filter(~pl.col("advisory"))["check_id"])
    assert deciding == {rule_id for rule_id, rule in builtin_rules().items() if rule.code == "strong"}
    assert set(by_judge.CHECK.check_ids(config)) == builtin_rules().keys() - deciding
    assert "focused_stem" in found.filter("advisory")["check_id"]


def test_a_rule_given_to_a_missing_judge_is_unchecked():
    assert len(assign(Config.model_validate({"writing": {"decided_by": "judge"}})).nobody) == 19


def test_groups_and_the_size_of_calls():
    writing = {"groups": [["clear_language", "focused_stem"]], "rules_per_call": 5}
    planned = calls(Config.model_validate({"judges": ["m"], "writing": writing}))
    assert planned[0].rule_ids == ("focused_stem", "clear_language")
    assert [len(call.rule_ids) for call in planned] == [2, 5, 5, 1]


def test_the_paper_config_makes_a_call_for_each_rule():
    config = with_judge(load_config(Path(str(files("itemlint.configs") / "paper.yaml"))), "m")
    assert [call.rule_ids for call in calls(config)] == [(rule_id,) for rule_id in builtin_rules()]


@pytest.mark.parametrize(
    ("writing", "message"),
    [
        ({"rules": {"avoid_negative": {"enabled": False}}}, "did you mean 'avoid_negatives'"),
        ({"rules": {"single_best_answer": {"decided_by": "code"}}}, "no check in code"),
        ({"rules": {"mine": {"stem_pattern": "("}}}, "not a regular expression"),
        ({"rules": {"mine": {"stem_pattern": "x", "decided_by": "judge"}}}, "fails_when"),
        ({"rules": {"writing": {"fails_when": "x"}}}, "cannot be a rule's id"),
        ({"rules": {"avoid_negatives": {"stem_pattern": "x"}}}, "takes no pattern"),
        ({"decided_by": "gtp"}, "no judge is named 'gtp'"),
        ({"decided_by": ["code", "gpt"]}, "stand alone"),
        ({"decided_by": ["gpt", "gpt"]}, "twice"),
        ({"groups": [["focused_stem"], ["focused_stem"]]}, "2 times"),
        ({"groups": [["focussed_stem"]]}, "did you mean 'focused_stem'"),
    ],
)
def test_bad_config(writing, message):
    with pytest.raises(ValidationError, match=message):
        Config.model_validate({"judges": ["gpt"], "writing": writing})
