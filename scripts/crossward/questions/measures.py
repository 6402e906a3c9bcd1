"""The measures of what a rule's alerts come to. Burden, remedies and go-live all use them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from crossward.cohorts.places import Place
from crossward.ledger import Ledger
from crossward.metrics import PERCENT, Metric, Shown
from crossward.stats.alerts import HOURS_IN_100_DAYS, Stays
from crossward.stats.resampling import interval, wilson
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
    value=lambda stay: stay.alerted & stay.other,
    per=lambda stay: stay.other,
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
    "Cases with an alert from `alerts.window` to `least_warning` hours ahead, of all cases",
    Shown.AS_SHARE,
    PERCENT,
    paired=True,
    value=lambda stay: stay.warned,
    per=lambda stay: stay.event,
)
EARLY = Measure(
    "early_share",
    "Cases first alerted too early",
    "Cases with an alert over `alerts.window` hours before onset, of all cases",
    Shown.AS_SHARE,
    PERCENT,
    value=lambda stay: stay.too_early,
    per=lambda stay: stay.event,
)
ONLY_EARLY = Measure(
    "only_early_share",
    "Cases alerted only too early",
    "Cases with such an alert and none in time, of all cases",
    Shown.AS_SHARE,
    PERCENT,
    near=(EARLY,),
    value=lambda stay: stay.too_early & ~stay.warned,
    per=lambda stay: stay.event,
)
FOUND = Measure(
    "sensitivity",
    "Sensitivity, by stay",
    "Cases with an alert at any time before onset, of all cases",
    Shown.AS_SHARE,
    PERCENT,
    only_in="encounter",
    near=(SENSITIVITY, EARLY),
    reveals=(ONLY_EARLY,),
    value=lambda stay: stay.event & stay.flagged,
    per=lambda stay: stay.event,
)
ALERTED = (SENSITIVITY, FALSE_ALARMS, ONLY_EARLY, FOUND)  # together, the stays that were alerted
MEASURES = (
    FALSE_ALARMS,
    ALERT_RATE,
    SENSITIVITY,
    EARLY,
    ONLY_EARLY,
    Measure(
        "alerted_per_case",
        "Admissions alerted per case warned",
        "Admissions with any alert, per case warned in time",
        Shown.AS_RATE,
        ",.1f",
        reveals=ALERTED,
        value=lambda stay: stay.alerted,
        per=lambda stay: stay.warned,
    ),
    Measure(
        "alert_ppv",
        "Alerts that are right",
        "Alerts with an onset within `alerts.window`, of the alerts before onset or with none",
        Shown.AS_RATE,
        PERCENT,
        paired=True,
        value=lambda stay: stay.true_alerts,
        per=lambda stay: stay.forecasts,
    ),
    Measure(
        "alerts_per_true_alert",
        "Alerts to evaluate for one that is right",
        "The number needed to evaluate, by alert: 1 / `alert_ppv`",
        Shown.AS_RATE,
        ",.1f",
        value=lambda stay: stay.forecasts,
        per=lambda stay: stay.true_alerts,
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
HEADLINE = (SENSITIVITY, FALSE_ALARMS, ALERT_RATE)
BEFORE_TREATMENT = (
    Measure(
        "warned_before_treatment",
        "Cases warned before staff acted",
        "Cases with an alert in time that came before `treated`, of all cases",
        Shown.AS_SHARE,
        PERCENT,
        paired=True,
        near=(SENSITIVITY,),
        value=lambda stay: stay.over_treatment > 0,
        per=lambda stay: stay.event,
    ),
    Measure(
        "lead_over_treatment",
        "Median hours ahead of staff",
        "Hours from the first alert in time to `treated`, in cases with both; below 0 is after it",
        Shown.AS_MEDIAN,
        "+.1f",
        value=lambda stay: np.where(np.isinf(stay.over_treatment), np.nan, stay.over_treatment),
    ),
)


def measures_at(place: Place) -> tuple[Measure, ...]:
    return MEASURES + BEFORE_TREATMENT if place.treated else MEASURES


def ratios(stays: list[Stays], weights: np.ndarray, measures: list[Measure]) -> np.ndarray:
    """(rule, measure, draw), for some rules' stays in the same admissions. It is one product."""
    counted = [
        part(stay) for stay in stays for own in measures for part in (own.value, own.per) if part
    ]
    # Most denominators are the same under every rule, and are summed once.
    first = [index % (2 * len(measures)) for index in range(len(counted))]
    kept = [
        first[i] if np.array_equal(own, counted[first[i]]) else i for i, own in enumerate(counted)
    ]
    distinct, place = np.unique(kept, return_inverse=True)
    sums = total(np.array([counted[index] for index in distinct], float), weights)[place]
    return ratio(sums[::2], sums[1::2]).reshape(len(stays), -1, weights.shape[1])


def measure(
    ledgers: list[Ledger], stays: list[Stays], weights: np.ndarray, measures: Sequence[Measure]
) -> None:
    """Each of some rules' stays, into its own ledger."""
    of_sums = [own for own in measures if own.per]
    if not len(weights):
        return
    for ledger, stay, draws in zip(ledgers, stays, ratios(stays, weights, of_sums), strict=True):
        for own in measures:
            value = own.value(stay)
            if own.per:
                counts = np.count_nonzero(value), np.count_nonzero(own.per(stay))
                add_ratio(ledger, own, draws[of_sums.index(own)], *map(int, counts))
            else:
                ledger.add(own, quantile(value, weights, 0.5), basis=int(np.isfinite(value).sum()))


def add_ratio(ledger: Ledger, metric: Metric, draws: np.ndarray, behind: int, basis: int) -> None:
    ends = None
    if (
        metric.shown == Shown.AS_SHARE
        and len(draws) > 1
        and basis
        and min(behind, basis - behind) < RARE
    ):
        # Resamples of 41 in 41 are all 100%, which 41 admissions cannot show.
        lows, highs = np.transpose([interval(draws), wilson(draws[0], basis)])
        ends = lows.min(), highs.max()
    ledger.add(metric, draws, basis=basis, behind=behind, ends=ends)
