"""Exact AUROC and AUPRC under admission weights, ties included."""

import numpy as np

from crossward.stats.weights import accumulate, binned, in_blocks, ratio


class Ranking:
    """Rows indexed once by where they fall among the positive rows' distinct scores.

    Rows with a NaN score are left out. With `strata` (whole numbers from 0), AUROC compares only
    rows of one stratum, and AUPRC has no meaning.
    """

    def __init__(
        self,
        score: np.ndarray,
        label: np.ndarray,
        admission: np.ndarray,
        admissions: int,
        *,
        strata: np.ndarray | None = None,
    ) -> None:
        scored = ~np.isnan(score)
        score, label, admission = score[scored], label[scored].astype(bool), admission[scored]
        # Each stratum ends in a level above all its rows, which collects the highest negatives.
        ends = np.array([np.inf])
        if strata is not None:
            levels = np.append(np.unique(score[label]), np.inf)
            place = np.searchsorted(levels, score)
            width = 2 * len(levels)
            start = strata[scored].astype(np.int64) * width
            score = start + 2 * place + (levels[place] == score)
            ends = np.unique(start) + width - 1
        levels = np.union1d(score[label], ends)
        place = np.searchsorted(levels, score)
        tied = ~label & (levels[place] == score)
        self.ends = np.searchsorted(levels, ends)
        each = np.arange(len(levels))
        shape = len(ends), len(levels)
        self.strata = binned(np.searchsorted(self.ends, each), each, np.ones(len(each)), shape)
        self.positive, self.tied, self.negative = (
            binned(
                place[rows],
                admission[rows],
                np.ones(np.count_nonzero(rows), np.float32),
                (len(levels), admissions),
            ).tocsr()
            for rows in (label, tied, ~label)
        )

    def auroc(self, weights: np.ndarray) -> np.ndarray:
        return self._in_blocks(weights, precision=False)[0]

    def auroc_and_auprc(self, weights: np.ndarray) -> np.ndarray:
        return self._in_blocks(weights, precision=True)

    def _in_blocks(self, weights: np.ndarray, *, precision: bool) -> np.ndarray:
        if not self.positive.nnz or not self.negative.nnz:
            return np.full((1 + precision, weights.shape[1]), np.nan)
        # Counts are exact in single precision up to 2**24, and twice as quick there.
        counts = weights.dtype.kind in "ub" and self.negative.sum(axis=1).max() < 2**22
        dtype = np.float32 if counts else np.float64
        return in_blocks(lambda block: self._areas(block, precision), weights, dtype)

    def _areas(self, weights: np.ndarray, precision: bool) -> np.ndarray:
        positive = (self.positive @ weights).astype(np.float64)
        tied = self.tied @ weights
        up_to = accumulate((self.negative @ weights).astype(np.float64))

        positives = self.strata @ positive
        negatives = np.diff(up_to[self.ends], axis=0, prepend=0)
        in_earlier_strata = _dot(positives, up_to[self.ends] - negatives)
        concordant = _dot(positive, up_to) - _dot(positive, tied) / 2 - in_earlier_strata
        auroc = ratio(concordant, _dot(positives, negatives))
        if not precision:
            return auroc[None]

        caught = accumulate(positive[::-1].copy())[::-1]
        alerts = np.subtract(up_to[-1], up_to, out=up_to)
        alerts += tied
        alerts += caught
        np.divide(caught, alerts, out=alerts, where=alerts > 0)
        return np.stack([auroc, ratio(_dot(positive, alerts), caught[0])])


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ld,ld->d", first, second)
