"""Fitting at a source, and scoring cohorts. No hour is scored by a model that saw its admission."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from crossward.cohorts import records, splits
from crossward.cohorts.places import Place
from crossward.cohorts.records import Records
from crossward.config.learners import Estimator, Learner
from crossward.models import estimators
from crossward.models.fitted import Fitted, predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.scorers import Scorer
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


def score(store: Store, place: Place, batch: list[Scorer]) -> None:
    """The step that stores a batch of models' scores at a target. It reads each feature once."""
    target = Records(store, place)
    models = {own.key: model for own in batch if (model := stored_model(store, place, own))}
    log_odds = {own.key: np.full(len(target.hours), np.nan) for own in batch}
    matrix = matrix_of(target, {name: None for own in batch for name, _ in own.families})
    for rows, values in matrix.batches(target.hours["row"].to_numpy()):
        for key, model in models.items():
            columns = [matrix.columns.index(name) for name in model.columns]
            own = values if model.columns == matrix.columns else values.take(columns, axis=1)
            log_odds[key][rows] = model.log_odds(own)
    table = _table(target, {key: probability(own) for key, own in log_odds.items()})
    store.save(TARGET_SCORES.format(place=place.folder, batch=batch[0].batch), table)


def stored_model(store: Store, place: Place, scorer: Scorer) -> Fitted | None:
    """What this run fitted at the place's source; None where there was too little to fit."""
    stored = store.load(MODEL.format(place=place.design.folder, scorer=scorer.key))
    if stored and isinstance(scorer.learner, Estimator):
        return estimators.reopened(stored, scorer.learner)
    return stored and Fitted.from_dict(stored)


def matrix_of(cohort: Records, families: Iterable[str]) -> Matrix:
    files = (records.features(cohort.place, family) for family in families)
    return Matrix([[*map(cohort.store.load, own)] for own in files])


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
