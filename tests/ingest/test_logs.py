"""Logs in the shapes that the tools write. The real ones are in test_real_files.py."""

import json
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import polars as pl
import pytest
import zstandard

from itemlint.errors import InputError
from tests.ingest.samples import QUIZ, accuracy, answers, joins

TIME = "2026-01-02T03-04-05.678"


@pytest.fixture
def quiz(write):
    return write("quiz.jsonl", QUIZ)


def loglikelihood(doc, endings, logprobs, prompt="Question:", **rest):
    return {
        "doc_id": 0,
        "doc": doc,
        "arguments": {f"gen_args_{n}": {"arg_0": prompt, "arg_1": f" {text}"} for n, text in enumerate(endings)},
        "filtered_resps": [[str(p), str(n == 0)] for n, p in enumerate(logprobs)],
        **rest,
    }


def generated(n, reply, prompt="Question:", **rest):
    return {"doc_id": n, "doc": QUIZ[n], "arguments": [[prompt, {}]], "filtered_resps": [reply], **rest}


def lm_eval(write, rows, time=TIME, model="org/m"):
    write(f"run/results_{time}.json", {"results": {}, "model_name": model, "n-shot": {"quiz": 5}})
    return write(f"run/samples_quiz_{time}.jsonl", rows)


def test_lm_eval_follows_the_order_that_was_scored_and_the_metric(quiz, write, load):
    row = loglikelihood(QUIZ[0], ["Man", "None", "Abidjan"], [-9, -10, -11], acc=0.0, acc_norm=1.0)
    path = lm_eval(write, [row])
    assert answers(load(quiz, predictions=path), "model", "prediction", "setup") == [("org/m", "C", '{"shots": 5}')]
    assert answers(load(quiz, predictions={"path": path, "metric": "acc_norm"})) == [("A", 1)]
    with pytest.raises(InputError, match="the log has: acc, acc_norm"):
        load(quiz, predictions={"path": path, "metric": "f1"})


def test_lm_eval_letters_go_through_the_prompt(quiz, write, load):
    prompt = "Which?\nA. Man\nB. Abidjan\nC. None\nAnswer:"
    for row in (loglikelihood(QUIZ[0], "ABC", [-2, -1, -3], prompt, acc=1), generated(0, "B", prompt)):
        assert answers(load(quiz, predictions=lm_eval(write, [row]))) == [("A", 1)]


def test_lm_eval_keeps_its_score_where_the_order_is_lost(write, load):
    doc = {"question": "Which?", "correct_answer": "up", "distractor1": "down"}
    assert answers(load(predictions=lm_eval(write, [loglikelihood(doc, "AB", [-2, -1], acc=1)]))) == [(None, 1)]


def test_lm_eval_takes_choices_from_the_requests_where_the_doc_has_none(write, load):
    row = loglikelihood(
        {"passage": "It is.", "question": "Is it?", "label": 1}, ["no", "yes"], [-2, -1], target="1"
    )
    benchmark = load(predictions=lm_eval(write, [row]))
    assert (benchmark.items[0].choices, answers(benchmark)) == (("no", "yes"), [("B", 1)])


def test_lm_eval_filters_and_two_runs_in_a_folder(quiz, write, load, tmp_path):
    rows = [
        generated(n, said, filter=name) for name, said in (("strict", "[invalid]"), ("loose", "A")) for n in (0, 1)
    ]
    path = lm_eval(write, [*rows, {"doc_id": 7, "doc": QUIZ[2], "filter": "strict"}])
    lm_eval(write, [generated(0, "A")], "2026-02-02T00-00-00.1", "org/n")
    both = load(quiz, predictions=str(tmp_path / "run"))
    assert joins(both) == {"org/m": (2, 0, 0, 1, 2), "org/n": (1, 0, 0, 2, 0)}
    assert [row.line for row in both.rejected] == [5]
    assert accuracy(load(quiz, predictions={"path": path, "filter": "loose"})) == {"org/m": 0.5}


def test_a_score_that_differs_from_the_logs_is_reported(quiz, write, load):
    benchmark = load(quiz, predictions=lm_eval(write, [generated(0, "ANSWER: **A**", exact_match=0.0)]))
    assert answers(benchmark) == [("A", 1)]
    assert "score differently" in benchmark.warnings[0]


HEADER = {"status": "success", "eval": {"model": "org/m", "dataset": {"samples": 3}}}


