"""How do the scores and the alerts change with the threshold? All cohorts share one grid."""

from dataclasses import replace

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts, Utility
from crossward.ledger import Ledger
from crossward.metrics import PERCENT, UTILITY, Metric, Shown
from crossward.questions.measures import HEADLINE, measure
from crossward.scorers import Depth
from crossward.stats.utility import grid, shortened
from crossward.stats.weights import ratio

EXPLORER_POINTS = 36
HISTOGRAM_BINS = 12
POSITIVE, NEGATIVE = (
    Metric(name, label, f"The share of {counts} in a bin of scores", Shown.AS_HISTOGRAM, PERCENT)
    for name, label, counts in (
        ("positive_hours", "Positive hours", "the hours within the horizon of an onset"),
        ("negative_hours", "Other hours", "the other hours"),
    )
)


def run(ledger: Ledger, subject: Subject, *, utility: Utility, alerts: Alerts) -> None:
    rule = subject.rule
    cohorts = [replace(own.scored, weights=own.scored.weights[:, :1]) for own in subject.everywhere]
    levels = np.concatenate([rule.levels(cohort) for cohort in cohorts])
    tried = grid(levels, EXPLORER_POINTS, also=rule.threshold)
    for cohort in cohorts:
        for x in tried:
            rows, moved = ledger.under(analysis="sweep", x=rule.sign * x).on(cohort), rule.at(x)
            rows.add(UTILITY, moved.utility(cohort, utility))
            measure([rows], [moved.stays(cohort, alerts)], cohort.weights, HEADLINE)

    if len(scores := subject.whole.where_scored().score):
        ends = np.quantile(scores, [0.01, 0.99])
        starts = shortened(np.linspace(ends[0], ends[1], HISTOGRAM_BINS))
        for cohort in cohorts:
            _histogram(
                ledger.under(analysis="score_distribution"),
                cohort.where_scored(),
                starts,
                rule.sign,
            )


def _histogram(ledger: Ledger, cohort: Scored, starts: np.ndarray, sign: int) -> None:
    bins = np.searchsorted(starts[1:], cohort.score, side="right")
    for metric, label, size in (
        (POSITIVE, True, cohort.event.sum()),
        (NEGATIVE, False, len(cohort.event)),
    ):
        counts = np.bincount(bins[cohort.label == label], minlength=len(starts))
        for start, share in zip(starts, ratio(counts, counts.sum()), strict=True):
            ledger.on(cohort).add(metric, np.array([share]), x=sign * start)
            ledger.rows[-1]["basis"] = int(size)


CURVES = Question("curves", run, depth=Depth.FULL, needs=Need.RULE | Need.EVERY_COHORT)
