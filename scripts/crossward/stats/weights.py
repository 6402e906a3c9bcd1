"""Sums under many sets of admission weights at once.

`weights` is (admissions, draws). A statistic returns one value a draw. From `resampling.bootstrap`,
draw 0 is the sample itself and the others are resamples.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

BLOCK = 128  # draws at a time: keeps the working set in cache, and memory flat


def once(admissions: int) -> np.ndarray:
    """Weights for the sample alone."""
    return np.ones((admissions, 1), np.uint8)


def in_blocks(
    statistic: Callable[[np.ndarray], np.ndarray], weights: np.ndarray, dtype: type = np.float64
) -> np.ndarray:
    """Apply `statistic` to a few draws at a time, and join the results on the last axis."""
    starts = range(0, weights.shape[1], BLOCK)
    blocks = (weights[:, start : start + BLOCK].astype(dtype, order="C") for start in starts)
    return np.concatenate([statistic(block) for block in blocks], axis=-1)


def total(values: np.ndarray | sparse.sparray, weights: np.ndarray) -> np.ndarray:
    """Weighted sums over the last axis of `values`, which runs over admissions."""
    return in_blocks(lambda block: values @ block, weights)


def binned(
    bins: np.ndarray, admission: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Rows summed once into a (bin, admission) matrix."""
    return sparse.coo_array((values, (bins, admission)), shape=shape).tocsr()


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
    used = np.flatnonzero(np.bincount(sums.indices, minlength=len(weights)))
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
        below = block.cumsum(axis=0)
        goal = share * below[-1]
        ends = (
            values[order[(below >= goal).argmax(axis=0)]],
            values[order[(below > goal).argmax(0)]],
        )
        return np.where(below[-1] > 0, (ends[0] + ends[1]) / 2, np.nan)

    return in_blocks(of, weights[order])
