"""A CUSUM: evidence of a change, added up day by day, with its limit and the change's date."""

import numpy as np

YEAR, WEEK = 365, 7
ERRORS = np.linspace(-6, 6, 49)  # of a baseline's mean, in standard errors
LIMITS = np.geomspace(2, 2000, 300)


def cusum(steps: np.ndarray) -> np.ndarray:
    """The running sum of the steps, which starts again whenever it would fall below 0."""
    total = np.cumsum(steps)
    return total - np.minimum.accumulate(total.clip(max=0))


def risk_adjusted(event: np.ndarray, risk: np.ndarray, odds_ratio: float) -> np.ndarray:
    """Each admission's log-likelihood ratio for odds that are so many times its own (Steiner)."""
    return event * np.log(odds_ratio) - np.log1p(risk * (odds_ratio - 1))


def tilted(value: np.ndarray, baseline: np.ndarray, shift: float) -> np.ndarray:
    """The same for a mean that moved by about `shift` SDs, whatever the baseline's shape."""
    slope = shift / baseline.std()
    return slope * value - np.log(np.exp(slope * baseline).mean())


def limit(drift: float, doubt: float, chance: float) -> float:
    """The level that a steady CUSUM of log-likelihood ratios passes in `chance` of years.

    `drift` is a day's mean step in the baseline, and `doubt` its standard error. This is Siegmund's
    approximation, averaged over the baseline's error.
    """
    variance = -2 * drift
    rate = -2 * (drift + doubt * ERRORS[:, None]) / variance
    rate = np.where(np.abs(rate) < 1e-4, 1e-4, rate)
    reach = (rate * (LIMITS + 1.166 * min(np.sqrt(variance), 1))).clip(max=500)
    days = (np.expm1(reach) - reach) / (rate**2 * variance / 2)
    passed = np.average(-np.expm1(-YEAR / days), axis=0, weights=np.exp(-(ERRORS**2) / 2))
    return float(LIMITS[passed <= chance].min(initial=np.inf))


def dated(residual: np.ndarray, variance: np.ndarray, latest: int) -> tuple[int, int, int]:
    """The first day of a step in daily sums, no later than `latest`: earliest, likeliest, latest.

    The ends hold 95% of the likelihood, and the middle is its median.
    """
    sums, spread = np.cumsum(residual)[:latest], np.cumsum(variance)[:latest]
    sides = (sums, spread), (residual.sum() - sums, variance.sum() - spread)
    fit = sum(own**2 / np.where(size > 1e-9, size, np.inf) for own, size in sides) / 2
    mass = np.cumsum(np.exp(fit - np.max(fit)))
    early, middle, late = 1 + np.searchsorted(mass, mass[-1] * np.array([0.025, 0.5, 0.975]))
    return int(early), int(middle), int(late)


def by_weekday(day: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Seven means, to be indexed by `day % WEEK`. A weekday with no value has the overall mean."""
    count = np.bincount(day % WEEK, minlength=WEEK)
    sums = np.bincount(day % WEEK, value, WEEK)
    return np.where(count > 0, sums / count.clip(1), value.mean())
