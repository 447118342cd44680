"""Bradley-Terry (1952) ratings on the Elo scale."""

import numpy as np
import polars as pl
from scipy import special

from itemlint.tasks.stats.inference import t_test
from itemlint.tasks.stats.matrix import Floats, Ints, Mask
from itemlint.tasks.stats.ranks import best_ranks

MEAN_RATING = 1000
POINTS_PER_LOGIT = 400 / np.log(10)

_SHARE_OF_A = {"a": 1.0, "tie": 0.5, "b": 0.0}
_MOST_STEPS = 200  # a fit takes about ten


def ratings(verdicts: pl.DataFrame) -> pl.DataFrame:
    """The rows of `pairwise_ratings`, from those of `pairwise_verdicts`."""
    models = pl.concat([verdicts["model_a"], verdicts["model_b"]]).unique().sort()
    games = verdicts.drop_nulls("outcome")
    a, b = (
        games[side].cast(pl.Enum(models)).to_physical().to_numpy().astype(int) for side in ("model_a", "model_b")
    )
    share = games["outcome"].replace_strict(_SHARE_OF_A, return_dtype=pl.Float64).to_numpy()
    players, shares = np.concatenate([a, b]), np.concatenate([share, 1 - share])
    table = pl.DataFrame(
        {"model": models}
        | {
            column: np.bincount(players[shares == result], minlength=len(models))
            for column, result in (("n_wins", 1), ("n_losses", 0), ("n_ties", 0.5))
        }
    )
    if games.is_empty():
        return table

    rated = _largest_league(a, b, len(models))
    kept, number = rated[a], rated.cumsum() - 1
    items = games["item_id"].filter(kept).rank("dense").to_numpy() - 1
    strength, std_error = bradley_terry(number[a[kept]], number[b[kept]], share[kept], items)
    test = t_test(strength, std_error, float(items.max()) or np.nan)
    logits = {"rating": strength, "ci_low": test.ci_low, "ci_high": test.ci_high}
    fitted = pl.DataFrame(
        {"model": models.filter(rated), "rank": best_ranks(strength)}
        | {column: (MEAN_RATING + POINTS_PER_LOGIT * logit).round(6) for column, logit in logits.items()}
    )
    return table.join(fitted.fill_nan(None), on="model", how="left").sort("rank", "model", nulls_last=True)


def bradley_terry(a: Ints, b: Ints, share: Floats, items: Ints) -> tuple[Floats, Floats]:
    """Strengths in logits around a mean of 0, and their errors clustered by item. `share` is a's part of each game.

    Every model also has one made-up tie with a model of strength 0, so that an unbeaten one has a finite rating.
    """
    from scipy.sparse import csr_array

    n_models, n_games = int(max(a.max(), b.max())) + 1, len(a)
    games, everyone = np.arange(n_games), np.arange(n_models)
    signs = np.repeat([1.0, -1.0, 1.0], [n_games, n_games, n_models])
    design = csr_array(
        (signs, (np.concatenate([games, games, n_games + everyone]), np.concatenate([a, b, everyone])))
    )
    won = np.concatenate([share, np.full(n_models, 0.5)])

    strength = np.zeros(n_models)
    for _ in range(_MOST_STEPS):
        chance = special.expit(design @ strength)
        curvature = (design.T @ (design * (chance * (1 - chance))[:, None])).toarray()
        step = np.linalg.solve(curvature, design.T @ (won - chance))
        strength += step / max(1, np.abs(step).max())  # Newton's method, kept from overshooting
        if np.abs(step).max() < 1e-10:
            break

    n_items = int(items.max()) + 1
    surprise = share - special.expit(strength[a] - strength[b])
    pulls = csr_array((surprise, (items, games))) @ design[:n_games]
    # A made-up tie counts with the variance of a real even game.
    scatter = (pulls.T @ pulls).toarray() * n_items / max(1, n_items - 1) + 0.25 * np.eye(n_models)
    influence = (np.eye(n_models) - 1 / n_models) @ np.linalg.inv(curvature)
    return strength - strength.mean(), np.sqrt(np.diag(influence @ scatter @ influence.T))


def _largest_league(a: Ints, b: Ints, n_models: int) -> Mask:
    """Models that no chain of games links have no common scale, so only the largest linked group is rated."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    _, league = connected_components(
        coo_array((np.ones(len(a)), (a, b)), shape=(n_models, n_models)), directed=False
    )
    return np.asarray(league == np.bincount(league).argmax())
