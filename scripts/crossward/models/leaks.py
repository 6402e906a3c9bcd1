"""Two classic mistakes, made on purpose to measure them. Only the leakage rules import this."""

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.config.boundaries import Design
from crossward.config.learners import Learner
from crossward.models.fitted import predict
from crossward.models.matrix import Matrix
from crossward.models.scoring import CohortHours, fit_and_score, learn, score_table
from crossward.stats.logistic import probability
from crossward.stats.resampling import stream


def split_by_hour(
    design: Design, source: CohortHours, matrix: Matrix, learner: Learner
) -> pl.DataFrame:
    """Score a fold of hours from the other hours: as much data as an honest fold's model has."""
    development = cohorts.source_folds(design, source.admissions)[source["stay"]] >= 0
    held = stream(design.seed, "leak").integers(design.folds, size=len(development)) == 0
    training, scored = source.where(development & ~held), development & held
    score = np.full(len(held), np.nan)
    if training.can_be_learnt():
        models = learn(matrix, training, learner, design.seed)
        score[scored] = probability(predict(matrix, source["row"][scored], models))
    return score_table([source], [score])


def fill_from_the_future(
    design: Design, source: CohortHours, matrix: Matrix, learner: Learner
) -> pl.DataFrame:
    """Scores of the test part, from a matrix of `filled_backwards` features."""
    return fit_and_score(design, [source], {source.site: matrix}, learner, cross_fit=False)[0]


def filled_backwards(features: str, admission: pl.Series) -> pl.DataFrame:
    """A family with each missing value taken from later in the stay."""
    filled = pl.all().fill_nan(None).backward_fill().over(pl.lit(admission))
    return pl.read_parquet(features).select(filled)