def inspect_samples():
    first = {"id": 1, "input": QUIZ[0]["question"], "choices": QUIZ[0]["choices"][::-1], "target": "C"}
    return [
        first | {"epoch": 1, "scores": {"choice": {"value": "C", "answer": "C"}}},
        first | {"epoch": 2, "scores": {"choice": {"value": "I", "answer": ""}}},
        {
            "id": 2,
            "epoch": 1,
            "input": [{"role": "user", "content": "attachment://k"}],
            "attachments": {"k": QUIZ[1]["question"]},
            "choices": QUIZ[1]["choices"],
            "target": "B",
            "scores": {"choice": {"value": "I", "answer": "C"}},
        },
        {"id": 3, "epoch": 1, "input": "?", "target": "A", "error": {"message": "timeout"}},
    ]


def zstandard_zip(documents):
    """zipfile cannot write this method before Python 3.14."""
    body = directory = b""
    for name, document in documents.items():
        data = json.dumps(document).encode()
        packed = zstandard.compress(data[:9]) + zstandard.compress(data[9:])
        common = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, zlib.crc32(data), len(packed), len(data), len(name), 0)
        directory += b"PK\1\2?\0" + common + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name.encode()
        body += b"PK\3\4" + common + name.encode() + packed
    count = len(documents)
    return body + directory + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, len(directory), len(body), 0)


@pytest.mark.parametrize("archived", [False, True])
def test_inspect(archived, quiz, write, load):
    members = {f"samples/{s['id']}_epoch_{s['epoch']}.json": s for s in inspect_samples()}
    log = zstandard_zip({"header.json": HEADER, **members}) if archived else HEADER | {"samples": inspect_samples()}
    benchmark = load(quiz, predictions=write("log", log))
    assert answers(benchmark, "item_id", "epoch", "prediction", "score") == [
        ("q1", 1, "A", 1),
        ("q1", 2, None, 0),
        ("q2", 1, "C", 0),
    ]
    assert "count as missing" in benchmark.warnings[0]
    assert len(load(predictions=write("log", log)).items) == 2


def test_an_inspect_log_without_samples(write, load):
    with pytest.raises(InputError, match="no samples"):
        load(predictions=write("log.json", HEADER | {"plan": {}}))


