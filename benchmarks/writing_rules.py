"""The writing rules' figures: cross-validated agreement with people, CPU time, and the judge's prompt size.

    python -m benchmarks.writing_rules [--data DIR]

In each fold the thresholds are chosen on the other folds, and a rule that stays below a kappa of 0.3 there is
switched off. The patterns and word lists are not refitted, so this guards against tuned thresholds only.
"""

import argparse
import json
import time
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, print_hardware
from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.calibration.labels import read_labelled_items
from itemlint.tasks.calibration.metrics import metrics
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.writing.assignment import calls
from itemlint.tasks.checks.writing.by_code import IN_CODE, check_in_code
from itemlint.tasks.checks.writing.prompt import Prompt
from itemlint.tasks.checks.writing.wording import Wording
from itemlint.tasks.ingest.items import read_items

FOLDS, REPEATS, MIN_KAPPA = 5, 20, 0.3
SETS = ("nlp", "exam")

# Only values that keep a rule's meaning: a key that is merely the longest choice is not "much longer".
GRIDS = {
    "problem_in_stem": {"max_words": (3, 4, 5, 6)},
    "equal_length_options": {"ratio": (1.5, 2, 2.5, 3), "key_ratio": (1.2, 1.35, 1.5)},
    "no_convergence_cues": {"min_shared": (0.75, 1)},
    "no_absolute_terms": {"max_words": (8, 10, 14, 20, 30)},
    "no_vague_terms": {"max_words": (8, 10, 14, 20, 30)},
}


def kappa(flawed, flagged):
    counts = [flawed & flagged, ~flawed & flagged, flawed & ~flagged, ~flawed & ~flagged]
    return float(np.nan_to_num(metrics([cell.sum() for cell in counts])["kappa"]))


def agreement(data):
    labelled = read_labelled_items(str(data / "human_labels" / "writing.jsonl"), Config())
    wordings = {item.item_id: Wording(item) for item in labelled.benchmark.items}
    label_set, item_id, rule_id, flawed = map(np.array, zip(*labelled.expected, strict=True))
    _, item_number = np.unique(item_id, return_inverse=True)

    def flags(rule, **thresholds):
        return np.array(
            [
                r == rule and bool(IN_CODE[rule](wordings[i], **thresholds))
                for i, r in zip(item_id, rule_id, strict=True)
            ]
        )

    grids = {rule: GRIDS.get(rule, {}) for rule in IN_CODE}
    settings = {
        rule: [dict(zip(grid, v, strict=True)) for v in product(*grid.values())] for rule, grid in grids.items()
    }
    candidates = {rule: [flags(rule, **one) for one in settings[rule]] for rule in IN_CODE}

    def best(rule, rows):
        own = rows & (rule_id == rule)
        scores = [kappa(flawed[own], flagged[own]) for flagged in candidates[rule]]
        return int(np.argmax(scores)), max(scores)

    def by_set(flagged, rows=True):
        parts = [rows & (label_set == name) for name in SETS]
        return [kappa(flawed[part], flagged[part]) if part.any() else np.nan for part in parts]

    print(f"{'kappa as shipped':26}{'nlp':>6}{'exam':>6}{'both':>6}  best thresholds on all labels")
    shipped = {rule: flags(rule) for rule in IN_CODE}
    for rule, flagged in shipped.items():
        own = rule_id == rule
        figures = "".join(f"{value:6.2f}" for value in (*by_set(flagged, own), kappa(flawed[own], flagged[own])))
        print(f"{rule:26}{figures}  {settings[rule][best(rule, own)[0]] or ''}")
    print(
        f"{'pooled over 19 rules':26}"
        + "".join(f"{k:6.3f}" for k in by_set(np.any(list(shipped.values()), axis=0)))
    )

    for title, bar in (("thresholds", -1), ("thresholds and which rules are on", MIN_KAPPA)):
        rounds = []
        for seed in range(REPEATS):
            fold = (np.random.default_rng(seed).permutation(item_number.max() + 1) % FOLDS)[item_number]
            flagged = np.zeros_like(flawed)
            for held_out, rule in product(range(FOLDS), IN_CODE):
                choice, score = best(rule, fold != held_out)
                flagged |= candidates[rule][choice] & (fold == held_out) & (score >= bar)
            rounds.append(by_set(flagged))
        print(
            f"Cross-validated {title}: "
            + ", ".join(f"{n} {k:.3f}" for n, k in zip(SETS, np.mean(rounds, axis=0), strict=True))
        )


def speed(data):
    items = read_items(data / "mmlu_pro" / "items.jsonl", Home.at()).items
    context = Context(Benchmark(BenchmarkConfig(name="mmlu_pro"), items), Config(), None)
    started = time.process_time()
    list(check_in_code(context).findings)
    print(f"{len(IN_CODE)} rules in code on {len(items):,} items: {time.process_time() - started:.1f} s of CPU")


def prompt_size(data):
    from litellm import encode

    items = read_items(data / "benchmarks" / "mmlu.jsonl", Home.at()).items
    setups = {"default": {}, "all 19 rules": {"decided_by": "judge"}}
    for title, writing in (setups | {"a call per rule": {"decided_by": "judge", "rules_per_call": 1}}).items():
        config = Config.model_validate({"judges": ["judge"], "writing": writing})
        book, tokens = config.writing.rulebook(), 0
        for call in calls(config):
            prompt = Prompt(call.judge, {rule: book[rule] for rule in call.rule_ids})
            requests = [prompt.request(item) for item in items]
            tokens += len(encode(text=requests[0].system + json.dumps(requests[0].schema)))
            tokens += np.mean([len(encode(text=request.user)) for request in requests])
        print(f"Judge, {title}: {len(calls(config))} calls and {tokens:,.0f} prompt tokens per MMLU item")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    folder = parser.parse_args().data
    print_hardware()
    agreement(folder)
    speed(folder)
    prompt_size(folder)
