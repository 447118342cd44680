"""Keys that the models' answers speak against, ranked, each with the key that they suggest."""

from typing import Any

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.finding import Finding, Status
from itemlint.tasks.checks.base import Check, Context, Outcome, Unchecked
from itemlint.tasks.checks.label_error.votes import AGREED, key_signals
from itemlint.tasks.irt.parameters import Parameters, estimate_parameters, scored_answers

CHECK_ID = "suspect_key"

# A logistic regression on the MMLU-Redux experts' labels, in units of the margin and rounded. The category's lift
# is not fitted: it is a log prior odds ratio, so it enters at 1 / the margin's coefficient. benchmarks/detectors.py
# refits the others with each subject left out.
WEIGHTS = {"margin": 1.0, "balking": 1.3, "reversal": 0.4, "brevity": 0.3, "category_lift": 0.7}
# By those labels 65% of the flags are errors. Flagging every margin from 0.7 up would give 48%.
FLAG_SCORE = 0.9
UNANIMOUS = 0.99
# The votes' weights are log-odds, and the rival must lead by 1,000 to 1: three models that are right 4 times in 5
# on four choices just reach that, and a crowd of guessers never does.
MIN_LEAD = 6.9
MISREAD_SHARE = 0.5


def rank_keys(benchmark: Benchmark) -> tuple[pl.DataFrame, Parameters]:
    """A row of signals, with their `score`, for each item that has a key and an answer."""
    answers = scored_answers(benchmark.predictions)
    if answers.is_empty():
        raise Unchecked("Give models' answers with --predictions.")
    parameters = estimate_parameters(answers)
    signals = key_signals(benchmark.items, answers, parameters.tables.get("item_parameters"))
    score = pl.sum_horizontal(pl.col(name) * weight for name, weight in WEIGHTS.items())
    return signals.with_columns(score=score.round(6)), parameters


def run(context: Context) -> Outcome:
    ranked, parameters = rank_keys(context.benchmark)
    answered = set(ranked["item_id"])
    unanswered = [
        Finding(item.item_id, CHECK_ID, "unchecked", "No model's answer to this item could be scored.")
        for item in context.benchmark.items
        if item.item_id not in answered
    ]
    findings = [*map(_finding, ranked.iter_rows(named=True)), *unanswered]
    return Outcome(findings, parameters.tables, [*_misread(ranked), *parameters.warnings])


def _finding(row: dict[str, Any]) -> Finding:
    evidence = f"{row['n_key']} of {row['n_models']} models gave the key"
    evidence += f", and {row['n_rival']} gave {row['rival']}." if row["n_rival"] else "."
    status: Status = "clear"
    if row["known_weight"] < MIN_LEAD:
        status, evidence = "unchecked", "Too few able models' picks are known to doubt a key. Give more answers."
    elif row["lead"] >= MIN_LEAD and _agreed(row["margin"], row["score"]):
        status = "flagged"
    preferred = row["lead"] > 0 or (not row["weight"] and row["n_rival"] > row["n_key"])
    return Finding(
        row["item_id"],
        CHECK_ID,
        status,
        evidence,
        row["score"],
        details={name: round(row[name], 3) for name in WEIGHTS} if preferred else None,
        suggested_answer=row["rival"] if preferred else None,
        from_predictions=True,
    )


def _agreed(margin: float, score: float) -> bool:
    return margin >= UNANIMOUS or (margin >= AGREED and score >= FLAG_SCORE)


def _misread(ranked: pl.DataFrame) -> list[str]:
    outvoted = ranked.filter(pl.col("n_rival") >= pl.max_horizontal(2, AGREED * pl.col("n_models")))
    if len(outvoted) <= MISREAD_SHARE * len(ranked):
        return []
    return [
        f"On {len(outvoted)} of {len(ranked)} items the models agree on an answer that is not the key. "
        "Check with `itemlint preview` how the keys are read, and that the models saw the choices in this order."
    ]


CHECK = Check(CHECK_ID, "label_error", run)
