"""Updating a source model with a target's own labels, by a method fixed in advance."""

import json

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.config.learners import UPDATE
from crossward.ledger import Ledger
from crossward.models.fitted import Fitted, predict
from crossward.models.learn import train
from crossward.models.scoring import can_be_learnt, matrix_of
from crossward.scorers import OPERATIONAL, WITHOUT_OPERATIONAL, Depth
from crossward.stats.logistic import log_odds, probability
from crossward.stats.resampling import stream


def run(ledger: Ledger, subject: Subject, *, local_admissions: int) -> None:
    """As a whole, and in its operational part. It keeps the scores, and the correction as JSON."""
    local = splits.local_sample(subject.place.design, subject.records.admissions, local_admissions)
    families = dict(subject.scorer.families)
    operational = [name for name, own in families.items() if own.provenance == OPERATIONAL]
    for policy, base, reads in (
        ("updated", subject, list(families)),
        ("reestimated", subject.ablation(WITHOUT_OPERATIONAL), operational),
    ):
        if base and (fitted := update(base, reads, local)):
            ledger.keep(policy, fitted[0])
            ledger.keep(f"{policy} correction", np.array(json.dumps(fitted[1].to_dict()).encode()))


def update(
    base: Subject, families: list[str], local: np.ndarray
) -> tuple[np.ndarray, Fitted] | None:
    """The scores with a correction learnt on the `local` admissions, out of fold there."""
    target, design = base.records, base.place.design
    stay, row, label = (target.hours[name].to_numpy() for name in ("stay", "row", "label"))
    fold, rng = np.full(len(local), -1), stream(design.seed, "update")
    fold[local] = splits.folds(target.admissions.filter(local), design.folds, rng)
    fold, learns = fold[stay], local[stay]
    if np.isnan(base.whole.score).any() or not can_be_learnt(target.hours.filter(learns)):
        return None
    matrix, offset = matrix_of(target, families), log_odds(base.whole.score)
    models = train(
        matrix,
        row[learns],
        label[learns],
        UPDATE,
        seed=design.seed,
        folds=fold[learns],
        offset=offset[learns],
    )
    return probability(offset + predict(matrix, row, models, fold + 1)), models[0]


UPDATES = Question(
    "updates",
    run,
    depth=Depth.FULL,
    when=lambda scorer, place: scorer.learner and not place.is_source,
    needs=Need.FEATURES,
    fits=True,
)
