"""Fitted models: applying them, and saving them as plain JSON."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from crossward.models.matrix import Matrix

if TYPE_CHECKING:
    import xgboost


@dataclass(frozen=True)
class Fitted(ABC):
    """Turns features into log-odds; if it was trained on an offset, into a correction to that."""

    kind: ClassVar[str]
    columns: list[str]

    @abstractmethod
    def log_odds(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        """One for each row of `values`, which has `columns` in order and NaN where missing."""

    @abstractmethod
    def used(self) -> set[str]:
        """The columns that can change a score."""

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | {each.name: getattr(self, each.name) for each in fields(self)}

    @staticmethod
    def from_dict(saved: dict[str, Any]) -> "Fitted":
        kinds: dict[str, type[Fitted]] = {Linear.kind: Linear, Trees.kind: Trees}
        return kinds[saved["kind"]](**{key: saved[key] for key in saved if key != "kind"})


@dataclass(frozen=True)
class Linear(Fitted):
    """Logistic regression, with coefficients in each feature's own unit."""

    kind = "logistic"
    fill: list[float]  # stands for a missing value
    coefficients: list[float]
    intercept: float

    def log_odds(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        filled = np.where(np.isnan(values), np.array(self.fill, np.float32), values)
        # Unlike a BLAS product, this gives equal rows equal scores, so ties stay ties.
        return np.einsum("ij,j->i", filled, np.array(self.coefficients)) + self.intercept

    def used(self) -> set[str]:
        return {name for name, own in zip(self.columns, self.coefficients, strict=True) if own}


@dataclass(frozen=True)
class Trees(Fitted):
    """Boosted trees."""

    kind = "boosted"
    booster: dict[str, Any]  # in XGBoost's own JSON format

    @cached_property
    def _loaded(self) -> "xgboost.Booster":
        import xgboost  # a second to import, which jobs without trees are spared

        return xgboost.Booster(model_file=bytearray(json.dumps(self.booster).encode()))

    def log_odds(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        margin = self._loaded.inplace_predict(values, predict_type="margin")
        return np.asarray(margin, np.float64).reshape(len(values))

    def used(self) -> set[str]:
        return {self.columns[int(name[1:])] for name in self._loaded.get_score()}  # f0, f1, ...


def predict(
    matrix: Matrix,
    rows: NDArray[np.integer],
    models: Sequence[Fitted],
    which: NDArray[np.integer] | None = None,
) -> NDArray[np.float64]:
    """The log-odds of `rows[i]` under `models[which[i]]`; without `which`, under the first."""
    which = np.zeros(len(rows), int) if which is None else np.asarray(which)
    if len(which) != len(rows) or ((which < 0) | (which >= len(models))).any():
        raise ValueError("`which` must name one of the models for each row")
    if any(model.columns != matrix.columns for model in models):
        raise ValueError("the matrix does not have the columns that the model was trained on")
    log_odds = np.empty(len(rows))
    for place, values in matrix.batches(rows):
        for index in np.unique(which[place]):
            own = which[place] == index
            log_odds[place][own] = models[index].log_odds(values if own.all() else values[own])
    return log_odds
