"""Small logistic regressions, refitted under many sets of weights at once."""

import numpy as np

STEPS = 50
TOLERANCE = 1e-8


def probability(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def log_odds(probability: np.ndarray) -> np.ndarray:
    """Cut off short of 0 and 1, which rounded scores do reach."""
    probability = probability.clip(1e-6, 1 - 1e-6)
    return np.log(probability / (1 - probability))


def newton(
    design: np.ndarray,
    label: np.ndarray,
    weights: np.ndarray,
    *,
    offset: np.ndarray | float = 0,
    ridge: np.ndarray | float = 0,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """(coefficient, draw) for `weights` of (row, draw); NaN where a fit does not settle."""
    size, draws = design.shape[1], weights.shape[1]
    upper = np.triu_indices(size)
    products = design[:, upper[0]] * design[:, upper[1]]
    penalty = np.eye(size) * ridge
    coefficients = np.zeros((size, draws)) + (0 if start is None else start)
    for _ in range(STEPS):
        fitted = probability(design @ coefficients + np.reshape(offset, (-1, 1)))
        slope = design.T @ (weights * (label[:, None] - fitted)) - penalty @ coefficients
        curvature = np.zeros((draws, size, size))
        curvature[:, upper[0], upper[1]] = (weights * fitted * (1 - fitted)).T @ products
        curvature[:, upper[1], upper[0]] = curvature[:, upper[0], upper[1]]
        step = (np.linalg.pinv(curvature + penalty, hermitian=True) @ slope.T[..., None])[..., 0].T
        coefficients += step / np.maximum(1, np.abs(step).max(axis=0) / 2)  # long steps overshoot
        settled = np.abs(step).max(axis=0) < TOLERANCE
        if settled.all():
            break
    return np.where(settled, coefficients, np.nan)
