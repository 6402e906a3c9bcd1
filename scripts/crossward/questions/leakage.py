"""How much would a leak have flattered the results? Two classic mistakes, made on purpose."""

from dataclasses import replace

import numpy as np
import polars as pl

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.scored import Scored
from crossward.cohorts.splits import TEST
from crossward.config.alerts import Utility
from crossward.config.learners import Learner
from crossward.ledger import Ledger
from crossward.metrics import AUROC, SIGNED, UTILITY, rate
from crossward.models.fitted import predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.models.scoring import can_be_learnt, fit_at, matrix_of
from crossward.questions.repicking import Sweep, books_of
from crossward.scorers import Depth
from crossward.stats.logistic import probability
from crossward.stats.resampling import stream

INFLATION = tuple(
    rate(f"{own.name}_inflation", f"{own.label} added", "With the leak, less without", SIGNED)
    for own in (AUROC, UTILITY)
)


def fit(ledger: Ledger, subject: Subject) -> None:
    """Only the question below reads these scores."""
    learner = subject.scorer.learner
    assert learner
    ledger.keep("leakage_by_hour", _split_by_hour(subject, learner))
    if subject.scorer.thorough:
        ledger.keep("leakage_from_future", _fill_from_the_future(subject, learner))


def run(ledger: Ledger, subject: Subject, *, utility: Utility, sweep: Sweep) -> None:
    """Leaky against honest scores on the same source hours, each at a held-out threshold."""

    def measures(cohort: Scored) -> list[np.ndarray]:
        repicked = books_of(cohort, Rule(np.inf), utility, sweep).repicked()
        return [cohort.ranking().auroc(cohort.weights), repicked]

    for analysis in ("leakage_by_hour", "leakage_from_future"):
        if (score := subject.kept(LEAKS, analysis)) is None:
            continue
        source, scored = subject.whole, ~np.isnan(score)
        present = np.bincount(source.stay, scored, len(source.admissions)) > 0
        fair, leaky = (
            cohort.during(scored).where(present)
            for cohort in (source, replace(source, score=score))
        )
        rows = ledger.under(analysis=analysis).on(fair)
        for metric, inflation, with_leak, without in zip(
            (AUROC, UTILITY), INFLATION, measures(leaky), measures(fair), strict=True
        ):
            rows.add(metric, with_leak)
            rows.add(inflation, with_leak - without, versus="honest")


def _split_by_hour(subject: Subject, learner: Learner) -> np.ndarray:
    """Score a fold of hours from the other hours: as much data as an honest fold's model has."""
    source, design = subject.records, subject.place.design
    stay, row, label = (source.hours[name].to_numpy() for name in ("stay", "row", "label"))
    development = source.admissions["fold"].to_numpy()[stay] != TEST
    held = stream(design.seed, "leak").integers(design.folds, size=len(stay)) == 0
    learns, scored, score = development & ~held, development & held, np.full(len(stay), np.nan)
    if can_be_learnt(source.hours.filter(learns)):
        matrix = matrix_of(source, dict(subject.scorer.families))
        models = train(matrix, row[learns], label[learns], learner, seed=design.seed)
        score[scored] = probability(predict(matrix, row[scored], models))
    return score


def _fill_from_the_future(subject: Subject, learner: Learner) -> np.ndarray:
    """Scores of the test part, with each missing value taken from later in the stay."""
    source = subject.records
    admission = source.table("hours").select("admission").collect().to_series()
    filled = pl.all().fill_nan(None).backward_fill().over(pl.lit(admission))
    parts = [source.features(name).collect().select(filled) for name, _ in subject.scorer.families]
    fold = source.admissions["fold"].to_numpy()
    return fit_at(source, Matrix(parts), learner, fold, cross_fit=False)[0]


LEAKS = Question(
    "leaks",
    fit,
    depth=Depth.FULL,
    when=lambda scorer, place: scorer.learner and place.is_source,
    needs=Need.FEATURES,
    fits=True,
)
LEAKAGE = Question("leakage", run, depth=Depth.FULL, when=LEAKS.when, after=(LEAKS,))
