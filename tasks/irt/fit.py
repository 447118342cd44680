"""A two-parameter logistic model (Birnbaum 1968), fitted by alternating Newton steps.

A benchmark has many items and few models, the reverse of an exam. Abilities are then known well and are fitted
directly, while each item rests on a few answers and is shrunk towards the others by normal priors whose means and
spreads are learnt from the data. The fit starts from the accuracies and draws nothing at random.

A model's ability is the one at which its expected score equals its real score. Weighting items by their slopes, as
the likelihood would, lets a few related models bend the slopes towards their shared quirks: on MMLU, "ability" then
tells model families apart and no longer follows accuracy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_ROUNDS = 60
TOLERANCE = 2e-3
MAX_STEP = 1.0
# Bounds on the priors' variances. Without a floor no slope could turn negative among models of like ability;
# without a ceiling the items that every model gets right would run off to infinity.
SLOPE_VARIANCE = (0.25, 1.0)
INTERCEPT_VARIANCE = (1.0, 9.0)


class Fit(NamedTuple):
    """The log-odds of a right answer are `slope * ability + intercept`."""

    slope: Floats
    slope_se: Floats
    intercept: Floats
    ability: Floats
    ability_se: Floats

    def difficulty(self) -> Floats:
        """A slope that cannot be told from 0 counts as one standard error, or the ratio would have no bounds."""
        return -self.intercept / np.where(np.abs(self.slope) < self.slope_se, self.slope_se, self.slope)

    def chances(self) -> Floats:
        return _chances(self.slope, self.intercept, self.ability)


def fit_2pl(scores: Floats) -> Fit:
    """`scores` has a row per item and a column per model, from 0 to 1, and NaN where there is no answer."""
    seen = (~np.isnan(scores)).astype(np.float64)
    right = np.nan_to_num(scores)
    item_accuracy = (right.sum(1) + 0.5) / (seen.sum(1) + 1)
    ability = _standardized((right - seen * item_accuracy[:, None]).sum(0) / seen.sum(0))
    items = np.stack([np.ones(len(scores)), np.log(item_accuracy / (1 - item_accuracy))])
    prior_variance = np.array([SLOPE_VARIANCE[1], INTERCEPT_VARIANCE[1]])
    bounds = np.array([SLOPE_VARIANCE, INTERCEPT_VARIANCE]).T

    for _ in range(MAX_ROUNDS):
        residual, weight = _residuals(right, seen, _chances(items[0], items[1], ability))
        step, variance = _item_step(items, ability, residual, weight, prior_variance)
        items += step
        prior_variance = np.clip(items.var(1) + variance.mean(1), bounds[0], bounds[1])

        residual, weight = _residuals(right, seen, _chances(items[0], items[1], ability))
        gain = np.einsum("i,im->m", np.abs(items[0]), weight) + 1
        pull = residual.sum(0) - ability
        before, ability = ability, _standardized(ability + np.clip(pull / gain, -MAX_STEP, MAX_STEP))
        if max(np.abs(step).mean(), np.abs(ability - before).max()) < TOLERANCE:
            break
    return Fit(items[0], np.sqrt(variance[0]), items[1], ability, np.sqrt(weight.sum(0) + 1) / gain)


def _chances(slope: Floats, intercept: Floats, ability: Floats) -> Floats:
    odds_against: Floats = np.exp(-np.outer(slope, ability) - intercept[:, None])
    return 1 / (1 + odds_against)


def _residuals(right: Floats, seen: Floats, chances: Floats) -> tuple[Floats, Floats]:
    expected = seen * chances
    return right - expected, expected * (1 - chances)


def _item_step(
    items: Floats, ability: Floats, residual: Floats, weight: Floats, prior_variance: Floats
) -> tuple[Floats, Floats]:
    """One Newton step for every item's slope and intercept, and their posterior variances."""
    pull = np.stack([np.einsum("im,m->i", residual, ability), residual.sum(1)])
    pull -= (items - items.mean(1, keepdims=True)) / prior_variance[:, None]
    of_slope = np.einsum("im,m->i", weight, ability**2) + 1 / prior_variance[0]
    of_intercept = weight.sum(1) + 1 / prior_variance[1]
    shared = np.einsum("im,m->i", weight, ability)
    determinant = of_slope * of_intercept - shared**2
    variance = np.stack([of_intercept, of_slope]) / determinant
    step = variance * pull - shared / determinant * pull[::-1]
    return step / np.maximum(1, np.abs(step).max(0) / MAX_STEP), variance


def _standardized(values: Floats) -> Floats:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-12 else np.zeros_like(values)
