"""When patients come, and how far a planted change has gone by then."""

from datetime import timedelta

import numpy as np

from crossward.config.simulation import Simulation
from crossward.stats.resampling import stream

WEEKEND = 0.7  # admissions on a Saturday or Sunday, for each on a weekday
MINUTES = 24 * 60


def arrivals(simulation: Simulation) -> np.ndarray:
    """In order; NaT without a calendar. Their own random stream leaves all other draws alone."""
    if simulation.start is None:
        return np.full(simulation.admissions, np.datetime64("NaT", "us"))
    rng = stream(simulation.seed, "calendar")
    days = np.datetime64(simulation.start) + np.arange(simulation.days)
    busy = np.where(np.is_busday(days), 1, WEEKEND)
    day = rng.choice(days, simulation.admissions, p=busy / busy.sum())
    minute = rng.integers(MINUTES, size=len(day)).astype("timedelta64[m]")
    return np.sort(day + minute).astype("datetime64[us]")


def factor(simulation: Simulation, setting: str, when: np.ndarray) -> np.ndarray | float:
    """What one setting of the change multiplies by, at each time."""
    if not (change := simulation.change):
        return 1
    days = (when - np.datetime64(change.start)) / np.timedelta64(1, "D")
    progress = (days / change.over).clip(0, 1) if change.over else days >= 0
    return 1 + (getattr(change, setting) - 1) * progress


def scores(simulation: Simulation, score: np.ndarray, when: np.ndarray) -> np.ndarray:
    """After the change; NaN in an outage."""
    assert simulation.change
    start = simulation.change.start
    end = start + timedelta(simulation.change.outage)
    down = (when >= np.datetime64(start)) & (when < np.datetime64(end))
    return np.where(down, np.nan, (score * factor(simulation, "scores", when)).clip(max=1))
