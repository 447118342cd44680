"""Small, ragged benchmarks reach the corners: one item, one model, all flagged, all tied."""

import random
from dataclasses import replace

import polars as pl
import polars.selectors as cs
import pytest

from itemlint.finding import FAMILIES, Label
from itemlint.item import Item
from tests.support import build
from tests.support.statistics import audited

TABLES = [
    "accuracy_by_flaw",
    "benchmark_health",
    "category_flaw_rates",
    "category_scores",
    "fix_ladder",
    "flaw_effects",
    "ladder_verdicts",
    "leaderboard",
    "model_comparisons",
    "rank_intervals",
    "ranking_shifts",
    "variant_scores",
    "variant_sensitivity",
]


def ragged(seed):
    chance = random.Random(seed)
    items = [
        replace(
            chance.choice([build.item(n, key=chance.choice([0, 0, 1])), Item(str(n), "What?", reference="a")]),
            passage=chance.choice([None, None, "p", "q"]),
            category=chance.choice([None, "x", "y"]),
        )
        for n in range(chance.choice([1, 3, 12, 40]))
    ]
    models, replies = "abcde"[: chance.choice([1, 2, 3, 5])], chance.choice(["A", "AB", "AAAAAAABBBB?-"])
    runs = [
        build.predictions(items, {model: chance.choices(replies, k=len(items)) for model in models}).with_columns(
            variant=pl.lit(variant), epoch=pl.lit(epoch, pl.Int32)
        )
        for variant, epoch in [("default", 1), ("order_1", 1), ("default", 2)][: chance.randint(1, 3)]
    ]
    labels = [
        Label(item.item_id, flaw, flaw, chance.random() < rate, None, chance.choice([None, None, "B"]))
        for flaw in chance.sample(FAMILIES, 3)
        for rate in [chance.choice([0, 0.3, 0.3, 1])]
        for item in items
        if chance.random() < 0.9
    ]
    return build.benchmark(items, predictions=pl.concat(runs), labels=labels)


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 30))])
def test_results_are_finite_consistent_and_blind_to_the_order_of_rows(seed):
    bench = ragged(seed)
    space = audited(bench)
    backwards = audited(replace(bench, items=bench.items[::-1], predictions=bench.predictions.reverse()))
    for name in TABLES:
        assert space.digest(name) == backwards.digest(name), name
        assert space.table(name).select(cs.float().is_finite().all()).to_numpy().all(), name

    board = "select subset, model, rank from"
    assert sorted(space.query(f"{board} leaderboard").rows()) == sorted(
        space.query(f"{board} rank_intervals").rows()
    )
    assert space.query("from rank_intervals where rank not between rank_low and rank_high").is_empty()
    assert space.query("from model_comparisons where difference not between ci_low and ci_high").is_empty()
    assert space.query(
        """
        from fix_ladder as l join leaderboard as b on l.model = b.model and replace(fixes, 'none', 'all') = subset
        where (l.n, l.rank) <> (b.n, b.rank) or abs(l.accuracy - b.accuracy) > 1e-9
        """
    ).is_empty()
