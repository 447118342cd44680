import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from itemlint.finding import Finding
from tests.support import build
from tests.support.statistics import audited, keyed, letters


def effects(scores, flags, categories=None, passages=None, **finding):
    """`flags` gives each flaw a state per item: 1, 0, or -1 for not known."""
    n = len(scores)
    items = [
        build.item(f"{i:04}", category=category, passage=passage)
        for i, (category, passage) in enumerate(zip(categories or [None] * n, passages or [None] * n, strict=True))
    ]
    findings = {
        flaw: [
            Finding(item.item_id, flaw + "_check", "flagged" if state else "clear", **finding)
            for item, state in zip(items, states, strict=True)
            if state >= 0
        ]
        for flaw, states in flags.items()
    }
    return keyed(audited(build.benchmark(items, answers=letters(scores)), findings), "flaw_effects", "flaw")


@pytest.mark.parametrize("cluster_size", [1, 3])
def test_the_regression_matches_statsmodels(cluster_size):
    rng = np.random.default_rng(0)
    category = rng.integers(0, 4, 900)
    shortcut = (rng.random(900) < 0.1 + 0.2 * category).astype(int)
    seen = np.where(rng.random(900) < 0.2, -1, rng.random(900) < 0.2 + 0.3 * shortcut)
    scores = rng.random((900, 5)) < (0.2 + 0.15 * category + 0.2 * (seen == 1))[:, None]
    cluster = np.arange(900) // cluster_size
    rows = effects(
        scores, {"shortcut": shortcut, "contamination": seen}, list(map(str, category)), list(map(str, cluster))
    )

    items = pd.DataFrame(
        {"shortcut": shortcut, "contamination": (seen == 1) * 1, "unknown": seen < 0, "category": category}
    ).assign(cluster=cluster, score=scores.mean(axis=1))
    answers = pd.concat([items.assign(score=scores[:, model] * 1.0, model=model) for model in range(5)])
    formula = "score ~ shortcut + contamination + unknown + C(category)"
    for data, terms, tolerance in ((items, "", 1e-9), (answers, " + C(model)", 0.01)):
        fit = smf.ols(formula + terms, data).fit(cov_type="cluster", cov_kwds={"groups": data["cluster"]})
        for flaw in ("shortcut", "contamination"):
            assert rows[flaw]["association"] == pytest.approx(fit.params[flaw])
            assert rows[flaw]["std_error"] == pytest.approx(fit.bse[flaw], rel=tolerance)

    # Shortcuts only sit in the easy categories.
    assert rows["shortcut"]["raw_difference"] > 0.15
    assert (rows["shortcut"]["significant"], rows["contamination"]["significant"]) == (False, True)


SCORES = np.random.default_rng(1).random((40, 3)) < np.repeat([0.1, 0.9], 20)[:, None]
FIRST_HALF = [1] * 20 + [0] * 20


@pytest.mark.parametrize(
    ("flags", "categories", "reason"),
    [
        ({"duplicate": FIRST_HALF}, None, "not checked"),
        ({"shortcut": [0] * 40}, None, "No item is flagged"),
        ({"shortcut": [1] * 20 + [-1] * 20}, None, "known to be clean"),
        ({"shortcut": FIRST_HALF}, ["x"] * 20 + ["y"] * 20, "cannot be told"),
        ({"shortcut": FIRST_HALF, "duplicate": FIRST_HALF}, None, "cannot be told"),
        ({"shortcut": [1] * 2 + [0] * 38}, None, "needs 5"),
    ],
)
def test_no_test_comes_with_its_reason(flags, categories, reason):
    row = effects(SCORES, flags, categories)["shortcut"]
    assert reason in row["reason"]
    assert row["p_value"] is row["significant"] is None


def test_a_circular_flaw_is_never_significant():
    row = effects(SCORES, {"label_error": FIRST_HALF}, from_predictions=True)["label_error"]
    assert row["p_value"] < 0.001
    assert (row["circular"], row["p_adjusted"], row["significant"]) == (True, None, False)