@pytest.mark.real_model
@pytest.mark.parametrize("format", ["eval", "json"])
def test_a_log_from_inspect_itself_gives_its_accuracy(format, write, load, tmp_path):
    """Needs `inspect` on PATH: `uv tool install inspect-ai`."""
    if not shutil.which("inspect"):
        pytest.skip("needs `inspect` on PATH: uv tool install inspect-ai")
    shutil.copy(Path(__file__).with_name("inspect_task.py"), tmp_path)
    sums = [
        {"id": f"s{n}", "input": f"What is {n} + 10?", "choices": [str(n + k) for k in (10, 11, 12, 13)]}
        for n in range(20)
    ]
    items = write("sums.jsonl", [row | {"target": "A"} for row in sums])
    command = ["inspect", "eval", "inspect_task.py", "--epochs", "2", "--display", "none", "--log-format", format]
    subprocess.run(command, cwd=tmp_path, check=True)
    [log] = (tmp_path / "logs").glob(f"*.{format}")
    header = subprocess.run(
        ["inspect", "log", "dump", "--header-only", log], capture_output=True, check=True
    ).stdout
    reported = json.loads(header)["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    for benchmark in (load(items, predictions=str(log)), load(predictions=str(log))):
        print(reported, accuracy(benchmark), joins(benchmark), benchmark.warnings)
        assert 0 < reported < 1
        assert accuracy(benchmark) == {"mockllm/model": pytest.approx(reported)}
        assert joins(benchmark)["mockllm/model"][:4] == (40, 0, 0, 0)


def helm_state(row, text, **rest):
    references = [
        {"output": {"text": choice}, "tags": ["correct"] * (name == row["answer"])}
        for name, choice in zip("ABC", row["choices"], strict=True)
    ]
    instance = {"id": row["id"], "input": {"text": row["question"]}, "references": references, "split": "test"}
    return {"instance": instance, "result": {"success": text is not None, "completions": [{"text": text}]}, **rest}


def test_helm_goes_through_its_output_mapping(quiz, write, load):
    mapping = dict(zip("ABC", QUIZ[0]["choices"][::-1], strict=True))
    states = [
        helm_state(QUIZ[0], " C", output_mapping=mapping),
        helm_state(QUIZ[1], "The"),
        helm_state(QUIZ[2], None),
    ]
    log = {"adapter_spec": {"method": "multiple_choice_joint", "model": "m"}, "request_states": states}
    assert answers(load(quiz, predictions=write("state.json", log))) == [("A", 1), (None, 0)]


def test_helm_with_a_request_for_each_choice_keeps_its_scores(quiz, write, load):
    states = [helm_state(QUIZ[0], "x", reference_index=n) for n in range(3)]
    log = {"adapter_spec": {"method": "multiple_choice_separate_original", "model": "m"}, "request_states": states}
    path = write("scenario_state.json", log)
    with pytest.raises(InputError, match="per_instance_stats"):
        load(quiz, predictions=path)
    stats = [{"name": {"name": "exact_match"}, "mean": 1}]
    write("per_instance_stats.json", json.dumps([{"instance_id": "q1", "stats": stats}]))
    assert answers(load(quiz, predictions=path)) == [(None, 1)]


def test_lighteval_nested_and_flat(quiz, write, load, tmp_path):
    first, second, _ = QUIZ
    write(f"results/org/m/results_{TIME}.json", {"config_general": {"model_name": "Org/M"}})
    folder = Path(write(f"details/org/m/{TIME}/.keep", "")).parent
    doc = {"query": f"Trivia. {first['question']}\nAnswer:", "choices": [f" {c}" for c in first["choices"]]}
    nested = {
        "doc": doc | {"gold_index": [0]},
        "metric": {"acc": 1},
        "model_response": {"logprobs": [-7.0, -6.0, -6.0]},
    }
    pl.DataFrame([nested]).write_parquet(folder / f"details_quiz:a|0_{TIME}.parquet")
    flat = {
        "example": f"Question: {second['question']}\nA. 007\nB. 1.50\nC. NA\nAnswer:",
        "choices": "[' A', ' B', ' C']",
        "gold_index": "[1]",
        "predictions": "[(-1.5, True), (-2.5, False), (-3.5, False)]",
        "metrics": "{'acc': 0}",
    }
    pl.DataFrame([flat]).write_parquet(folder / f"details_quiz:b|0_{TIME}.parquet")
    benchmark = load(quiz, predictions=str(tmp_path / "details"))
    assert answers(benchmark, "model", "prediction", "score") == [("Org/M", "A", 1), ("Org/M", "A", 0)]


def test_lm_eval_keeps_a_score_that_is_a_probability(quiz, write, load):
    row = loglikelihood(QUIZ[0], ["Abidjan", "Its old capital", "Man"], [-2, -1, -3], acc=0.9)
    assert answers(load(quiz, predictions=lm_eval(write, [row]))) == [(None, 0.9)]


def test_lm_eval_subtasks_whose_ids_restart(write, load, tmp_path):
    write(f"run/results_{TIME}.json", {"results": {}, "model_name": "m"})
    for subject, row in zip(("ports", "sums"), QUIZ, strict=False):
        doc = {"id": 0, "question": row["question"], **dict(zip("ABC", row["choices"], strict=True)), "answer": "A"}
        write(f"set/{subject}_val.jsonl", [doc])
        write(f"run/samples_exam_{subject}_{TIME}.jsonl", [loglikelihood(doc, "ABC", [-1, -2, -3], acc=1)])
    for items in (tmp_path / "set", None):
        assert joins(load(items, predictions=str(tmp_path / "run"))) == {"m": (2, 0, 0, 0, 0)}


def test_lm_eval_scores_choices_that_the_benchmark_does_not_list(write, load):
    docs = [{"passage": "It is.", "question": f"Is it {n}?", "answer": n == 0} for n in range(2)]
    rows = [
        loglikelihood(doc, ["no", "yes"], [-2, -1], doc_id=n, target=1 - n, acc=1 - n) for n, doc in enumerate(docs)
    ]
    benchmark = load(write("yes_no.jsonl", docs), predictions=lm_eval(write, rows))
    assert sorted(answers(benchmark, "score")) == [(0,), (1,)]
    rekeyed = write("yes_no.jsonl", [doc | {"answer": True} for doc in docs])
    assert joins(load(rekeyed, predictions=lm_eval(write, rows))) == {"org/m": (1, 1, 0, 1, 0)}
