"""The few pairs of items that are worth comparing, found in time that grows with the number of items.

Items share a bucket when their stems hold the same digits and they agree on their choices, on their key, or on one
band of a MinHash sketch of the stem (Broder 1997), computed with one permutation (Li, Owen and Zhang 2012). Inside
a bucket an item meets only its neighbours in alphabetical order, so a template with thousands of items stays cheap.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

SHINGLE_BYTES = 4
BANDS = 10
BAND_SIZE = 3
BINS = BANDS * BAND_SIZE
NEIGHBOURS = 3
# Sketches that agree in fewer bins belong to stems that are far too different to be twins.
MIN_AGREEMENT = 0.3
CHUNK = 2000

_EMPTY = np.iinfo(np.uint32).max
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Sketches = NDArray[np.uint32]


def sketch(texts: Sequence[str]) -> Sketches:
    chunks = [_sketch_chunk(texts[start : start + CHUNK]) for start in range(0, len(texts), CHUNK)]
    return np.concatenate(chunks) if chunks else np.empty((0, BINS), np.uint32)


def _sketch_chunk(texts: Sequence[str]) -> Sketches:
    encoded = [text.encode(errors="replace") + bytes(SHINGLE_BYTES) for text in texts]
    data = np.frombuffer(b"".join(encoded), np.uint8)
    owners = np.repeat(np.arange(len(texts)) * BINS, [len(text) for text in encoded])
    shingles = np.ndarray(len(data) - SHINGLE_BYTES + 1, "<u4", data, strides=(1,))
    inside = data[: len(shingles)] != 0
    hashes = _mixed(shingles[inside].astype(np.uint64))
    bins = ((hashes >> np.uint64(32)) * np.uint64(BINS) >> np.uint64(32)).astype(np.int64)
    lowest = np.full(len(texts) * BINS, _EMPTY, np.uint32)
    np.minimum.at(lowest, owners[: len(shingles)][inside] + bins, hashes.astype(np.uint32))
    return lowest.reshape(-1, BINS)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * _MIXER
    return (values ^ values >> np.uint64(29)) * _MIXER


def candidate_pairs(texts: pl.DataFrame, sketches: Sketches, split: int | None = None) -> list[list[int]]:
    """Sorted [earlier, later] rows. With `split`, one lies before it and the other does not.

    `texts` has the column `stem`, and any others that items may share a bucket by.
    """
    count = len(texts)
    alphabetical = texts.with_row_index().sort("stem", "index")["index"].to_numpy().astype(np.int64)
    digits = texts["stem"].str.replace_all("[^0-9]+", "").hash().to_numpy()
    buckets = [texts[name].hash().to_numpy() for name in texts.columns if name != "stem"]
    for band in np.split(sketches, BANDS, axis=1):
        buckets.append(np.bitwise_xor.reduce(_mixed(band.astype(np.uint64)), axis=1))

    codes = []
    for bucket in buckets:
        names = (bucket ^ digits)[alphabetical]
        order = np.argsort(names, kind="stable")
        rows, names = alphabetical[order], names[order]
        for distance in range(1, NEIGHBOURS + 1):
            together = names[distance:] == names[:-distance]
            left, right = rows[:-distance][together], rows[distance:][together]
            codes.append(np.minimum(left, right) * count + np.maximum(left, right))
    pairs = np.stack(np.divmod(pl.Series(np.concatenate(codes)).unique().sort().to_numpy(), max(count, 1)), axis=1)
    if split is not None:
        pairs = pairs[(pairs[:, 0] < split) & (pairs[:, 1] >= split)]
    first, second = sketches[pairs[:, 0]], sketches[pairs[:, 1]]
    used = (first != _EMPTY) | (second != _EMPTY)
    alike: list[list[int]] = pairs[((first == second) & used).sum(1) >= MIN_AGREEMENT * used.sum(1)].tolist()
    return alike
