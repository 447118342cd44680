"""A classifier that sees only the choices: a conditional logit (McFadden 1974) on their words and shapes.

It scores each choice and takes the softmax within the item. It is never told a choice's position.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemlint.tasks.checks.shortcut.cues import CUES

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

HASH_BITS = 20
# Bounds the memory that counting words takes.
ITEMS_AT_ONCE = 4000
# The ridge penalty. Accuracy on 15 public benchmarks moves by 5 points at most from 0.3 to 3.
PENALTY = 1.0
# From 10 iterations to 60, that accuracy moves by about 2 points at most.
MAX_ITERATIONS = 15
FIRST_STEP = 0.3
CONVERGED = 1e-6

# Words, characters of scripts written without spaces, and marks.
_TOKEN = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|[^\w\s]"


class Features(NamedTuple):
    matrix: "csr_array"
    """A row per choice."""
    sizes: Integers
    """The number of choices in each item."""
    is_key: NDArray[np.bool_]


class _Terms(NamedTuple):
    """The words and word pairs of a run of items, as hashes."""

    owners: NDArray[np.int32]
    columns: NDArray[np.int32]
    """With `owners`, the terms of each choice that not all of its item's choices have."""
    once_per_item: NDArray[np.int32]
    typicality: Floats
    """How much of each choice's wording the item's other choices share."""


def features(marked: pl.DataFrame) -> Features:
    """From a `choice_table`."""
    from scipy import sparse

    parts = marked.with_columns(part=pl.col("row") // ITEMS_AT_ONCE).partition_by("part")
    terms = [_terms(part) for part in parts]
    sizes = np.bincount(marked["row"].to_numpy())
    n_items_with = np.bincount(np.concatenate([found.once_per_item for found in terms]), minlength=1 << HASH_BITS)
    blocks = [
        sparse.hstack([_tf_idf(found, n_items_with, len(sizes)), sparse.csr_array(_shapes(part, found))], "csr")
        for part, found in zip(parts, terms, strict=True)
    ]
    return Features(sparse.vstack(blocks, "csr"), sizes, marked["is_key"].to_numpy())


def _shapes(marked: pl.DataFrame, terms: _Terms) -> Floats:
    length = (pl.col("length") + 1).log()
    number = pl.col("bare").str.replace_all(",", "").str.extract(r"^\D{0,3}?(-?[0-9]+\.?[0-9]*)").cast(pl.Float64)
    extremity = (2 * (number.rank().over("row") - 1) / (pl.col("size") - 1) - 1).abs()
    shapes = marked.with_columns(typicality=terms.typicality).select(
        *CUES,
        "typicality",
        relative_length=length - length.mean().over("row"),
        odd_length=(length - length.mean().over("row")).abs(),
        extremity=pl.when(number.is_not_null().all().over("row")).then(extremity).otherwise(0),
    )
    return shapes.cast(pl.Float64).to_numpy()


def _terms(choices: pl.DataFrame) -> _Terms:
    from scipy import sparse

    texts, rows, sizes = choices["bare"], choices["row"].cast(pl.Int64).to_numpy(), choices["size"].to_numpy()
    tokens = texts.str.to_lowercase().str.extract_all(_TOKEN)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), tokens.list.len().to_numpy())
    words = tokens.explode().drop_nulls().hash().to_numpy()
    adjacent = owners[1:] == owners[:-1]
    pairs = (words[:-1] * np.uint64(31) + words[1:])[adjacent]
    columns = (np.concatenate([words, pairs]) >> np.uint64(64 - HASH_BITS)).astype(np.int32)
    owners = np.concatenate([owners, owners[1:][adjacent]])
    present = sparse.csr_array((np.ones(len(owners), bool), (owners, columns)), (len(texts), 1 << HASH_BITS))

    owners = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(present.indptr))
    in_item = (rows[owners] << HASH_BITS) | present.indices
    order = np.argsort(in_item, kind="stable")
    starts = np.flatnonzero(np.diff(in_item[order], prepend=-1))
    counts = np.diff(starts, append=len(order))
    sharers = np.empty(len(order), np.int32)
    sharers[order] = np.repeat(counts, counts)
    shared = np.bincount(owners, sharers - 1, len(texts)) / (sizes - 1)
    typicality = shared / np.maximum(1, np.diff(present.indptr))
    telling, columns = sharers < sizes[owners], present.indices.astype(np.int32)
    return _Terms(owners[telling], columns[telling], columns[order[starts]], typicality)


def _tf_idf(terms: _Terms, n_items_with: Integers, n_items: int) -> "csr_array":
    from scipy import sparse

    learnable = n_items_with > 1
    kept = learnable[terms.columns]
    owners, columns = terms.owners[kept], terms.columns[kept]
    weights = 1 + np.log(n_items / n_items_with[columns])
    weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
    renumbered = np.cumsum(learnable, dtype=np.int32) - 1
    return sparse.csr_array((weights, (owners, renumbered[columns])), (len(terms.typicality), int(learnable.sum())))


def cross_validated(data: Features, folds: Integers) -> Floats:
    """Each choice's chance of being the key, from a model that never saw its item's fold."""
    chances = np.empty(len(data.is_key))
    for fold in np.unique(folds):
        held_out = np.repeat(folds == fold, data.sizes)
        weights = _fit(Features(data.matrix[~held_out], data.sizes[folds != fold], data.is_key[~held_out]))
        chances[held_out] = np.exp(_log_softmax(data.matrix[held_out] @ weights, data.sizes[folds == fold]))
    return chances


def _fit(data: Features) -> Floats:
    """Gradient descent with the step sizes of Barzilai and Borwein (1988), keeping the best weights seen.

    SciPy's L-BFGS is as accurate here, but its threaded BLAS calls made it several times slower on a busy machine.
    """
    # Dividing by each weight's rough curvature lets rare words and ever-present shapes converge together.
    curvature = PENALTY + data.matrix.power(2).T @ (1 / np.repeat(data.sizes, data.sizes))
    weights = best = np.zeros(len(curvature))
    lowest, gradient = _loss(data, weights)
    step = FIRST_STEP
    for _ in range(MAX_ITERATIONS):
        move = -step * gradient / curvature
        weights, before = weights + move, gradient
        loss, gradient = _loss(data, weights)
        if loss < lowest:
            best, lowest = weights, loss
        turn = gradient - before
        if (size := (turn**2 / curvature).sum()) < CONVERGED:
            break
        step = (move * turn).sum() / size
    return best


def _loss(data: Features, weights: Floats) -> tuple[float, Floats]:
    log_chances = _log_softmax(data.matrix @ weights, data.sizes)
    gradient = data.matrix.T @ (np.exp(log_chances) - data.is_key) + PENALTY * weights
    return PENALTY / 2 * (weights**2).sum() - log_chances[data.is_key].sum(), gradient


def _log_softmax(scores: Floats, sizes: Integers) -> Floats:
    starts = np.cumsum(sizes) - sizes
    shifted: Floats = scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)
    shifted -= np.repeat(np.log(np.add.reduceat(np.exp(shifted), starts)), sizes)
    return shifted
