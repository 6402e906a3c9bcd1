"""L2 logistic regression by Newton's method. Unlike scikit-learn's, it takes an offset."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from crossward.config.learners import Learner
from crossward.models.fitted import Linear
from crossward.models.sample import Sample

PENALTY = 1.0  # scikit-learn's C = 1
MAX_STEPS = 100
TOLERANCE = 1e-12  # of the loss


def fit(sample: Sample, learner: Learner) -> Linear:
    """Missing values take the column's mean, and the penalty is on standardised coefficients."""
    count = len(sample.columns)
    design = np.ones((len(sample.label), count + 1), order="F")
    centre, scale = np.zeros(count, np.float32), np.ones(count)
    design[:, :count] = sample.values
    for index, column in enumerate(design.T[:count]):
        known = ~np.isnan(column)
        if known.any():
            centre[index] = np.average(column[known], weights=sample.weight[known])
        column[:] = np.where(known, column - centre[index], 0)
        scale[index] = np.sqrt(np.average(column**2, weights=sample.weight)) or 1
        column /= scale[index]
    penalty = np.append(np.full(count, learner.penalty or PENALTY), 0)
    with threadpool_limits(1):  # sums split among threads would round differently
        solution = _minimise(design, sample, penalty)
    slopes = solution[:count] / scale
    intercept = float(solution[count] - (slopes * centre).sum())
    return Linear(sample.columns, centre.tolist(), slopes.tolist(), intercept)


def _minimise(
    design: NDArray[np.float64], sample: Sample, penalty: NDArray[np.float64]
) -> NDArray[np.float64]:
    label, weight = sample.label, sample.weight
    offset = 0.0 if sample.offset is None else sample.offset

    def loss(solution: NDArray[np.float64]) -> float:
        margin = design @ solution + offset
        return float(
            weight @ (np.logaddexp(0, margin) - label * margin) + penalty @ solution**2 / 2
        )

    solution = np.zeros(design.shape[1])
    if sample.offset is None:
        solution[-1] = sample.base_log_odds
    for _ in range(MAX_STEPS):
        risk = np.exp(-np.logaddexp(0, -(design @ solution + offset)))
        gradient = (weight * (risk - label)) @ design + penalty * solution
        scaled = design * np.sqrt(weight * risk * (1 - risk))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty), gradient)
        before = loss(solution)
        if gradient @ step < TOLERANCE * before:
            return solution - step
        while loss(solution - step) > before:
            step /= 2
        solution = solution - step
    raise ArithmeticError("logistic regression did not converge")
