"""What do the alerts mean for staff and for patients, and for whom most?"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.config.alerts import Alerts
from crossward.ledger import ENOUGH_EVENTS, Ledger
from crossward.metrics import PERCENT, Metric, Shown
from crossward.scorers import Depth
from crossward.stats.alerts import HOURS_IN_100_DAYS, Stays, share_against_the_rest
from crossward.stats.resampling import interval, simultaneous, wilson
from crossward.stats.weights import quantile, ratio, total

RARE = 10  # admissions on the smaller side of a share


@dataclass(frozen=True, kw_only=True)
class Measure(Metric):
    """The sum of `value` over that of `per`; with no `per`, the median of `value`."""

    value: Callable[[Stays], np.ndarray]
    per: Callable[[Stays], np.ndarray] | None = None


FALSE_ALARMS = Measure(
    "false_alarm_share",
    "Non-cases alerted",
    "Admissions without an event that get any alert, of all such admissions",
    Shown.AS_SHARE,
    PERCENT,
    paired=True,
    value=lambda stay: stay.alerted & ~stay.event,
    per=lambda stay: ~stay.event,
)
ALERT_RATE = Measure(
    "alerts_per_100_days",
    "Alerts per 100 patient-days",
    "Alerts that sound, per 2,400 hours that count",
    Shown.AS_RATE,
    ",.1f",
    paired=True,
    value=lambda stay: HOURS_IN_100_DAYS * stay.alerts,
    per=lambda stay: stay.hours,
)
SENSITIVITY = Measure(
    "sensitivity",
    "Cases warned in time",
    "Cases with an alert before onset, by at most `alerts.window` hours, of all cases",
    Shown.AS_SHARE,
    PERCENT,
    paired=True,
    value=lambda stay: stay.warned,
    per=lambda stay: stay.event,
)
MEASURES = (
    FALSE_ALARMS,
    ALERT_RATE,
    SENSITIVITY,
    Measure(
        "early_share",
        "Cases first alerted too early",
        "Cases with an alert before that window, of all cases",
        Shown.AS_SHARE,
        PERCENT,
        value=lambda stay: stay.too_early,
        per=lambda stay: stay.event,
    ),
    Measure(
        "only_early_share",
        "Cases alerted only too early",
        "Cases with an alert before that window and none inside it, of all cases",
        Shown.AS_SHARE,
        PERCENT,
        value=lambda stay: stay.too_early & ~stay.warned,
        per=lambda stay: stay.event,
    ),
    Measure(
        "alerted_per_case",
        "Admissions alerted per case warned",
        "Admissions with any alert, per case warned in time",
        Shown.AS_RATE,
        ",.1f",
        reveals=(SENSITIVITY, FALSE_ALARMS),
        value=lambda stay: stay.alerted,
        per=lambda stay: stay.warned,
    ),
    Measure(
        "lead_time",
        "Median hours of warning",
        "Hours from the first alert in time to onset",
        Shown.AS_MEDIAN,
        ".1f",
        value=lambda stay: stay.lead,
    ),
    Measure(
        "first_alert_lead_time",
        "Median hours from first alert",
        "Hours from the first alert to onset, however early. It flatters",
        Shown.AS_MEDIAN,
        ".1f",
        value=lambda stay: stay.first_lead,
    ),
)


def run(ledger: Ledger, subject: Subject, *, alerts: Alerts) -> None:
    cohort, stay = subject.scored, subject.rule.stays(subject.scored, alerts.window)
    ledger = subject.rule.rows(ledger.under(analysis="burden"), "frozen")
    measure(ledger.on(cohort).under(paired=True), stay, cohort.weights)
    for _, partition in cohort.partitions() if subject.scorer.depth == Depth.FULL else ():
        views = []
        for name, mask in partition.items():
            part = cohort.where(mask)
            views.append(ledger.under(subgroup=name).on(part))
            measure(views[-1], stay.where(mask), part.weights)
        _against_the_rest(views, np.stack([*partition.values()]), stay, cohort.weights)


def measure(
    ledger: Ledger, stay: Stays, weights: np.ndarray, measures: Iterable[Measure] = MEASURES
) -> None:
    ratios = {own: (own.value(stay), own.per(stay)) for own in measures if own.per}
    sums = dict(zip(ratios, total(np.array([*ratios.values()], float), weights), strict=True))
    for own in measures:
        if own.per:
            draws, basis = ratio(*sums[own]), int(np.count_nonzero(ratios[own][1]))
        else:
            value = own.value(stay)
            draws, basis = quantile(value, weights, 0.5), int(np.isfinite(value).sum())
        ends = None
        resampled_share = own.shown == Shown.AS_SHARE and len(draws) > 1
        if resampled_share and basis * min(draws[0], 1 - draws[0]) < RARE:
            # Resamples of 41 in 41 are all 100%, which 41 admissions cannot show.
            lows, highs = np.transpose([interval(draws), wilson(draws[0], basis)])
            ends = lows.min(), highs.max()
        ledger.add(own, draws, basis=basis, ends=ends)


def _against_the_rest(
    views: list[Ledger], masks: np.ndarray, stay: Stays, weights: np.ndarray
) -> None:
    """Intervals hold for a whole partition together, so that many groups raise no false flag."""
    for share, among in ((SENSITIVITY, stay.event), (FALSE_ALARMS, ~stay.event)):
        groups, metric = masks[:, among], share.derived("difference")
        differences = share_against_the_rest(share.value(stay)[among], groups, weights[among])
        sizes = np.minimum(groups.sum(axis=1), (~groups).sum(axis=1))
        ends = np.full((len(groups), 2), np.nan)
        if (assessed := sizes >= ENOUGH_EVENTS).any():
            ends[assessed] = simultaneous(differences[assessed])
        for rows, draws, size, end in zip(views, differences, sizes, ends, strict=True):
            rows.add(metric, draws, basis=size, ends=tuple(end), versus="rest")


BURDEN = Question(
    "burden",
    run,
    depth=Depth.HEADLINE,
    when=lambda scorer, place: not scorer.ablation,
    needs=Need.RULE,
    shares="alerts",
)
