"""An invented vendor's score: a fixed logistic function of what has been charted so far."""

from collections.abc import Mapping

import numpy as np

from crossward.sources.simulated.charting import QUANTITIES, Readings

SIGNS = {"HR": 1.0, "Temp": 1.2, "MAP": -0.6, "Resp": 0.9, "WBC": 0.8, "Lactate": 0.8}
TESTS = {"Temp": 0.4, "WBC": 0.8, "Lactate": 1.0}
# Set once, by logistic regression on a large default hospital under the Challenge's label.
INTERCEPT = -6.07
WEIGHTS = (4.52, 2.31, -2.42, 4.95)


def terms(readings: Mapping[str, Readings], hour: np.ndarray) -> list[np.ndarray]:
    """How abnormal the readings are and how many tests were taken: lately, and over a day."""
    abnormal, taken, tests = np.zeros((3, len(hour)), np.float32)
    for name, sign in SIGNS.items():
        rows, values = readings[name]
        np.add.at(abnormal, rows, sign * QUANTITIES[name].deviation(values))
        np.add.at(taken, rows, np.float32(1))
        if name in TESTS:
            np.add.at(tests, rows, np.float32(TESTS[name]))
    totals = [np.concatenate([[0], each.cumsum(dtype=float)]) for each in (abnormal, taken, tests)]
    found = []
    for window in (5, 24):
        hours = np.minimum(hour, window)
        start = np.arange(1, len(hour) + 1) - hours
        summed, count, ordered = (total[1:] - total[start] for total in totals)
        found += [summed / (count + 4), ordered / (hours + 4)]
    return found


def score(readings: Mapping[str, Readings], hour: np.ndarray, shift: float) -> np.ndarray:
    weighted = (weight * term for weight, term in zip(WEIGHTS, terms(readings, hour), strict=True))
    return 1 / (1 + np.exp(-sum(weighted, start=np.float64(INTERCEPT + shift))))
