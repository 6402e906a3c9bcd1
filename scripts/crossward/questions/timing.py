"""Do the warnings come early enough to act on, earlier than chance, and ahead of the staff?"""

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts
from crossward.ledger import Ledger
from crossward.metrics import PERCENT, Metric, Shown, rate
from crossward.questions import encounter
from crossward.questions.measures import EARLY, FOUND, SENSITIVITY, add_ratio
from crossward.scorers import Depth
from crossward.stats.alerts import Stays, ticks
from crossward.stats.weights import ratio, total

TIME_TO_ACT = 1.0  # hours, where the committee has set no `least_warning`
AHEAD = Metric(
    "warned_ahead",
    "Cases warned this far ahead",
    "Cases with an alert at least `x` hours before onset, however early, of all cases",
    Shown.AS_SHARE,
    PERCENT,
    near=(SENSITIVITY, EARLY, FOUND),
)
AT_RANDOM = rate(
    "warned_ahead_at_random",
    "By alerts at random",
    "The same, were as many alerts spread at random over all hours",
    PERCENT,
)
TOO_LATE = Metric(
    "too_late_share",
    "Warnings too late to act on",
    "Cases whose first alert in the window left under `least_warning` hours (by default, under 1), "
    "of the cases with one",
    Shown.AS_SHARE,
    PERCENT,
    reveals=(SENSITIVITY,),
)
BEFORE_TREATMENT = rate(
    "auroc_before_treatment",
    "AUROC before staff acted",
    "AUROC by hour, on each stay's scores from before `treated`",
    ranks=True,
)


def run(ledger: Ledger, subject: Subject, *, alerts: Alerts) -> None:
    cohort, stay = subject.scored, subject.rule.stays(subject.scored, alerts)
    if subject.place.treated:
        before = cohort.by_hour(
            cohort.timeline.by_hour(encounter.untreated(cohort), len(cohort.hour))
        )
        draws = before.ranking().auroc(before.weights)
        ledger.on(cohort).add(BEFORE_TREATMENT, draws, basis=before.ranked_events)
    rows = subject.rule.rows(ledger, "frozen").under(analysis="timing").on(cohort)
    late = ticks(stay.window_lead) < ticks(alerts.least_warning or TIME_TO_ACT)
    _share(rows, TOO_LATE, late, ~np.isnan(stay.window_lead), cohort.weights)
    _curve(rows.under(analysis="lead_time"), cohort, stay, alerts.window)


def _curve(ledger: Ledger, cohort: Scored, stay: Stays, window: float) -> None:
    chance = ratio(*total(np.stack([stay.alerts, stay.hours]) * 1.0, cohort.weights))
    cases, weights = cohort.where(cohort.event), cohort.weights[cohort.event]
    for hours in window / 12 * np.array([*range(13), 16, 24, 48]):
        warned = ticks(stay.first_lead[cohort.event]) >= ticks(hours)
        _share(ledger.under(x=hours), AHEAD, warned, cases.event, weights)
        open_to_it = (cases.to_onset >= hours) & (cases.to_onset > 0)
        tries = np.bincount(cases.stay[open_to_it], minlength=len(weights))
        lengths, length = np.unique(tries, return_inverse=True)
        counts = total((length == np.arange(len(lengths))[:, None]) * 1.0, weights)
        caught = (counts * (1 - (1 - chance) ** lengths[:, None])).sum(axis=0)
        ledger.add(AT_RANDOM, ratio(caught, counts.sum(axis=0)), x=hours)


def _share(
    ledger: Ledger, metric: Metric, hit: np.ndarray, among: np.ndarray, weights: np.ndarray
) -> None:
    draws = ratio(*total(np.stack([hit, among]) * 1.0, weights))
    add_ratio(ledger, metric, draws, int(hit.sum()), int(among.sum()))


TIMING = Question("timing", run, depth=Depth.FULL, needs=Need.RULE, shares="alerts")
