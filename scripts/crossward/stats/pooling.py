"""Random-effects pooling of one figure from several sites."""

from dataclasses import dataclass

import numpy as np
import scipy

from crossward.stats.resampling import LEVEL

FEWEST_SITES = 3


@dataclass(frozen=True)
class Pooled:
    sites: int
    mean: float
    error: float  # the mean's standard error
    between: float  # τ², the variance of the sites' true figures
    heterogeneity: float  # I², the share of the spread that is not chance

    @property
    def interval(self) -> tuple[float, float]:
        """For the mean."""
        return self._around(self.error, self.sites - 1)

    @property
    def prediction(self) -> tuple[float, float]:
        """For the true figure of one more site."""
        return self._around(self._spread, self.sites - 2)

    def chance_above(self, level: float) -> float:
        """That one more site's true figure is above `level`."""
        return float(scipy.special.stdtr(self.sites - 2, (self.mean - level) / self._spread))

    @property
    def _spread(self) -> float:
        return float(np.sqrt(self.between + self.error**2))

    def _around(self, spread: float, freedom: int) -> tuple[float, float]:
        half = float(scipy.special.stdtrit(freedom, (1 + LEVEL) / 2)) * spread
        return self.mean - half, self.mean + half


def pool(figure: np.ndarray, variance: np.ndarray) -> Pooled:
    """REML, with the Hartung–Knapp error.

    That error is never let below the plain one, as it would be where a few sites happen to agree.
    """
    sites = len(figure)
    if sites < FEWEST_SITES:
        raise ValueError(f"pooling needs {FEWEST_SITES} sites")
    between = _between(figure, variance)
    weight = 1 / (variance + between)
    mean = np.average(figure, weights=weight)
    scatter = max(weight @ (figure - mean) ** 2 / (sites - 1), 1)
    own = 1 / variance
    typical = (sites - 1) * own.sum() / (own.sum() ** 2 - own @ own)
    error = np.sqrt(scatter / weight.sum())
    return Pooled(sites, float(mean), float(error), between, float(between / (between + typical)))


def _between(figure: np.ndarray, variance: np.ndarray) -> float:
    def deviance(between: float) -> float:
        weight = 1 / (variance + between)
        residual = figure - np.average(figure, weights=weight)
        return float(np.log(weight.sum()) - np.log(weight).sum() + weight @ residual**2)

    # With very unequal sites there can be two minima, so a grid picks the neighbourhood.
    grid = np.append(0, np.geomspace(1e-8, 2, 60) * np.ptp(figure) ** 2)
    best = int(np.argmin([deviance(between) for between in grid]))
    if not best:
        return 0.0
    bounds = grid[best - 1], grid[min(best + 1, len(grid) - 1)]
    return float(scipy.optimize.minimize_scalar(deviance, bounds=bounds, options={"xatol": 0}).x)
