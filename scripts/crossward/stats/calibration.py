"""Whether scores are the probabilities that they claim to be, and what acting on them gains."""

import numpy as np

from crossward.stats.logistic import log_odds, newton, probability
from crossward.stats.weights import at_or_above, binned, ratio, total


def summary(
    score: np.ndarray, label: np.ndarray, admission: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Brier score, observed over expected, calibration intercept and slope, in each draw."""
    rows = (np.ones(len(score)), label, score, (score - label) ** 2)
    hours, observed, expected, squares = _sums(rows, admission, weights)
    claimed, constant = log_odds(score), np.ones((len(score), 1))
    line = np.column_stack([constant, claimed])
    return {
        "brier": ratio(squares, hours),
        "observed_expected": ratio(observed, expected),
        "calibration_intercept": _refitted(constant, label, claimed, admission, weights)[0],
        "calibration_slope": _refitted(line, label, claimed, admission, weights)[1] + 1,
    }


def by_bin(
    bins: np.ndarray, values: np.ndarray, admission: np.ndarray, weights: np.ndarray, count: int
) -> np.ndarray:
    """(bin, draw): the sum of `values`."""
    rows = values != 0
    matrix = binned(bins[rows], admission[rows], values[rows] * 1.0, (count, len(weights)))
    return total(matrix, weights)


def net_benefit(
    thresholds: np.ndarray,
    score: np.ndarray,
    label: np.ndarray,
    admission: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """(threshold, draw) per hour: for alerting on the score, and for alerting at every hour."""
    odds = (thresholds / (1 - thresholds))[:, None]
    true, false = (
        at_or_above(thresholds, score, rows * 1.0, admission, weights) for rows in (label, ~label)
    )
    positives, negatives = _sums((label, ~label), admission, weights)
    hours = positives + negatives
    return ratio(true - odds * false, hours), ratio(positives - odds * negatives, hours)


def _sums(rows: tuple[np.ndarray, ...], admission: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return total(np.stack([np.bincount(admission, part, len(weights)) for part in rows]), weights)


def _refitted(
    design: np.ndarray,
    label: np.ndarray,
    offset: np.ndarray,
    admission: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Exact in draw 0. Other draws take one Newton step from it, which needs no pass over rows."""
    size = design.shape[1]
    exact = newton(design, label, weights[admission, :1] * 1.0, offset=offset)
    if np.isnan(exact).any() or np.linalg.matrix_rank(design.T @ design) < size:
        return np.full((size, weights.shape[1]), np.nan)
    fitted = probability(design @ exact[:, 0] + offset)
    slope = _sums(tuple(design.T * (label - fitted)), admission, weights)
    products = tuple(a * b * fitted * (1 - fitted) for a in design.T for b in design.T)
    curvature = _sums(products, admission, weights).T.reshape(-1, size, size)
    return exact + (np.linalg.pinv(curvature) @ slope.T[..., None])[..., 0].T
