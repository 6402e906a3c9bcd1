"""The weighted sample of hours that a model is fitted to."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from crossward.stats.logistic import probability


@dataclass(frozen=True)
class Sample:
    columns: list[str]
    values: NDArray[np.float32]
    label: NDArray[np.bool_]
    weight: NDArray[np.float64]  # how many hours each row stands for
    offset: NDArray[np.float64]  # log-odds that the model adds to

    def where(self, kept: NDArray[np.bool_]) -> "Sample":
        return Sample(
            self.columns, self.values[kept], self.label[kept], self.weight[kept], self.offset[kept]
        )

    def intercept(self) -> float:
        """The shift of the offset that makes as many positive hours expected as observed."""
        if not self.offset.any():
            return float(np.log(self.weight[self.label].sum() / self.weight[~self.label].sum()))

        def excess(shift: float) -> float:
            return float((self.weight * (probability(self.offset + shift) - self.label)).sum())

        return float(scipy.optimize.brentq(excess, -30, 30))


def thin(among: NDArray[np.bool_], size: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Weights under which at most `size` rows stand for all those in `among`; 0 for the rest.

    One row is drawn from each run of neighbours, so the sample spreads evenly over the stays.
    """
    rows = np.flatnonzero(among)
    edges = np.linspace(0, len(rows), min(size, len(rows)) + 1).round().astype(int)
    weight = np.zeros(len(among))
    weight[rows[rng.integers(edges[:-1], edges[1:])]] = np.diff(edges)
    return weight
