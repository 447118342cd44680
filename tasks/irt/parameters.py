"""The tables item_parameters and model_abilities."""

from typing import NamedTuple

import numpy as np
import polars as pl

from itemlint.benchmark import DEFAULT_VARIANT, Tables
from itemlint.tasks.irt.fit import fit_2pl

MIN_MODELS = 5
# In simulation (benchmarks/detectors.py), fitted and true discriminations correlate at about 0.75 from here on.
ENOUGH_MODELS = 30
DECIMALS = 6


class Parameters(NamedTuple):
    tables: Tables
    warnings: list[str]


def scored_answers(predictions: pl.DataFrame) -> pl.DataFrame:
    """The answers that rankings use."""
    scored = predictions.lazy().filter(pl.col("variant") == DEFAULT_VARIANT, pl.col("score").is_not_null())
    return scored.select("item_id", "model", "prediction", "score", "unparsed").collect()


def estimate_parameters(answers: pl.DataFrame) -> Parameters:
    """`answers` has item_id, model and score. A model's repeats of an item are averaged."""
    item_ids, models = (answers[column].unique().sort() for column in ("item_id", "model"))
    if len(models) < MIN_MODELS:
        return Parameters({}, [f"Item parameters need {MIN_MODELS} models, and {len(models)} answered."])

    places = [pl.col("item_id").cast(pl.Enum(item_ids)), pl.col("model").cast(pl.Enum(models))]
    rows, columns = (
        answers.select(place.to_physical()).to_series().to_numpy().astype(np.int64) for place in places
    )
    cells, size = rows * len(models) + columns, len(item_ids) * len(models)
    with np.errstate(invalid="ignore"):
        scores = np.bincount(cells, answers["score"].to_numpy(), size) / np.bincount(cells, minlength=size)
    scores = scores.reshape(-1, len(models))
    fit = fit_2pl(scores)
    if not fit.ability.any():
        return Parameters({}, ["Item parameters need models that differ, and all have the same accuracy."])

    chances, seen = fit.chances(), ~np.isnan(scores)
    items = pl.DataFrame(
        {
            "item_id": item_ids,
            "n_models": seen.sum(1),
            "difficulty": fit.difficulty(),
            "discrimination": fit.slope,
            "discrimination_se": fit.slope_se,
            "expected_accuracy": chances.mean(1),
            "information": fit.slope**2 * (chances * (1 - chances)).mean(1),
        }
    )
    abilities = pl.DataFrame(
        {"model": models, "n_items": seen.sum(0), "ability": fit.ability, "ability_se": fit.ability_se}
    )
    rounded = pl.col(pl.Float64).round(DECIMALS)
    tables = {"item_parameters": items.with_columns(rounded), "model_abilities": abilities.with_columns(rounded)}
    rough = (
        f"Item parameters rest on only {len(models)} models. Below {ENOUGH_MODELS}, an item's discrimination is "
        "rough; see item_parameters.discrimination_se."
    )
    return Parameters(tables, [rough] if len(models) < ENOUGH_MODELS else [])
