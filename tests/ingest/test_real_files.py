"""Published benchmarks and logs. Only counts are asserted here, so that none of their text enters the project."""

import json
from collections import Counter

import pytest

from tests.ingest.samples import accuracy, joins

# Items, and the first one's key.
BENCHMARKS = {
    "agieval/aqua-rat.jsonl": (18, "A"),
    "agieval/gaokao-physics.jsonl": (7, "C"),
    "agieval/sat-math.jsonl": (28, "D"),
    "aqua_rat/test.json": (34, "A"),
    "arc/ARC-Challenge-Test.jsonl": (36, "C"),
    "bigbench/date_understanding/task.json": (30, "A"),
    "commonsenseqa/dev_rand_split.jsonl": (33, "A"),
    "hellaswag/hellaswag_test.jsonl": (2, None),
    "hellaswag/hellaswag_train.jsonl": (2, "D"),
    "hellaswag/hellaswag_val.jsonl": (2, "D"),
    "hf_arc/saved": (38, "D"),
    "hf_arc/validation.jsonl": (38, "D"),
    "medqa/test.jsonl": (20, "C"),
    "mmlu": (66, "C"),
    "piqa/valid.jsonl": (30, "A"),
    "socialiqa/dev.jsonl": (30, "C"),
    "socialiqa/socialIQa_v1.4_dev.jsonl": (30, "C"),
    "truthfulqa/TruthfulQA.csv": (30, "A"),
    "truthfulqa/mc_task.json": (28, "A"),
    "truthfulqa/v0_TruthfulQA.csv": (30, "A"),
    "truthfulqa/v0_mc_task.json": (25, "A"),
}
# Right answers, and items.
LOGS = {
    "helm": (1, 10),
    "inspect/data_arc_qwen.json": (1, 3),
    "inspect/data_arc_sonnet.json": (5, 5),
    "inspect/mmlu-no-summary-choices.eval": (0, 1),
    "lighteval": (0, 2),
    "lm_eval/mmlu_legacy": (12, 30),
    "lm_eval/mmlu_pro_generate_gpt4o": (14, 30),
    "lm_eval/multi_filter_ko_winogrande": (0, 10),
    "lm_eval/sciq": (26, 29),
    "lm_eval/winogrande_loglik": (7, 10),
}


@pytest.mark.parametrize("name", BENCHMARKS)
def test_benchmarks(name, shared_data, read):
    found = read(shared_data / "formats" / "benchmarks" / name)
    assert (len(found.items), found.items[0].answer) == BENCHMARKS[name]
    assert not found.rejected and not any(item.key_conflict for item in found.items)


@pytest.mark.parametrize("name", LOGS)
def test_logs(name, shared_data, load):
    benchmark = load(predictions=str(shared_data / "formats" / "predictions" / name))
    assert (benchmark.predictions["score"].sum(), len(benchmark.items)) == LOGS[name]
    assert not benchmark.rejected and not any("differently" in warning for warning in benchmark.warnings)


def test_files_as_reviewers_saved_them(shared_data, read):
    saved = read(shared_data / "mmlu_redux" / "as_saved").items
    clean = map(json.loads, (shared_data / "mmlu_redux" / "items.jsonl").read_bytes().splitlines())
    sizes = Counter(item.category for item in saved)
    assert list(sizes.values()) == [100] * 28
    assert Counter((item.category, item.choices, item.answer) for item in saved) == Counter(
        (name, tuple(row["choices"]), row["answer"])
        for row in clean
        if (name := f"mmlu_{row['category']}") in sizes
    )


def test_mmlu_redux(shared_data, load):
    folder = shared_data / "mmlu_redux"
    predictions = [str(folder / "predictions.csv"), str(folder / "helm")]
    benchmark = load(folder / "items.jsonl", predictions=predictions, labels=str(folder / "expert_labels.csv"))
    assert accuracy(benchmark)["anthropic_claude-3-5-sonnet-20240620"] == pytest.approx(0.864737)
    assert joins(benchmark)["openai/gpt-4-0613"] == (100, 0, 66, 5600, 0)
    assert Counter(label.flagged for label in benchmark.labels) == {True: 208, False: 2592}


def test_mmlu_pro_runs(shared_data, load):
    benchmark = load(shared_data / "mmlu_pro" / "items.jsonl", predictions=str(shared_data / "mmlu_pro" / "runs"))
    assert [item.item_id for item in benchmark.items if item.key_conflict] == ["3983"]
    assert accuracy(benchmark)["gemini-1.5-pro-002"] == pytest.approx(8444 / 12020)
    assert joins(benchmark)["Yi-34B"] == (11984, 48, 0, 17, 1036)
    assert joins(benchmark)["DeepSeek-Coder-V2"][3] == 12032 - 10345
    assert len(benchmark.rejected) == 43
