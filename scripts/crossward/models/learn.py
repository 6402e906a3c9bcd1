"""Training a model, and its cross-validation models, from one sample of the hours."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from crossward.config.learners import Estimator, Learner
from crossward.errors import InputError
from crossward.models import estimators, logistic
from crossward.models.fitted import Fitted
from crossward.models.matrix import Matrix
from crossward.models.sample import Sample, thin

# Below these sizes a fit is so quick that sampling would only add noise.
CHEAP_CELLS = 8_000_000  # logistic: rows × features
CHEAP_ROWS = 20_000  # boosted


def train(
    matrix: Matrix,
    rows: NDArray[np.integer],
    label: NDArray[np.bool_],
    learner: Learner,
    *,
    seed: int,
    threads: int = 1,
    folds: NDArray[np.integer] | None = None,
    offset: NDArray[np.float64] | None = None,
) -> list[Fitted]:
    """A model of all the `rows`, then one without each fold 0, 1, ...

    The other arrays align with `rows`. With `offset`, a base log-odds, each model is a correction
    to be added to it.
    """
    label = np.asarray(label, bool)
    weight = _sampling_weights(label, len(matrix.columns), learner, np.random.default_rng(seed))
    drawn = weight > 0
    sample = Sample(
        matrix.columns,
        matrix.take(np.asarray(rows)[drawn]),
        label[drawn],
        weight[drawn],
        np.zeros(drawn.sum()) if offset is None else offset[drawn],
    )
    fit = _fitter(learner, seed)

    def without(fold: int | None) -> Fitted:
        if folds is None or fold is None:
            return fit(_learnable(sample, "the training data"))
        return fit(_learnable(sample.where(folds[drawn] != fold), "a cross-validation split"))

    if isinstance(learner, Estimator):
        threads = 1  # it may draw on the one global generator
    # Each model has one thread to itself: a sum shared among threads would round differently.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(without, [None, *range(0 if folds is None else folds.max() + 1)]))


def _sampling_weights(
    label: NDArray[np.bool_], features: int, learner: Learner, rng: np.random.Generator
) -> NDArray[np.float64]:
    positives = int(label.sum())
    cheap = CHEAP_CELLS // features if learner.kind == "logistic" else CHEAP_ROWS
    negatives = min(len(label) - positives, max(int(learner.negatives * positives), cheap))
    if positives + negatives > learner.max_rows:
        # Positive hours are the scarce ones: they may fill a third of the sample, or what is left.
        positives = min(positives, max(learner.max_rows // 3, learner.max_rows - negatives))
        negatives = learner.max_rows - positives
    return thin(label, positives, rng) + thin(~label, negatives, rng)


def _learnable(sample: Sample, what: str) -> Sample:
    if sample.label.all() or not sample.label.any():
        lacking = "negative" if sample.label.any() else "positive"
        raise InputError(
            f"No model can be fitted: {what} has no {lacking} hours. "
            "Check the outcome's columns, or use a larger source cohort."
        )
    return sample


def _fitter(learner: Learner, seed: int) -> Callable[[Sample], Fitted]:
    if isinstance(learner, Estimator):
        return partial(estimators.fit, learner=learner, seed=seed)
    if learner.kind == "logistic":
        return partial(logistic.fit, learner=learner)
    from crossward.models import boosted  # a second to import, which logistic jobs are spared

    return partial(boosted.fit, learner=learner, seed=seed)
