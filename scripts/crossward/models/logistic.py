"""L2 logistic regression by Newton's method.

scikit-learn's takes no offset, and `stats.logistic` holds every product of two columns in memory.
"""

import numpy as np
from numpy.typing import NDArray

from crossward.config.learners import Learner
from crossward.models.fitted import Linear
from crossward.models.sample import Sample
from crossward.stats.logistic import probability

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
    solution = _minimise(design, sample, penalty)
    slopes = solution[:count] / scale
    intercept = float(solution[count] - (slopes * centre).sum())
    return Linear(sample.columns, centre.tolist(), slopes.tolist(), intercept)


def _minimise(
    design: NDArray[np.float64], sample: Sample, penalty: NDArray[np.float64]
) -> NDArray[np.float64]:
    label, weight, offset = sample.label, sample.weight, sample.offset

    def loss(solution: NDArray[np.float64]) -> float:
        margin = design @ solution + offset
        return float(
            weight @ (np.logaddexp(0, margin) - label * margin) + penalty @ solution**2 / 2
        )

    solution = np.zeros(design.shape[1])
    solution[-1] = sample.intercept()
    for _ in range(MAX_STEPS):
        risk = probability(design @ solution + offset)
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
