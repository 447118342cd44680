import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit

from itemlint.errors import ConfigError
from itemlint.item import Item
from itemlint.tasks.pairwise.judge import judge_pairs
from itemlint.tasks.pairwise.ratings import bradley_terry, ratings
from tests.support import build
from tests.support.llm_server import with_engine
from tests.support.statistics import free_text, keyed

ITEMS = [Item(str(n), f"Describe river {n}.") for n in range(8)]
ANSWERS = {"long": ["It is wide and slow."] * 8, "mid": ["It is wide."] * 8, "short": ["Wet."] * 8}


def judged(server, folder, answers=ANSWERS, **settings):
    bench = build.benchmark(ITEMS, predictions=free_text(ITEMS, answers))
    config = server.config(**{"pairwise": {"enabled": True}, **settings})
    tables = with_engine(lambda llm: judge_pairs(bench, config, llm), bench, config, folder)[0]
    return build.workspace(build.benchmark(ITEMS, tables=tables))


def likes_length(asked):
    shown = json.loads(asked.user)
    return {"reason": "Fuller.", "better": max(("first", "second"), key=lambda place: len(shown[place]))}


def rates(space):
    return dict(space.query("select measure, rate from pairwise_bias").rows())


def test_a_judge_that_likes_length_is_consistent_and_shown_up(llm_server, tmp_path):
    llm_server.script = likes_length
    space = judged(llm_server, tmp_path)
    assert len(llm_server.requests) == 8 * 3 * 2
    assert rates(space) == {"first_wins": 0.5, "longer_wins": 1, "orders_agree": 1}
    rated = keyed(space, "pairwise_ratings", "model")
    assert [(row["n_wins"], row["n_losses"], row["rank"]) for row in rated.values()] == [
        (16, 0, 1),
        (8, 8, 2),
        (0, 16, 3),
    ]
    assert rated["mid"]["rating"] == pytest.approx(1000)
    assert 1000 < rated["long"]["ci_low"] < rated["long"]["rating"] < rated["long"]["ci_high"] < 3000


def test_a_judge_that_likes_the_first_place_rates_nobody(llm_server, tmp_path):
    llm_server.script = lambda _: {"reason": "First.", "better": "first"}
    space = judged(llm_server, tmp_path)
    assert rates(space) == {"first_wins": 1, "orders_agree": 0}
    assert space.table("pairwise_ratings")["rating"].to_list() == [None] * 3


def test_garbage_is_an_error_and_the_same_text_is_not_judged(llm_server, tmp_path):
    llm_server.script = lambda _: {"reason": "?", "better": "both"}
    space = judged(llm_server, tmp_path, {"a": ["x"] * 8, "b": ["x"] * 7 + [None]})
    assert space.table("pairwise_verdicts")["status"].to_list() == ["identical"] * 7 + ["error"]
    assert space.table("pairwise_verdicts")["outcome"].null_count() == 8


def test_each_item_draws_its_own_pairs(llm_server, tmp_path):
    llm_server.script = likes_length
    verdicts = judged(llm_server, tmp_path, pairwise={"enabled": True, "max_pairs": 1}).table("pairwise_verdicts")
    assert len(verdicts) == 8
    assert verdicts.select("model_a", "model_b").n_unique() > 1


def test_it_is_opt_in_and_says_what_it_lacks(llm_server, tmp_path):
    assert judged(llm_server, tmp_path, pairwise={}).table("pairwise_verdicts").is_empty()
    assert "two models" in judged(llm_server, tmp_path, {"a": ["x"] * 8}).table("warnings")["message"].item()
    with pytest.raises(ConfigError, match="no judge"):
        judged(llm_server, tmp_path, judges=[])
    assert not llm_server.requests


def test_the_fit_matches_a_logistic_regression():
    rng = np.random.default_rng(0)
    a, b = (np.tile(side, 600) for side in np.triu_indices(4, 1))
    items = np.arange(3600) // 6
    form = np.array([0.8, 0.2, -0.3, -0.7]) + rng.normal(size=(600, 4))
    won = (rng.random(3600) < expit(form[items, a] - form[items, b])).astype(float)
    strength, std_error = bradley_terry(a, b, won, items)

    summing_to_zero = np.vstack([np.eye(3), -np.ones(3)])
    fit = sm.Logit(won, summing_to_zero[a] - summing_to_zero[b]).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": items}
    )
    assert strength[:3] == pytest.approx(fit.params, abs=0.001)
    assert std_error[:3] == pytest.approx(fit.bse, rel=0.005)


def test_ten_to_one_is_400_points_and_an_unlinked_model_has_no_rating():
    rows = [(str(n), "a", "b", "a" if n % 11 else "b") for n in range(2200)] + [("0", "a", "c", None)]
    rated = ratings(pl.DataFrame(rows, ["item_id", "model_a", "model_b", "outcome"], orient="row"))["rating"]
    assert rated[0] - rated[1] == pytest.approx(400, abs=1)
    assert rated[2] is None
