"""Does the model still rank the hours before onset above the others?"""

from itertools import chain

import numpy as np

from crossward.asking.question import Question
from crossward.asking.subject import Subject
from crossward.cohorts.groups import partitions
from crossward.cohorts.scored import Scored
from crossward.ledger import Ledger
from crossward.metrics import AUROC, PERCENT, Metric, Shown, rate
from crossward.scorers import Depth

AUPRC = rate("auprc", "AUPRC", "Average precision over scored hours", paired=True, ranks=True)
# Long stays are mostly events, so the clock alone ranks well. These two deny it that.
HOUR_MATCHED = rate(
    "auroc_hour_matched",
    "AUROC, hour-matched",
    "AUROC among pairs at the same hour of the stay, where the clock alone scores 0.5",
    paired=True,
    ranks=True,
)
EARLY = rate(
    "auroc_early",
    "AUROC, first 48 hours",
    "AUROC in the first 48 hours of each stay",
    paired=True,
    ranks=True,
    early=True,
)
SCORED_HOURS = rate("scored_hours_share", "Hours with a score", "Of the hours that count", PERCENT)
SCORED_ADMISSIONS = Metric(
    "scored_admissions_share",
    "Admissions with a score",
    "Of all admissions",
    Shown.AS_SHARE,
    PERCENT,
)


def run(ledger: Ledger, subject: Subject) -> None:
    cohort, paired = subject.scored.by_hour(), ledger.under(paired=True)
    areas(ledger, cohort)
    if subject.also_held_out:
        areas(ledger.under(analysis="held_out"), subject.test)
    if subject.scorer.has_rule:
        _coverage(ledger.under(analysis="coverage").on(cohort), cohort)
        _auroc(paired, HOUR_MATCHED, cohort, strata=cohort.hour - cohort.hour.min(initial=0))
        _auroc(paired, EARLY, cohort.early())
    if subject.scorer.depth == Depth.FULL:
        for group in chain(*partitions(subject.scored).values()):
            _auroc(ledger.under(subgroup=group.name), AUROC, group.of(cohort))


def _coverage(ledger: Ledger, cohort: Scored) -> None:
    """How much has a score at all. Other hours cost utility, but ranking never sees them."""
    scored, stays = ~np.isnan(cohort.score), cohort.ever_scored
    if len(scored):
        ledger.fact(SCORED_HOURS, scored.mean())
        ledger.fact(SCORED_ADMISSIONS, stays.mean(), basis=len(stays))


def _auroc(
    ledger: Ledger, metric: Metric, cohort: Scored, strata: np.ndarray | None = None
) -> None:
    draws = cohort.ranking(strata).auroc(cohort.weights)
    ledger.on(cohort).add(metric, draws, basis=cohort.ranked_events)


def areas(ledger: Ledger, cohort: Scored) -> None:
    both = cohort.ranking().auroc_and_auprc(cohort.weights)
    for metric, draws in zip((AUROC, AUPRC), both, strict=True):
        ledger.on(cohort).add(metric, draws, basis=cohort.ranked_events, paired=True)


DISCRIMINATION = Question("discrimination", run, shares="ranking")
