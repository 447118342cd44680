"""Says whether a benchmark is guessable from its choices, and flags the items that are guessed with confidence."""

import math

import numpy as np
import polars as pl

from itemlint.finding import Finding
from itemlint.hashing import digest
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.shortcut.chance import ALPHA, at_least, choice_table
from itemlint.tasks.checks.shortcut.classifier import Floats, cross_validated, features

CHECK_ID = "choices_only_classifier"

MIN_ITEMS = 50
FOLDS = 5
# Two similar items each teach the other's fold, which up to doubles the variance of a cross-validated count.
VARIANCE_INFLATION = 2
# How far from chance towards always right the guesses of some confidence must be for their items to be flagged.
# With four choices that is 75% right. Together they must also be significantly beyond half of that way.
MIN_STRENGTH = 2 / 3


def run(context: Context) -> Outcome:
    items, choices = choice_table(context, MIN_ITEMS)
    group = choices.filter("is_key")["group"].to_numpy()
    folds = np.array([int(digest(context.config.seed, item.content_hash), 16) % FOLDS for item in items])[group]
    guesses = _guesses(choices, cross_validated(features(choices), folds))
    distinct = guesses.filter(pl.col("row") == pl.col("group"))
    n_right, chance = math.fsum(distinct["credit"]), math.fsum(distinct["chance"]) / len(distinct)
    p_value = float(at_least(n_right / VARIANCE_INFLATION, len(distinct) / VARIANCE_INFLATION, chance))

    sure = _sure_guesses(distinct) if p_value < ALPHA else distinct.clear()
    threshold = min(sure["confidence"], default=math.inf)
    guesses = guesses.with_columns(flagged=(pl.col("credit") == 1) & (pl.col("confidence") >= threshold))
    record = f"Its guesses from {threshold:.0%} up are right in {sure['credit'].sum():.0f} of {len(sure)} items."
    findings = [
        Finding(item.item_id, CHECK_ID, "flagged", _evidence(score, record), score)
        if flagged
        else Finding(item.item_id, CHECK_ID, "clear", score=score)
        for item, (score, flagged) in zip(items, guesses.select("score", "flagged").iter_rows(), strict=True)
    ]
    tally = {
        "method": "classifier",
        "n_items": len(distinct),
        "n_right": n_right,
        "chance": chance,
        "p_value": p_value,
        "guessable": p_value < ALPHA,
        "shortcut_rate": guesses.filter(pl.col("row") == pl.col("group"))["flagged"].mean(),
    }
    warning = (
        f"The benchmark is guessable from its choices: a classifier that never sees a question scores "
        f"{n_right / len(distinct):.0%}, where chance gives {chance:.0%}. See guessability."
    )
    return Outcome(findings, {"guess_tallies": pl.DataFrame([tally])}, [warning] if p_value < ALPHA else [])


def _guesses(choices: pl.DataFrame, chances: Floats) -> pl.DataFrame:
    """A row per item. Tied choices share the credit, or the first would win and bring storage order in."""
    believed = pl.col("believed")
    on_top = believed == believed.max().over("row")
    return (
        choices.with_columns(believed=chances.round(4))
        .with_columns(credit=on_top / on_top.sum().over("row"), confidence=believed.max().over("row"))
        .filter("is_key")
        .select("row", "group", "credit", "confidence", score=believed, chance=1 / pl.col("size"))
    )


def _sure_guesses(guesses: pl.DataFrame) -> pl.DataFrame:
    """The most confident guesses, as far down as isotonic regression finds them to be nearly always right."""
    from scipy.optimize import isotonic_regression

    strength = (pl.col("credit") - pl.col("chance")) / (1 - pl.col("chance"))
    levels = guesses.group_by("confidence").agg(strength=strength.mean().round(9), n=pl.len()).sort("confidence")
    fitted = isotonic_regression(levels["strength"].to_numpy(), weights=levels["n"].to_numpy()).x
    sure = guesses.join(levels.filter(fitted >= MIN_STRENGTH), on="confidence", how="semi")
    chance = math.fsum(sure["chance"]) / max(1, len(sure))
    weak = chance + (1 - chance) * MIN_STRENGTH / 2
    return sure if at_least(math.fsum(sure["credit"]), len(sure), weak) < ALPHA else sure.clear()


def _evidence(score: float, record: str) -> str:
    return f"A classifier that sees only the choices, trained on other items, gives the key {score:.0%}. {record}"


CHECK = Check(CHECK_ID, "shortcut", run)
