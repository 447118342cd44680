import numpy as np
import polars as pl
import pytest

from itemlint.tasks.irt.fit import fit_2pl
from itemlint.tasks.irt.parameters import estimate_parameters


def simulate(n_items, n_models):
    rng = np.random.default_rng(0)
    ability, difficulty = rng.normal(size=n_models), rng.normal(size=n_items)
    slope = rng.lognormal(0.1, 0.3, n_items) * np.where(np.arange(n_items) % 20, 1, -1)
    chances = 1 / (1 + np.exp(-slope[:, None] * (ability - difficulty[:, None])))
    return (rng.random(chances.shape) < chances).astype(float), slope, difficulty, ability


def answers(scores):
    rows = [(f"q{i:03}", f"m{m:02}", score) for (i, m), score in np.ndenumerate(scores)]
    return pl.DataFrame(rows, ["item_id", "model", "score"], orient="row")


def test_recovers_simulated_parameters():
    scores, slope, difficulty, ability = simulate(300, 400)
    fit = fit_2pl(scores)
    assert np.abs(fit.slope - slope).mean() < 0.15
    assert np.abs(fit.difficulty() - difficulty).mean() < 0.2
    assert np.abs(fit.ability - ability).mean() < 0.15
    assert ((fit.slope < 0) == (slope < 0)).all()


def test_a_model_that_answered_only_hard_items_is_not_taken_for_weak():
    scores, _, difficulty, ability = simulate(1000, 40)
    scores[difficulty < 0.3, 0] = np.nan
    fit = fit_2pl(scores)
    truth, by_accuracy = ((row[0] - row.mean()) / row.std() for row in (ability, np.nanmean(scores, 0)))
    assert abs(fit.ability[0] - truth) < abs(by_accuracy - truth) / 2
    assert fit.ability_se[0] > fit.ability_se[1]


def test_items_that_all_models_pass_or_fail_stay_finite_and_say_little():
    scores = simulate(100, 12)[0]
    scores[0], scores[1] = 1, 0
    items = estimate_parameters(answers(scores)).tables["item_parameters"]
    assert np.isfinite(items.drop("item_id").to_numpy()).all()
    assert items["difficulty"][0] < 0 < items["difficulty"][1]
    assert items["information"][0] < items["information"].median()


def test_the_order_of_rows_does_not_matter():
    rows = answers(simulate(50, 8)[0])
    one, other = estimate_parameters(rows), estimate_parameters(rows.reverse())
    assert all(one.tables[name].equals(other.tables[name]) for name in ("item_parameters", "model_abilities"))


@pytest.mark.parametrize(
    ("scores", "has_tables", "warning"),
    [
        (simulate(20, 3)[0], False, "need 5 models"),
        (np.ones((20, 6)), False, "same accuracy"),
        (simulate(20, 8)[0], True, "only 8 models"),
        (simulate(20, 30)[0], True, None),
    ],
)
def test_warns_where_models_are_too_few(scores, has_tables, warning):
    tables, warnings = estimate_parameters(answers(scores))
    assert bool(tables) == has_tables
    assert [warning in said for said in warnings] == ([True] if warning else [])
