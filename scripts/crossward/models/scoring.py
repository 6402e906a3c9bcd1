"""Scores for every cohort of a boundary. No hour is scored by a model that saw its admission."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.config.boundaries import Design
from crossward.config.learners import Learner
from crossward.models.fitted import Fitted, predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.schemas import SCORES
from crossward.stats.logistic import probability
from crossward.stats.resampling import stream

FEWEST_TO_FIT = 10  # admissions with a positive hour


@dataclass(frozen=True)
class CohortHours:
    """A cohort's admissions, and its counted hours with their rows in the site's tables."""

    site: str
    admissions: pl.DataFrame
    hours: pl.DataFrame

    def __getitem__(self, column: str) -> np.ndarray:
        return self.hours[column].to_numpy()

    def where(self, rows: np.ndarray) -> "CohortHours":
        return CohortHours(self.site, self.admissions, self.hours.filter(rows))

    def can_be_learnt(self) -> bool:
        positive = self.hours.filter("label")
        return positive["stay"].n_unique() >= FEWEST_TO_FIT and len(positive) < len(self.hours)


def cohort_hours(
    design: Design, admissions: Mapping[str, pl.DataFrame], hours: Mapping[str, pl.DataFrame]
) -> list[CohortHours]:
    """The source and then the targets."""
    members = cohorts.members(design, admissions)
    return [
        CohortHours(cohort.site, own, cohorts.counted_hours(design, own, hours[cohort.site]))
        for cohort, own in zip(design.cohorts, members, strict=True)
    ]


def learn(
    matrix: Matrix,
    hours: CohortHours,
    learner: Learner,
    seed: int,
    *,
    threads: int = 1,
    folds: np.ndarray | None = None,
    offset: np.ndarray | None = None,
) -> list[Fitted]:
    """A model of these hours, then one without each fold. `folds` and `offset` are by hour."""
    return train(
        matrix,
        hours["row"],
        hours["label"],
        learner,
        seed=seed,
        threads=threads,
        folds=folds,
        offset=offset,
    )


def fit_and_score(
    design: Design,
    sides: list[CohortHours],
    matrices: Mapping[str, Matrix],
    learner: Learner,
    *,
    cross_fit: bool,
    repeat: int = 0,
    threads: int = 1,
) -> tuple[pl.DataFrame, Fitted | None]:
    """Fit on the source's development part, which gets out-of-fold scores or none."""
    source, *targets = sides
    fold = cohorts.source_folds(design, source.admissions, repeat)[source["stay"]]
    development = source.where(fold >= 0)
    if not development.can_be_learnt():
        return score_table(
            sides, [np.full(len(side.hours), np.nan) for side in sides], repeat
        ), None

    matrix = matrices[source.site]
    seed = int(stream(design.seed, "fit", repeat).integers(2**31))
    folds = fold[fold >= 0] if cross_fit else None
    models = learn(matrix, development, learner, seed, threads=threads, folds=folds)
    scored = (fold < 0) | cross_fit
    at_source = np.full(len(fold), np.nan)
    at_source[scored] = predict(matrix, source["row"][scored], models, fold[scored] + 1)
    away = [predict(matrices[target.site], target["row"], models) for target in targets]
    return score_table(sides, [*map(probability, [at_source, *away])], repeat), models[0]


def read_off(sides: list[CohortHours], columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Scores that need no fit: each site's column of given scores, bedside points or hours."""
    values = [columns[side.site].cast(pl.Float64).to_numpy()[side["row"]] for side in sides]
    return score_table(sides, values)


def score_table(
    sides: list[CohortHours], scores: list[np.ndarray], repeat: int = 0
) -> pl.DataFrame:
    return pl.concat(
        side.hours.with_columns(repeat=repeat, cohort=index, score=pl.Series(own).fill_nan(None))
        .select(*SCORES)
        .cast(SCORES)
        for index, (side, own) in enumerate(zip(sides, scores, strict=True))
    )
