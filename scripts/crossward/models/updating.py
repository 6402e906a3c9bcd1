"""Updating a source model with a target's own labels, by a method fixed in advance."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.config.boundaries import Design
from crossward.config.learners import UPDATE
from crossward.models.fitted import Fitted, predict
from crossward.models.matrix import Matrix
from crossward.models.scoring import CohortHours, learn
from crossward.stats.logistic import log_odds, probability
from crossward.stats.resampling import stream

# A target's scores, hour for hour, under each way to update. `variant` is a policy or a draw.
UPDATED = pl.Schema({"cohort": pl.UInt8, "variant": pl.String, "score": pl.Float64})


def update(
    design: Design, target: CohortHours, matrix: Matrix, base: np.ndarray, local: np.ndarray
) -> tuple[np.ndarray, Fitted] | None:
    """The target's scores with a correction learnt on its `local` admissions, out of fold there."""
    fold = np.full(len(local), -1)
    rng = stream(design.seed, "update")
    fold[local] = cohorts.folds(target.admissions.filter(local), design.folds, rng)
    fold = fold[target["stay"]]
    sample = target.where(fold >= 0)
    if np.isnan(base).any() or not sample.can_be_learnt():
        return None
    offset = log_odds(base)
    models = learn(
        matrix, sample, UPDATE, design.seed, folds=fold[fold >= 0], offset=offset[fold >= 0]
    )
    return probability(offset + predict(matrix, target["row"], models, fold + 1)), models[0]


def variant(cohort: int, name: str, score: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"cohort": cohort, "variant": name, "score": score}).cast(UPDATED)


def variants(table: pl.LazyFrame, cohort: int) -> Iterator[tuple[str, np.ndarray]]:
    """One at a time, as a learning curve has dozens."""
    own = table.filter(cohort=cohort)
    for name in own.select("variant").unique(maintain_order=True).collect().to_series():
        yield name, own.filter(variant=name).select("score").collect().to_series().to_numpy()
