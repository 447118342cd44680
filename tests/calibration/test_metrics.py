import numpy as np
import pytest
from sklearn import metrics as reference

from itemlint.tasks.calibration.metrics import measure


def one_label_each(tp, fp, fn, tn):
    return np.repeat(np.eye(4, dtype=int), [tp, fp, fn, tn], axis=0)


def test_measures_match_scikit_learn():
    truth, said = np.repeat([1, 0, 1, 0], [12, 5, 9, 70]), np.repeat([1, 1, 0, 0], [12, 5, 9, 70])
    row = measure(one_label_each(12, 5, 9, 70), 0)
    assert row["precision"] == pytest.approx(reference.precision_score(truth, said))
    assert row["recall"] == pytest.approx(reference.recall_score(truth, said))
    assert row["f1"] == pytest.approx(reference.f1_score(truth, said))
    assert row["kappa"] == pytest.approx(reference.cohen_kappa_score(truth, said))


def test_a_few_perfect_labels_leave_doubt():
    row = measure(one_label_each(4, 0, 0, 20), 0)
    assert row["recall"] == row["recall_high"] == 1 and 0.4 < row["recall_low"] < 0.7


def test_undefined_measures_are_null():
    row = measure(one_label_each(0, 0, 0, 20), 0)
    assert row["precision"] is row["recall"] is row["kappa"] is row["kappa_low"] is None


def test_labels_that_repeat_within_an_item_add_no_certainty():
    by_item = one_label_each(20, 10, 10, 60)
    once, tenfold = measure(by_item, 0), measure(10 * by_item, 0)
    assert tenfold["kappa_low"] == pytest.approx(once["kappa_low"], abs=0.02)


def test_the_kappa_interval_covers():
    rng, shares = np.random.default_rng(0), [0.1, 0.05, 0.05, 0.8]
    true = measure(one_label_each(10, 5, 5, 80), 0)["kappa"]
    rows = [measure(one_label_each(*rng.multinomial(120, shares)), 0) for _ in range(300)]
    assert 0.92 <= np.mean([row["kappa_low"] <= true <= row["kappa_high"] for row in rows]) <= 0.98
