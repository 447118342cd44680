"""Simulated audits whose truth is known: how often do the tests reject, and the intervals cover?

python benchmarks/statistics_simulation.py [--audits 1000]
"""

import argparse
from collections import defaultdict
from contextlib import closing
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit
from threadpoolctl import threadpool_limits

from itemlint.config.root import Config
from itemlint.tasks.pairwise.ratings import bradley_terry
from itemlint.tasks.stats.comparisons import compare_models, paired_tests
from itemlint.tasks.stats.effects import flaw_effects
from itemlint.tasks.stats.health import key_balance_p
from itemlint.tasks.stats.inference import ALPHA, t_test
from itemlint.tasks.stats.matrix import FLAWS, Flags, ScoreMatrix
from itemlint.tasks.stats.shifts import ranking_shifts
from itemlint.tasks.stats.variants import variant_sensitivity
from itemlint.tasks.warehouse.workspace import Workspace

N_ITEMS = 500
SKILLS = np.linspace(1.0, 0.2, 14)  # neighbours are about a point apart, as at the top of MMLU
MODELS = [f"m{n:02}" for n in range(len(SKILLS))]
FLAG_RATES = {"writing": 0.2, "shortcut": 0.1, "contamination": 0.03}
RESAMPLES = 499
NO_SETUPS = pl.DataFrame(schema={"model_a": pl.String, "model_b": pl.String})


def true_accuracy(skills, spread):
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    return expit(skills[:, None] + spread * nodes) @ weights / weights.sum()


def draw(rng, skills=SKILLS, passages=None):
    """Items of normal difficulty, flagged at random. Each model has its own luck with each of the `passages`."""
    logits = skills - rng.normal(size=(N_ITEMS, 1))
    clusters = np.arange(N_ITEMS)
    if passages:
        clusters = rng.choice(passages, N_ITEMS, p=rng.dirichlet(np.full(passages, 2)))
        logits += rng.normal(size=(passages, len(skills)))[clusters]
    scores = (rng.random(logits.shape) < expit(logits)).astype(float)
    flawed = {flaw: rng.random(N_ITEMS) < FLAG_RATES.get(flaw, 0) for flaw in FLAWS}
    flawed["any"] = np.any(list(flawed.values()), axis=0)
    flags = {
        flaw: Flags(mask, np.ones_like(mask), np.zeros_like(mask), np.zeros_like(mask))
        for flaw, mask in flawed.items()
    }
    return ScoreMatrix(
        pl.int_range(N_ITEMS, eager=True), MODELS, scores, flags, clusters, rng.integers(0, 5, N_ITEMS)
    )


def covers(low, high, truth):
    return ((np.asarray(low) <= truth) & (truth <= np.asarray(high))).mean()


def pairs_covered(matrix, clusters, spread):
    truth = true_accuracy(SKILLS, spread)
    a, b = np.triu_indices(len(SKILLS), 1)
    test = paired_tests(matrix.scores, clusters)
    return covers(test.ci_low, test.ci_high, truth[a] - truth[b])


def compared(matrix):
    unchecked = {flaw: replace(flags, known=np.zeros_like(flags.known)) for flaw, flags in matrix.flags.items()}
    return compare_models(replace(matrix, flags=unchecked), NO_SETUPS)


