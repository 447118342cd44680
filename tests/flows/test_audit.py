"""The whole flow, on a real Prefect server, with real LiteLLM calls to a scripted server."""

import json

import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter

from itemlint.config import overrides
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.errors import ExitCode, InputError
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.task import ingest
from tests.support.llm_server import Status
from tests.support.stores import publish, quick_store, rows

SECRET = "sk-test-0123456789abcdefghij"


def write_items(path, questions):
    lines = [{"question": question, "choices": ["red", "green", "blue"], "answer": "B"} for question in questions]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


@pytest.fixture
def items(tmp_path):
    return write_items(tmp_path / "colours.jsonl", ["What colour is grass?", "What colour is a lime?"])


def last_flow_run(home):
    with get_client(sync_client=True) as client:
        return client.read_flow_run(rows(home, "select flow_run_id from runs order by run_number desc")[0][0])


def test_the_example_shows_its_planted_flaws(audit, home):
    outcome = audit(overrides.starting_config(None, use_example=True))
    assert outcome.exit_code == ExitCode.DONE
    found = dict(rows(home, "select flaw, n_flagged from flaw_rates where benchmark = 'science'"))
    assert (found["duplicate"], found["contamination"]) == (3, 12)
    assert found["writing"] >= 6
    shift = "select winner_before, significant from ranking_shifts where benchmark = 'science' and flaw = ?"
    assert rows(home, shift, "contamination") == [("made-up-crammer", True)]
    assert home.report.exists()

    flow_run = last_flow_run(home)
    assert flow_run.state.is_completed()
    with get_client(sync_client=True) as client:
        left = client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [flow_run.id]}))
    assert {"flaw-rates", "ranking-shifts"} <= {artifact.key for artifact in left}


def test_only_new_and_edited_items_are_judged_again(audit, llm_server, tmp_path):
    questions = [f"What colour is {thing}?" for thing in ("grass", "a lime", "a frog")]
    config = llm_server.config(benchmarks=write_items(tmp_path / "colours.jsonl", questions), checks="writing")
    audit(config)
    assert len(llm_server.requests) == 3
    audit(config)
    assert len(llm_server.requests) == 3
    write_items(tmp_path / "colours.jsonl", ["What colour is moss?", "What colour is fresh grass?", *questions[1:]])
    audit(config)
    assert sorted("moss" in asked.user or "fresh" in asked.user for asked in llm_server.requests[3:]) == [True] * 2


def test_an_audit_is_repeated_only_while_nothing_changes(audit, home, items, tmp_path, caplog):
    labels = tmp_path / "labels.csv"
    config = Config(benchmarks={"path": items}, checks="duplicate")

    def repeated(config):
        caplog.clear()
        with caplog.at_level("INFO", "itemlint"):
            assert audit(config).status == "complete"
        return "Nothing has changed" in caplog.text

    assert not repeated(config)
    assert repeated(config)
    assert rows(home, "select count(distinct run_id), count(*) from history.items") == [(2, 4)]
    ((item_id,), _) = rows(home, "select item_id from items")
    config = Config(benchmarks={"path": items, "labels": str(labels)}, checks="duplicate")
    for flaw in ("shortcut", "contamination"):
        labels.write_text(f"id,flaw\n{item_id},{flaw}\n")
        assert not repeated(config)
        assert rows(home, "select flaw from flaw_rates where n_flagged > 0 and flaw <> 'any'") == [(flaw,)]


def test_another_benchmark_of_the_same_name_does_not_take_over_in_silence(home, items, tmp_path):
    publish(home, load_benchmark(BenchmarkConfig(path=items), home))

    def warnings(*questions):
        entry = BenchmarkConfig(name="colours", path=write_items(tmp_path / "moved.jsonl", questions))
        with quick_store(home, Config()) as store:
            return " ".join(ingest.__wrapped__(entry, Config(), store).warnings)

    assert "colours.jsonl, which had the same name" in warnings("What colour is moss?")
    assert "same name" not in warnings("What colour is moss?", "What colour is grass?")


