"""How many admissions must a target label? A spread over draws, with no interval."""

from dataclasses import replace

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Utility
from crossward.ledger import Ledger
from crossward.metrics import MATERIAL, UTILITY, rate
from crossward.questions.updates import UPDATES, update
from crossward.stats.resampling import stream
from crossward.stats.weights import once

SIZES = (250, 500, 1000, 2000, 5000, 10_000)
DRAWS = 5
LABELS_NEEDED = rate(
    "labels_needed",
    "Labels needed",
    f"The fewest labelled admissions from which every draw gains over {MATERIAL}",
    ",.0f",
)


def fit(ledger: Ledger, subject: Subject) -> None:
    for key, local in _samples(subject.scored)[1].items():
        if fitted := update(subject, list(dict(subject.scorer.families)), local):
            ledger.keep(str(key), fitted[0])


def run(ledger: Ledger, subject: Subject, *, utility: Utility) -> None:
    target = replace(subject.scored, weights=once(len(subject.scored.admissions)))
    (judged, samples), frozen = _samples(target), subject.rule
    rows = ledger.under(analysis="learning_curve").on(target.where(judged))
    at_frozen = frozen.utility(target.where(judged), utility)
    frozen.rows(rows, "frozen").add(UTILITY, at_frozen)

    for policy in ["repicked", *["updated"] * DRAWN.applies(subject.scorer, subject.place)]:
        gained = dict.fromkeys(samples, False)
        for (size, draw), local in samples.items():
            score = subject.kept(DRAWN, str((size, draw))) if policy == "updated" else target.score
            if score is not None:
                cohort = target.by_hour(score) if policy == "updated" else target
                rule = frozen.picked(cohort.where(local), utility)
                won = rule.utility(cohort.where(judged), utility)
                rule.rows(rows, policy).add(UTILITY, won, x=size, repeat=draw)
                gained[size, draw] = won[0] - at_frozen[0] > MATERIAL
        reason = "no size tried gains in every draw"
        rows.fact(LABELS_NEEDED, _enough(gained), policy=policy, if_none=reason)


def _samples(target: Scored) -> tuple[np.ndarray, dict[tuple[int, int], np.ndarray]]:
    """Half of a target to judge on, and growing samples of the other half by (size, draw)."""
    seed, samples = target.design.seed, {}
    judged = splits.hold_out(target.admissions, 0.5, stream(seed, "learning"))
    for draw in range(1, DRAWS + 1):
        order = stream(seed, "learning", draw).permutation(np.flatnonzero(~judged))
        for size in (size for size in SIZES if size <= len(order)):
            samples[size, draw] = np.isin(np.arange(len(judged)), order[:size])
    return judged, samples


def _enough(gained: dict[tuple[int, int], bool]) -> float:
    """The least size from which every draw gains."""
    failed = max((size for (size, _), gain in gained.items() if not gain), default=0)
    return min((size for size, _ in gained if size > failed), default=np.nan)


DRAWN = Question(
    "drawn_updates",
    fit,
    when=lambda scorer, place: scorer.thorough and UPDATES.applies(scorer, place),
    needs=Need.FEATURES,
    fits=True,
)
LEARNING_CURVE = Question(
    "learning_curve",
    run,
    when=lambda scorer, place: scorer.thorough and place.is_judged,
    needs=Need.RULE,
    after=(DRAWN,),
)
