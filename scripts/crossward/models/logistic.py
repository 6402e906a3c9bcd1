"""L2 logistic regression. SciPy solves it, since scikit-learn's takes no offset."""

import numpy as np
import scipy
from numpy.typing import NDArray

from crossward.config.learners import Learner
from crossward.models.fitted import Linear
from crossward.models.sample import Sample
from crossward.stats.logistic import probability

PENALTY = 1.0  # scikit-learn's C = 1
FLAT = 1e-6  # the steepest slope of the mean loss at a solution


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

    def loss(solution: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margin = design @ solution + offset
        value = weight @ (np.logaddexp(0, margin) - label * margin) + penalty @ solution**2 / 2
        return float(value), (weight * (probability(margin) - label)) @ design + penalty * solution

    def curvature(solution: NDArray[np.float64]) -> NDArray[np.float64]:
        risk = probability(design @ solution + offset)
        scaled = design * np.sqrt(weight * risk * (1 - risk))[:, None]
        return scaled.T @ scaled + np.diag(penalty)

    start = np.append(np.zeros(design.shape[1] - 1), sample.intercept())
    found = scipy.optimize.minimize(loss, start, method="trust-exact", jac=True, hess=curvature)
    # It stops when rounding hides any further gain, and calls that a failure; so judge the slope.
    if np.abs(found.jac).max() > FLAT * weight.sum():
        raise ArithmeticError(f"logistic regression did not converge: {found.message}")
    return np.asarray(found.x)