def test_garbage_replies_are_errors_and_the_run_is_incomplete(audit, llm_server, home, items):
    llm_server.script = lambda _: "I would rather write a poem."
    assert audit(llm_server.config(benchmarks=items)).exit_code == ExitCode.INCOMPLETE
    assert rows(home, "select distinct status from findings where source like 'judge%'") == [("error",)]
    assert rows(home, "select n_checked, rate from flaw_rates where flaw = 'writing'") == [(0, None)]
    assert rows(home, "select status from runs") == [("incomplete",)]
    state = last_flow_run(home).state
    assert (state.is_failed(), state.name) == (True, "Incomplete")


def test_an_audit_that_the_budget_cuts_short_is_incomplete(audit, llm_server, home, items):
    judge = llm_server.judge(price={"input": 1, "output": 1})
    assert audit(llm_server.config(benchmarks=items, judges=[judge], max_cost=0)).exit_code == ExitCode.INCOMPLETE
    assert rows(home, "select status from benchmark_runs") == [("incomplete",)]
    assert not llm_server.requests


def test_one_failing_benchmark_does_not_stop_the_others(audit, home, items, tmp_path):
    outcome = audit(Config(benchmarks=[str(tmp_path / "gone.jsonl"), items]))
    assert outcome.exit_code == ExitCode.INCOMPLETE
    assert "gone.jsonl" in outcome.message
    assert rows(home, "select benchmark, status from benchmark_runs order by all") == [
        ("colours", "complete"),
        ("gone", "failed"),
    ]

    published = home.database.read_bytes()
    assert isinstance(audit(Config(benchmarks=str(tmp_path / "gone.jsonl"))), InputError)
    assert home.database.read_bytes() == published


def test_an_api_key_is_sent_and_stored_nowhere(audit, llm_server, home, items, monkeypatch, capfd):
    monkeypatch.setenv("JUDGE_KEY", SECRET)
    llm_server.script = lambda asked: Status(401, f"Incorrect key {SECRET}") if "lime" in asked.user else None
    outcome = audit(llm_server.config(benchmarks=items, judges=[llm_server.judge(api_key_env="JUDGE_KEY")]))
    assert llm_server.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    tables = rows(home, "select table_name from duckdb_tables() where schema_name = 'main'")
    seen = [outcome, last_flow_run(home), *capfd.readouterr(), *(rows(home, f"from {name}") for (name,) in tables)]
    assert "Incorrect key" in repr(seen)
    assert SECRET not in repr(seen)
    assert not [path for path in home.root.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_mmlu_redux_matches_the_reference_values(audit, home, shared_data, tmp_path):
    data = shared_data / "mmlu_redux"
    for name in ("items.jsonl", "predictions.csv", "expert_labels.csv"):
        lines = (data / name).read_text().splitlines(keepends=True)
        kept = [line for line in lines if line.startswith(("id,", "virology-", '{"id": "virology-'))]
        (tmp_path / name).write_text("".join(kept))
    audit(
        Config(
            benchmarks=[
                {"name": name, "path": f"{at}/items.jsonl", "predictions": f"{at}/predictions.csv",
                 "labels": f"{at}/expert_labels.csv"}
                for name, at in (("whole", data), ("virology", tmp_path))
            ]
        )
    )  # fmt: skip

    board = (
        "select model, round(accuracy, 6), rank from leaderboard where benchmark = ? and subset = ? order by rank"
    )
    first, *_, last = rows(home, board, "whole", "all")
    assert first == ("anthropic_claude-3-5-sonnet-20240620", 0.864737, 1)
    assert last == ("mistralai_mistral-large-2407", 0.798070, 14)

    before, after = (
        {model: rest for model, *rest in rows(home, board, "virology", subset)}
        for subset in ("all", "without_label_error")
    )
    mistral, llama = "mistralai_mistral-large-2407", "meta_llama-3.1-405b-instruct-turbo"
    assert (before[mistral][1], after[mistral][1]) == (1, 8)
    assert (before[llama], after[llama]) == ([0.56, 3], [0.930233, 1])
    shift = "select n_removed, spearman, kendall, p_value from ranking_shifts where benchmark = ? and flaw = ?"
    ((removed, spearman, kendall, p_value),) = rows(home, shift, "virology", "label_error")
    assert (removed, round(spearman, 4), round(kendall, 4)) == (57, 0.1956, 0.1579)
    assert p_value == pytest.approx(0.08, abs=0.025)
