"""Sums under many sets of admission weights at once.

`weights` is (admissions, draws). A statistic returns one value a draw. From `resampling.bootstrap`,
draw 0 is the sample itself and the others are resamples.
"""

from collections.abc import Callable, Iterator
from math import isqrt

import numpy as np
import scipy  # it loads `sparse` on first use, which the Snakefile and light jobs are spared

BLOCK = 128  # draws at a time: keeps the working set in cache, and memory flat
CELLS = 2**19  # the same, for sums that can take all draws of a few admissions at a time


def once(admissions: int) -> np.ndarray:
    """Weights for the sample alone."""
    return np.ones((admissions, 1), np.uint8)


def in_blocks(
    statistic: Callable[[np.ndarray], np.ndarray], weights: np.ndarray, dtype: type = np.float64
) -> np.ndarray:
    """Apply `statistic` to a few draws at a time, and join the results on the last axis."""
    starts = range(0, weights.shape[1], BLOCK)
    blocks: Iterator[np.ndarray] = (
        weights[:, start : start + BLOCK].astype(dtype, order="C") for start in starts
    )
    return np.concatenate([statistic(block) for block in blocks], axis=-1)


def total(values: "np.ndarray | scipy.sparse.sparray", weights: np.ndarray) -> np.ndarray:
    """Weighted sums over the last axis of `values`, which runs over admissions."""
    sums = np.zeros((*values.shape[:-1], weights.shape[1]))
    step = CELLS // weights.shape[1]
    for start in range(0, len(weights), step):
        sums += values[..., start : start + step] @ weights[start : start + step].astype(np.float64)
    return sums


def accumulate(rows: np.ndarray) -> np.ndarray:
    """`cumsum` down the rows, in place. NumPy's own goes column by column, several times slower."""
    step = max(isqrt(len(rows)), 1)
    for offset in range(1, step):
        later = rows[offset::step]
        later += rows[offset - 1 :: step][: len(later)]
    for start in range(step, len(rows), step):
        rows[start : start + step] += rows[start - 1]
    return rows


def binned(
    bins: np.ndarray, admission: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> "scipy.sparse.csc_array":
    """Rows summed once into a (bin, admission) matrix."""
    return scipy.sparse.coo_array((values, (bins, admission)), shape=shape).tocsc()


def at_or_above(
    thresholds: np.ndarray,
    score: np.ndarray,
    values: np.ndarray,
    admission: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """(threshold, draw): the sum of `values` over rows that alert at each ascending threshold."""
    rows = (score >= thresholds[0]) & (values != 0)
    bins = np.searchsorted(thresholds, score[rows], side="right") - 1
    sums = binned(bins, admission[rows], values[rows], (len(thresholds), len(weights)))
    used = np.flatnonzero(np.diff(sums.indptr))
    return total(sums[:, used], weights[used])[::-1].cumsum(axis=0)[::-1]


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient; NaN where the denominator is 0."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def quantile(values: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    """The weighted quantile of one value an admission, NaN left out. Exact ties are averaged."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    if not len(order):
        return np.full(weights.shape[1], np.nan)

    def of(block: np.ndarray) -> np.ndarray:
        below = accumulate(block)
        goal = share * below[-1]
        ends = (
            values[order[(below >= goal).argmax(axis=0)]],
            values[order[(below > goal).argmax(0)]],
        )
        return np.where(below[-1] > 0, (ends[0] + ends[1]) / 2, np.nan)

    return in_blocks(of, weights[order])
