"""A user's classifier, with scikit-learn's interface.

A fitted one is a pickle, which can run code when it is opened. So it stays among a run's own fits
under `private/`, and `Fitted.from_dict`, which opens all that comes from elsewhere, knows none.
"""

import json
import pickle
import random
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossward import own_code
from crossward.config.learners import Estimator
from crossward.errors import InputError
from crossward.models.fitted import Fitted
from crossward.models.sample import Sample
from crossward.stats.logistic import newton

TRIAL_ROWS = 400
WORDS = {"True": "true", "False": "false", "None": "null"}
SUREST = 1e-12  # a tree's 0 and 1 have no log-odds


@dataclass(frozen=True)
class Classifier(Fitted):
    kind = "sklearn"
    learner: Estimator
    estimator: Any
    fill: NDArray[np.float32] | None  # stands for a missing value, where it takes none
    slope: float = 1
    intercept: float = 0

    def log_odds(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        with own_code.blamed(self.learner.where):
            margin = _margin(self.estimator, _filled(values, self.fill))
        if not np.isfinite(margin).all():
            raise InputError(f"{self.learner.where} gave a score that is not a number.")
        return self.slope * margin + self.intercept

    def used(self) -> set[str]:
        return set(self.columns)

    def to_dict(self) -> dict[str, Any]:
        with own_code.blamed(f"Storing {self.learner.where}"):
            pickled = b64encode(pickle.dumps(self)).decode()
        return {"kind": self.kind, "pickle": pickled}


def reopened(stored: dict[str, Any], learner: Estimator) -> Classifier:
    """Only for what this run's own `fit` step stored."""
    with own_code.blamed(learner.where):
        own_code.find(learner.estimator)  # so that the pickle finds the user's classes
        return pickle.loads(b64decode(stored["pickle"]))


def made(learner: Estimator, seed: int) -> Any:
    """A new estimator, with every seed set that the user has not."""
    from sklearn.base import clone

    with own_code.blamed(learner.where):
        found, params = own_code.find(learner.estimator), _typed(learner.params)
        random.seed(seed)
        np.random.seed(seed)
        if hasattr(found, "fit") and not isinstance(found, type):
            estimator = clone(found).set_params(**params)
        else:
            estimator = found(**params)
        scores = any(hasattr(estimator, own) for own in ("predict_proba", "decision_function"))
        if not (hasattr(estimator, "fit") and scores):
            raise InputError(
                f"{learner.where} needs `fit`, and `predict_proba` or `decision_function`."
            )
        for name, value in _params(estimator).items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                estimator.set_params(**{name: seed})
    return estimator


def fit(sample: Sample, learner: Estimator, seed: int) -> Classifier:
    """Not all take weights. So none is given any, and a shift makes up for the sampling."""
    label = sample.label
    fill = None if _takes_missing(sample, learner, seed) else _means(sample)
    estimator = made(learner, seed)
    with own_code.blamed(learner.where):
        estimator.fit(_filled(sample.values, fill), label.astype(int))
    model = Classifier(sample.columns, learner, estimator, fill)
    _refuse_reading_other_rows(model, sample.values[:TRIAL_ROWS])
    shift = float(np.log(sample.weight[label].mean() / sample.weight[~label].mean()))
    if hasattr(estimator, "predict_proba"):
        return replace(model, intercept=shift)
    design = np.column_stack([np.ones(len(label)), model.log_odds(sample.values)])
    intercept, slope = newton(design, label, np.ones((len(label), 1)), ridge=1e-3)[:, 0]
    if not np.isfinite(slope):
        raise InputError(f"{learner.where}: its `decision_function` fits no probability.")
    return replace(model, slope=slope, intercept=intercept + shift)


def _margin(estimator: Any, values: NDArray[np.float32]) -> NDArray[np.float64]:
    if not hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.decision_function(values), float).reshape(len(values))
    risk = np.asarray(estimator.predict_proba(values), float)[:, 1].clip(SUREST, 1 - SUREST)
    return np.log(risk) - np.log1p(-risk)


def _takes_missing(sample: Sample, learner: Estimator, seed: int) -> bool:
    from sklearn.utils import get_tags

    estimator = made(learner, seed)
    if not any("__" in name for name in _params(estimator)):
        return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan
    # A pipeline's tags do not follow its steps, so it is tried on a few rows.
    kinds = (np.flatnonzero(own) for own in (sample.label, ~sample.label))
    rows = np.concatenate([own[:: max(2 * len(own) // TRIAL_ROWS, 1)] for own in kinds])
    values = np.where(np.isnan(own := sample.values[rows]), _means(sample), own)
    values[0] = np.nan
    with suppress(Exception):  # any other fault shows in the real fit
        estimator.fit(values, sample.label[rows].astype(int))
        return bool(np.isfinite(_margin(estimator, values)).all())
    return False


def _refuse_reading_other_rows(model: Classifier, values: NDArray[np.float32]) -> None:
    """Hours are scored many at a time, so a later one is within its reach."""
    together, apart = model.log_odds(values)[::-3], model.log_odds(values[::-3])
    if not np.allclose(together, apart, atol=1e-3):
        raise InputError(
            f"{model.learner.where}: an hour's score changes with the other hours that are scored "
            "with it, so it could read the future. Each score must follow from its own row alone."
        )


def _means(sample: Sample) -> NDArray[np.float32]:
    weight = sample.weight.astype(np.float32)
    known = weight @ ~np.isnan(sample.values)
    return (weight @ np.nan_to_num(sample.values) / np.where(known, known, 1)).astype(np.float32)


def _filled(values: NDArray[np.float32], fill: NDArray[np.float32] | None) -> NDArray[np.float32]:
    """Always a copy, which an estimator may change."""
    return values.copy() if fill is None else np.where(np.isnan(values), fill, values)


def _params(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _typed(given: Any) -> Any:
    """A config's values arrive as text. What reads as a number, a truth or null becomes one."""
    if isinstance(given, dict):
        return {_typed(key): _typed(value) for key, value in given.items()}
    if isinstance(given, list):
        return list(map(_typed, given))
    for read in (int, float, lambda text: json.loads(WORDS.get(text) or text)):
        with suppress(ValueError):
            return read(given) if isinstance(given, str) else given
    return given
