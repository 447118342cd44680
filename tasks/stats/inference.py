"""What the tests of significance share."""

from typing import NamedTuple

import numpy as np
from scipy import special

from itemlint.tasks.stats.matrix import Floats, Ints

ALPHA = 0.05


class TTest(NamedTuple):
    """Named as the columns that it fills. NaN where there are no degrees of freedom."""

    std_error: Floats
    ci_low: Floats
    ci_high: Floats
    p_value: Floats


def t_test(estimate: Floats, std_error: Floats, freedom: float) -> TTest:
    reach = special.stdtrit(freedom, 1 - ALPHA / 2) * std_error
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = 2 * special.stdtr(freedom, -np.abs(estimate) / std_error)
    return TTest(std_error, estimate - reach, estimate + reach, p_value)


def holm(p_values: Floats) -> Floats:
    """Holm's (1979) step-down adjustment, which holds under any dependence. NaNs are no tests, and stay NaN."""
    order = np.argsort(p_values)
    remaining = np.isfinite(p_values).sum() - np.arange(len(p_values))
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * remaining))
    return adjusted


def group_sums(values: Floats, groups: Ints) -> tuple[Floats, Ints]:
    """The rows of `values` summed within each group, and the groups' sizes, in the order of their numbers."""
    _, sizes = np.unique(groups, return_counts=True)
    return np.add.reduceat(values[np.argsort(groups, kind="stable")], sizes.cumsum() - sizes), sizes


def cluster_freedom(sizes: Ints) -> float:
    """Bell and McCaffrey's (2002) degrees of freedom for a mean: one less than the clusters, if they are equal."""
    if len(sizes) < 2:
        return np.nan
    shares = sizes / sizes.sum()
    odds = shares**2 / (1 - shares)
    return float(1 / ((shares**2).sum() + odds.sum() ** 2 - (odds**2).sum()))
