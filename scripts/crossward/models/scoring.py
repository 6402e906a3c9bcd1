"""Fitting at a source, and scoring cohorts. No hour is scored by a model that saw its admission."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from crossward.cohorts import records, splits
from crossward.cohorts.places import Place
from crossward.cohorts.records import Records
from crossward.config.learners import Learner
from crossward.models.fitted import Fitted, predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.stats.logistic import probability
from crossward.stats.resampling import stream
from crossward.store import MODEL, SOURCE_SCORES, TARGET_SCORES, Store

FEWEST_TO_FIT = 10  # admissions with a positive hour


def inputs(place: Place, families: Iterable[str]) -> list[str]:
    features = (path for family in families for path in records.features(place, family))
    return [*records.inputs(place), *features]


def fit(
    store: Store,
    place: Place,
    key: str,
    families: list[str],
    learner: Learner,
    cross_fit: bool,
    threads: int = 1,
) -> None:
    """The step that stores a model, and its scores at the source."""
    source = Records(store, place)
    fold, matrix = source.admissions["fold"].to_numpy(), matrix_of(source, families)
    score, model = fit_at(source, matrix, learner, fold, cross_fit=cross_fit, threads=threads)
    store.save(MODEL.format(place=place.folder, scorer=key), model and model.to_dict())
    store.save(SOURCE_SCORES.format(place=place.folder, scorer=key), _table(source, {key: score}))


def score(store: Store, place: Place, batch: str, families: dict[str, list[str]]) -> None:
    """The step that stores a batch of models' scores at a target. `families` is by model."""
    target, scores = Records(store, place), {}
    for key, own in families.items():
        saved = store.load(MODEL.format(place=place.design.folder, scorer=key))
        scores[key] = scores_at(target, matrix_of(target, own), saved and Fitted.from_dict(saved))
    store.save(TARGET_SCORES.format(place=place.folder, batch=batch), _table(target, scores))


def matrix_of(cohort: Records, families: Iterable[str]) -> Matrix:
    return Matrix([cohort.features(family) for family in families])


def can_be_learnt(hours: pl.DataFrame) -> bool:
    positive = hours.filter("label")
    return positive["stay"].n_unique() >= FEWEST_TO_FIT and len(positive) < len(hours)


def fit_at(
    source: Records,
    matrix: Matrix,
    learner: Learner,
    fold: np.ndarray,
    *,
    cross_fit: bool,
    repeat: int = 0,
    threads: int = 1,
) -> tuple[np.ndarray, Fitted | None]:
    """Fit on the development part, which gets out-of-fold scores or none."""
    stay, row, label = (source.hours[name].to_numpy() for name in ("stay", "row", "label"))
    fold, log_odds = fold[stay], np.full(len(stay), np.nan)
    learns = fold != splits.TEST
    if not can_be_learnt(source.hours.filter(learns)):
        return log_odds, None
    seed = int(stream(source.design.seed, "fit", repeat).integers(2**31))
    folds = fold[learns] if cross_fit else None
    models = train(
        matrix, row[learns], label[learns], learner, seed=seed, threads=threads, folds=folds
    )
    scored = ~learns | cross_fit
    log_odds[scored] = predict(matrix, row[scored], models, fold[scored] + 1)
    return probability(log_odds), models[0]


def scores_at(target: Records, matrix: Matrix, model: Fitted | None) -> np.ndarray:
    if model is None:
        return np.full(len(target.hours), np.nan)
    return probability(predict(matrix, target.hours["row"].to_numpy(), [model]))


def _table(cohort: Records, scores: dict[str, np.ndarray]) -> pl.DataFrame:
    return cohort.hours.select("admission", "hour").hstack(pl.DataFrame(scores))
