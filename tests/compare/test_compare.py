import asyncio
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.contingency_tables import mcnemar as reference
from typer.testing import CliRunner

from itemlint.cli.main import app
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.finding import Label
from itemlint.tasks.compare.audits import audit_versions, read_version
from itemlint.tasks.compare.matching import edited_parts
from itemlint.tasks.compare.summary import mcnemar, summarize
from tests.support.build import benchmark, item
from tests.support.llm_server import Status
from tests.support.stores import publish_audit

WORDS = ["ruby", "grass", "coal", "sky", "snow", "rust", "lemon", "plum", "ash", "sand", "jade", "milk"]
PLAIN = ("red", "green", "blue", "black")
OLD = [
    item(n, f"Which colour is {word}?", (*PLAIN[:3], "All of the above"), category="a")
    for n, word in enumerate(WORDS)
]
NEW = [
    *(item(f"n{n}", it.question, (*PLAIN, "pink"), category="a") for n, it in enumerate(OLD[:10])),
    item("n10", OLD[10].question, (*OLD[10].choices, "None of the above"), category="a"),
    item("extra", "How far away is the Moon?", ("near", "far"), category="[red]b"),
]


def compared(home, old=OLD, new=NEW, config=None):
    return summarize(asyncio.run(audit_versions(benchmark(old), benchmark(new), config or Config(), home)))


def test_flaws_fixed_and_introduced_are_counted_on_the_pairs(home):
    summary = compared(home)
    assert (summary["n_paired"], summary["removed"], summary["added"]) == (11, ["11"], ["extra"])
    assert summary["n_edited"] == {"choices": 11}
    checks = {test["name"]: test for test in summary["checks"]}
    fixed, introduced = checks["no_all_of_the_above"], checks["no_none_of_the_above"]
    assert (fixed["n_old"], fixed["n_new"], fixed["n_fixed"], fixed["significant"]) == (11, 1, 10, True)
    assert fixed["p_value"] == pytest.approx(2 / 2**10)
    assert (introduced["introduced"], introduced["significant"]) == (["n10"], False)
    assert {"contamination", "suspect_key"} <= set(summary["not_compared"])
    assert [summary[age]["paired"]["guess_floor"] for age in ("old", "new")] == pytest.approx([1 / 4, 1 / 5])
    assert summary["category_shift"] == pytest.approx(1 / 12)


def test_mcnemar_agrees_with_statsmodels():
    fixed, introduced = np.array([0, 3, 40, 7]), np.array([5, 3, 22, 0])
    expected = [reference([[0, b], [c, 0]], exact=True).pvalue for b, c in zip(fixed, introduced, strict=True)]
    assert mcnemar(fixed, introduced) == pytest.approx(expected)


def test_a_failed_judge_fixes_nothing_and_sees_only_pairs(home, llm_server):
    llm_server.script = lambda _: Status(400)
    summary = compared(home, OLD[:1], [NEW[0], NEW[-1]], llm_server.config(checks=["writing"]))
    assert summary["problems"]
    assert "clear_language" in summary["not_compared"]
    assert llm_server.requests
    assert not any("Moon" in asked.user for asked in llm_server.requests)


def test_the_command_copes_with_versions_that_share_nothing(home, tmp_path):
    for name, it in (("old", OLD[0]), ("new", NEW[-1])):
        row = {"question": it.question, "choices": it.choices, "answer": it.answer, "category": it.category}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(row))
    paths = [str(tmp_path / "old.jsonl"), str(tmp_path / "new.jsonl"), "--home", str(home.root)]
    result = CliRunner().invoke(app, ["compare", *paths], catch_exceptions=False)
    assert result.exit_code == 0
    assert "No flaw can be compared" in result.output
    assert "[red]b" in result.output
    assert not home.prefect.exists()


def test_a_gate_on_another_benchmark_does_not_stop_a_comparison(home, tmp_path):
    path = tmp_path / "v2.jsonl"
    path.write_text(json.dumps({"question": "Which is soft?", "choices": ["tin", "iron"], "answer": "A"}))
    config = Config(benchmarks=["v1.jsonl"], gates=[{"flaw": "duplicate", "max_count": 0, "benchmarks": ["v1"]}])
    assert read_version(str(path), config, home).name == "v2"


def test_open_ended_answers_are_graded_as_in_an_audit(home, tmp_path):
    items, answers = tmp_path / "v1.jsonl", tmp_path / "answers.csv"
    items.write_text(json.dumps({"id": "q", "question": "What is the capital of France?", "answer": "Paris"}))
    answers.write_text("id,model,prediction\nq,right,Paris\nq,wrong,Lyon\n")
    config = Config(benchmarks=[{"path": str(items), "predictions": str(answers)}])
    assert read_version("v1", config, home).predictions.sort("model")["score"].to_list() == [1, 0]


def test_a_label_holds_for_an_unchanged_item_in_both_versions(home):
    old = [item(n, f"Which colour is {word}?") for n, word in enumerate(WORDS[:3])]
    new = [replace(old[0], item_id="renamed"), replace(old[1], keys=(1,)), old[2]]
    labels = [Label(it.item_id, "label_error", "label_error", True) for it in old[:2]]
    summary = summarize(asyncio.run(audit_versions(benchmark(old, labels=labels), benchmark(new), Config(), home)))
    [test] = [test for test in summary["checks"] if test["name"] == "label_error"]
    assert (test["n_old"], test["n_new"], test["fixed"]) == (2, 1, ["1"])
    [warning] = summary["new"]["warnings"]
    assert "1 paired items have a person's label" in warning


@pytest.mark.parametrize(("name", "audited_file"), [("v1", "elsewhere.jsonl"), ("quiz", "v1.jsonl")])
def test_imported_reviews_are_found_by_name_or_by_path(home, tmp_path, name, audited_file):
    it, path = item(), tmp_path / "v1.jsonl"
    path.write_text(json.dumps({"id": "q", "question": it.question, "choices": it.choices, "answer": "A"}))
    review = {"benchmark": name, "item_id": "q", "content_hash": it.content_hash, "flagged": True}
    reviews = pl.DataFrame([review | {"family": "shortcut", "check_id": "shortcut"}])
    bench = benchmark([it], config=BenchmarkConfig(name=name, path=str(tmp_path / audited_file)))
    publish_audit(home, bench, then=lambda store: store.append({"reviews": reviews}))
    assert read_version(str(path), Config(), home).labels == [Label("q", "shortcut", "shortcut", True)]


def test_moving_the_choices_edits_no_key():
    old = replace(item(), keys=(0, 1))
    assert edited_parts(old, replace(old, choices=old.choices[::-1], keys=(2, 3))) == ["choices"]
