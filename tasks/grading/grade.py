"""Scoring the answers to open-ended items."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import Grader
from itemlint.tasks.grading import text
from itemlint.tasks.grading.equivalence import TIME_LIMIT, MathGrader

_TEXT_GRADERS: dict[Grader, Callable[[str, str], float]] = {
    "exact": text.exact,
    "normalized": text.normalized,
    "quasi_exact": text.quasi_exact,
    "token_f1": text.token_f1,
    "bleu": text.bleu,
}


def grade_benchmark(benchmark: Benchmark) -> Benchmark:
    """Fill the scores that open-ended items lack. A score that came with the predictions stands."""
    references = {item.item_id: item.reference for item in benchmark.items if not item.choices}
    if not references:
        return benchmark
    reference = pl.col("item_id").replace_strict(references, default=None, return_dtype=pl.String)
    answers = benchmark.predictions.with_columns(answer=pl.when(pl.col("score").is_null()).then(reference))
    scores, warnings = grade_answers(answers, benchmark.config.grader)
    unreadable = pl.when(pl.col("unparsed") & pl.col("answer").is_not_null()).then(0.0)
    predictions = answers.with_columns(score=pl.coalesce("score", unreadable, scores)).drop("answer")
    return replace(benchmark, predictions=predictions, warnings=[*benchmark.warnings, *warnings])


def grade_answers(answers: pl.DataFrame, grader: Grader) -> tuple[pl.Series, list[str]]:
    """The score of each `prediction` against its `answer`, NULL where either is missing; and any warnings."""
    texts = answers.select("prediction", "answer")
    pairs = texts.drop_nulls().unique().sort("answer", "prediction")
    warnings = []
    if grader == "math" and len(pairs):
        with closing(MathGrader()) as equivalent:
            scores = [equivalent(*pair) for pair in pairs.iter_rows()]
        if equivalent.n_timed_out:
            warnings.append(
                f"The math grader gave up on {equivalent.n_timed_out} answers after {TIME_LIMIT:g} s each. "
                "They count as wrong."
            )
    else:
        scores = [_TEXT_GRADERS[grader](*pair) for pair in pairs.iter_rows()]
    graded = pairs.with_columns(score=pl.Series(scores, dtype=pl.Float64))
    return texts.join(graded, on=texts.columns, how="left", maintain_order="left")["score"], warnings