def one_audit(rng, seed):
    """Pairs of what is measured and its outcome in this audit."""
    matrix = draw(rng)
    shifts = ranking_shifts(matrix, RESAMPLES, seed)
    writing = shifts.filter(flaw="writing")
    yield "shift test rejects, random flags", writing["p_value"].item() <= ALPHA
    yield "any flaw is significant after Holm, random flags", shifts["significant"].any()

    flawed = matrix.flags["writing"].flawed
    for factor in (3, 6):
        reversed_ = draw(rng, SKILLS.mean() - factor * (SKILLS - SKILLS.mean())).scores
        planted = replace(matrix, scores=np.where(flawed[:, None], reversed_, matrix.scores))
        shift = ranking_shifts(replace(planted, flags={"writing": matrix.flags["writing"]}), RESAMPLES, seed)
        yield f"shift test rejects, flagged items reverse skill {factor}-fold", shift["p_value"].item() <= ALPHA

    yield "paired interval covers", pairs_covered(matrix, matrix.clusters, 1)
    grouped = draw(rng, passages=40)
    yield "paired interval covers, 40 unequal passages", pairs_covered(grouped, grouped.clusters, np.sqrt(2))
    yield "the same with passages ignored", pairs_covered(grouped, np.arange(N_ITEMS), np.sqrt(2))

    ranks = compared(matrix)["rank_intervals"].sort("model")
    yield "all rank intervals cover", covers(ranks["rank_low"], ranks["rank_high"], 1 + np.arange(len(MODELS))) == 1
    equals = compared(draw(rng, np.full(len(SKILLS), 0.6)))
    yield "any pair is told apart, equal models", equals["model_comparisons"]["distinguishable"].any()

    for row in flaw_effects(matrix).drop_nulls("ci_low").to_dicts():
        yield (
            f"association interval covers, {FLAG_RATES[row['flaw']]:.0%} flagged",
            row["ci_low"] <= 0 <= row["ci_high"],
        )
    easier = np.where(flawed[:, None], draw(rng, SKILLS + 0.5).scores, matrix.scores)
    effect = flaw_effects(replace(matrix, scores=easier)).filter(flaw="writing")
    truth = (true_accuracy(SKILLS + 0.5, 1) - true_accuracy(SKILLS, 1)).mean()
    yield "association interval covers, planted effect", covers(effect["ci_low"], effect["ci_high"], truth)
    yield "association test rejects, planted effect", effect["p_value"].item() <= ALPHA

    n_choices = np.array([2, 4, 10])
    counts, chances = np.array([100, 300, 100]), (np.arange(10) < n_choices[:, None]) / n_choices[:, None]
    keys = sum(rng.multinomial(count, row) for count, row in zip(counts, chances, strict=True))
    yield "key balance test rejects, random keys", key_balance_p(keys, chances, counts) <= ALPHA
    yield "rating interval covers", ratings_covered(rng)


def ratings_covered(rng, n_items=60):
    """Each answer has a Gumbel quality, so its games hang together and Bradley-Terry still holds."""
    truth = np.linspace(-1, 1, 5)
    a, b = (np.tile(side, n_items) for side in np.triu_indices(5, 1))
    items = np.arange(len(a)) // 10
    quality = truth + rng.gumbel(size=(n_items, 5))
    test = t_test(*bradley_terry(a, b, 1.0 * (quality[items, a] > quality[items, b]), items), n_items - 1)
    return covers(test.ci_low, test.ci_high, truth)


def in_the_marts(rng, audits, n_items=200):
    """What is computed in SQL, with each audit as one model of a single benchmark."""
    accuracy = 0.7
    items = pl.DataFrame({"item_id": np.arange(n_items).astype(str), "answer": "A"})
    answers = items.select("item_id").join(pl.DataFrame({"model": np.arange(audits).astype(str)}), how="cross")
    flags = np.where(rng.random(n_items) < 0.3, "flagged", "clear")
    with closing(Workspace("simulated", Config())) as space:
        space.add({"items": items})
        for variant in ("default", "prompt_1", "prompt_2"):
            right = 1.0 * (rng.random(len(answers)) < accuracy)
            space.add({"predictions": answers.with_columns(variant=pl.lit(variant), epoch=1, score=right)})
        findings = pl.DataFrame(
            {"item_id": items["item_id"], "status": flags, "family": "shortcut", "source": "code"}
        )
        space.add({"raw_findings": findings.with_columns(check_id=pl.lit("random"), advisory=False, is_flaw=True)})
        space.build_marts()
        board = space.query("from leaderboard where subset = 'all'")
        split = space.query("from accuracy_by_flaw where flaw = 'shortcut'")
        yield "accuracy interval covers", covers(board["ci_low"], board["ci_high"], accuracy)
        yield "flawed-less-clean interval covers", covers(split["delta_ci_low"], split["delta_ci_high"], 0)
        yield "Cochran's Q rejects, equal variants", (variant_sensitivity(space)["p_value"] <= ALPHA).mean()


@threadpool_limits.wrap(1, "blas")
def simulate(audits, seed=0):
    rng = np.random.default_rng(seed)
    outcomes = defaultdict(list)
    for audit in range(audits):
        for name, outcome in one_audit(rng, audit):
            outcomes[name].append(outcome)
    return {name: float(np.mean(values)) for name, values in outcomes.items()} | dict(in_the_marts(rng, audits))


def main():
    from common import print_hardware  # here, because the tests import this file from another folder

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--audits", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    print_hardware()
    print(f"{given.audits:,} audits of {len(MODELS)} models on {N_ITEMS} items")
    print(f"A true rate of 5% or 95% is measured to within {1.96 * np.sqrt(0.05 * 0.95 / given.audits):.1%}.")
    for name, rate in simulate(given.audits, given.seed).items():
        print(f"{rate:7.1%}  {name}")


if __name__ == "__main__":
    main()
