"""What the tests of significance share."""

import numpy as np

from itemlint.tasks.stats.matrix import Floats

ALPHA = 0.05


def holm(p_values: Floats) -> Floats:
    """Holm's (1979) step-down adjustment, which holds under any dependence. NaNs are no tests, and stay NaN."""
    order = np.argsort(p_values)
    remaining = np.isfinite(p_values).sum() - np.arange(len(p_values))
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * remaining))
    return adjusted
