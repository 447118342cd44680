"""How well, and how fast, the shortcut, wrong-key and duplicate checks work. It calls no model.

python benchmarks/detectors.py [--data ../shared/data] [keys] [irt] [shortcuts] [tokens] [duplicates] [speed]
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from common import DATA, print_hardware
from detectors_common import flags, load, outcome
from detectors_speed import speed
from scipy.stats import pearsonr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from itemlint.config.models import ModelConfig
from itemlint.tasks.checks.duplicate import compare, search, within
from itemlint.tasks.checks.label_error import key_conflict, suspect_key
from itemlint.tasks.checks.shortcut import choice_cue, choices_only_classifier, choices_only_model
from itemlint.tasks.irt.fit import fit_2pl
from itemlint.tasks.llm.pricing import count_tokens

RANDOM_KEY_DRAWS = 5
TIE_DRAWS = 50


def keys(data):
    redux = load(data, "mmlu_redux")
    labels = pl.DataFrame(
        [(label.item_id, label.flagged) for label in redux.labels], ["item_id", "error"], orient="row"
    )
    ranked = suspect_key.rank_keys(redux)[0].join(labels, on="item_id", maintain_order="left")
    error, subject = ranked["error"].to_numpy(), ranked["category"].to_numpy()
    baseline = ((ranked["n_rival"].cast(int) - ranked["n_key"]) / ranked["n_models"]).to_numpy()
    noise = np.random.default_rng(0).random((TIE_DRAWS, len(baseline))) / 1000
    left_out = _subjects_left_out(ranked)
    lift = suspect_key.WEIGHTS["category_lift"] * ranked["category_lift"].to_numpy()
    scores = {
        "baseline": [baseline],
        "baseline, ties broken at random": baseline + noise,
        "suspect_key as shipped": [ranked["score"].to_numpy()],
        "weights refitted, each subject left out": [left_out + lift],
        "  the same without the category lift": [left_out],
    }

    def precision(draws, among):
        return np.mean([average_precision_score(error[among], score[among]) for score in draws])

    subjects = [subject == name for name in sorted(set(subject[error]))]
    by_subject = {name: np.array([precision(draws, s) for s in subjects]) for name, draws in scores.items()}
    print(
        f"{error.sum()} errors in {len(error)} items. Average precision: all, without virology; subjects won-lost"
    )
    for name, draws in scores.items():
        gains = [by_subject[name] - by_subject[other] for other in list(scores)[:2]]
        tied, untied = (f"{(gain > 1e-9).sum()}-{(gain < -1e-9).sum()}" for gain in gains)
        figures = f"{precision(draws, subject != ''):.3f} {precision(draws, subject != 'virology'):.3f}"
        print(f"  {name:42} {figures}  {tied} against the baseline, {untied} against the second row")
    flagged = ranked["item_id"].is_in(flags(outcome(suspect_key, redux))).to_numpy()
    print(
        f"Flags: {flagged.sum()}, precision {error[flagged].mean():.2f}, recall {flagged[error].mean():.2f}; "
        f"without virology, precision {error[flagged & (subject != 'virology')].mean():.2f}"
    )
    print("mmlu_pro key conflicts:", flags(outcome(key_conflict, load(data, "mmlu_pro"))))


def _subjects_left_out(ranked):
    signals = ranked.select(list(suspect_key.WEIGHTS)).drop("category_lift").to_numpy()
    error, subject = ranked["error"].to_numpy(), ranked["category"].to_numpy()
    scores = np.empty(len(error))
    for name in set(subject):
        weights = LogisticRegression(C=3).fit(signals[subject != name], error[subject != name]).coef_[0]
        scores[subject == name] = signals[subject == name] @ (weights / weights[0])
    return scores


def irt(_):
    print("1,000 simulated items, 5% reversed. Correlation with the truth: discrimination, difficulty, ability")
    rng = np.random.default_rng(0)
    for n_models in (5, 14, 30, 100, 500):
        ability, difficulty = rng.normal(size=n_models), rng.normal(size=1000)
        slope = rng.lognormal(0.1, 0.4, 1000) * np.where(rng.random(1000) < 0.05, -1, 1)
        chances = 1 / (1 + np.exp(-slope[:, None] * (ability - difficulty[:, None])))
        fit = fit_2pl((rng.random(chances.shape) < chances).astype(float))
        pairs = (slope, fit.slope), (difficulty, fit.difficulty()), (ability, fit.ability)
        figures = " ".join(f"{pearsonr(*pair).statistic:.2f}" for pair in pairs)
        print(f"  {n_models:3} models: {figures}; reversed items found {(fit.slope[slope < 0] < 0).mean():.0%}")


def shortcuts(data):
    print("Classifier's accuracy, chance, verdict; items flagged by it or a cue; significant cues")
    alarms, draws = Counter(), 0
    for path in sorted((data / "benchmarks").glob("*.jsonl")):
        bench = load(data, f"benchmarks/{path.name}")
        row, flagged, cues = _shortcuts(bench)
        verdict = "guessable" if row["guessable"] else "-"
        accuracy = row["n_right"] / row["n_items"]
        print(f"  {path.stem:14} {accuracy:.2f} {row['chance']:.2f} {verdict:9} {len(flagged):4} {' '.join(cues)}")
        for seed in range(RANDOM_KEY_DRAWS):
            chance = random.Random(f"{path.stem} {seed}")
            items = [replace(item, keys=(chance.randrange(len(item.choices)),)) for item in bench.items]
            row, flagged, cues = _shortcuts(replace(bench, items=items))
            alarms.update(with_a_cue=int(bool(cues)), guessable=int(row["guessable"]), items_flagged=len(flagged))
            draws += 1
    print(f"With keys drawn at random, {draws} audits: {dict(alarms)}")
    leak = outcome(choice_cue, load(data, "mmlu_pro")).tables["cue_tests"].filter(cue="leading_space")
    print(
        "mmlu_pro, leading_space (right, items):",
        leak.filter(pl.col("category").is_null())["n_right", "n_items"].row(0),
    )


def _shortcuts(bench):
    cues, classifier = outcome(choice_cue, bench), outcome(choices_only_classifier, bench)
    significant = sorted(set(cues.tables["cue_tests"].filter("significant")["cue"]))
    return classifier.tables["guess_tallies"].row(0, named=True), {*flags(cues), *flags(classifier)}, significant


def tokens(data):
    judge, counts = ModelConfig.model_validate("openai/gpt-4.1-mini"), []
    for item in load(data, "benchmarks/mmlu.jsonl").items:
        first = choices_only_model.guess_request(item, judge, judge)
        calls = first, *first.follow_ups
        counts.append([count_tokens(call.system + call.user + json.dumps(call.schema)) for call in calls])
    guess, match = np.mean(counts, axis=0)
    print(
        f"Prompt tokens per MMLU item, schema included: {guess:.0f} to guess, {match:.0f} more after a right pick"
    )


def duplicates(data):
    redux, pro = load(data, "mmlu_redux"), load(data, "mmlu_pro")
    for bench in (redux, pro):
        kinds = Counter(finding.details["kind"] for finding in outcome(within, bench).findings if finding.details)
        print(f"{bench.name}: {dict(kinds)}")
    print("mmlu_pro items with a twin in mmlu_redux:", len(search.twins_in(pro.items, redux.items, near=True)))

    print("Edited copies of mmlu_redux items: the share flagged, and the share that a direct comparison accepts")
    chance = random.Random(0)
    for name, edit in _EDITS.items():
        edited = ((item, edit(item, chance)) for item in chance.sample(redux.items, 1000))
        pairs = [(item, replace(copy, item_id=f"copy {item.item_id}")) for item, copy in edited if copy != item]
        found = search.twins_within([*redux.items, *(copy for _, copy in pairs)], near=True)
        originals = {item.item_id for item in redux.items}
        hit = np.mean(
            [copy.item_id in found and found[copy.item_id].item.item_id in originals for _, copy in pairs]
        )
        direct = np.mean([bool(compare.near_form(*map(compare.Form.of, pair), 2)) for pair in pairs])
        print(f"  {name:26} {hit:.3f} {direct:.3f} of {len(pairs)}")


def _reordered(item, chance):
    order = chance.sample(range(len(item.choices)), len(item.choices))
    return replace(item, choices=tuple(item.choices[at] for at in order), keys=(order.index(item.key),))


def _reword(fits, rewrite):
    def edit(item, chance):
        words = item.question.split(" ")
        if not (places := [at for at, word in enumerate(words) if fits(word)]):
            return item
        at = chance.choice(places)
        return _reordered(
            replace(item, question=" ".join([*words[:at], rewrite(words[at]), *words[at + 1 :]])), chance
        )

    return edit


def _is_long(word):
    return word.isalpha() and len(word) > 5


_EDITS = {
    "choices reordered": _reordered,
    "a typo": _reword(_is_long, lambda word: word[:2] + word[3:]),
    "a word replaced": _reword(_is_long, lambda _: "something"),
    "all distractors replaced": lambda it, _: replace(
        it, choices=(it.answer_text, "cork", "reed", "flax"), keys=(0,)
    ),
    "no twin: a number changed": _reword(str.isdigit, lambda word: str(int(word) + 1) if word.isascii() else "7"),
    "no twin: NOT added": _reword(lambda word: word in ("is", "are"), "{} NOT".format),
}

PARTS = {part.__name__: part for part in (keys, irt, shortcuts, tokens, duplicates, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print_hardware()
    for part in given.parts:
        print(f"\n== {part}")
        PARTS[part](given.data)
