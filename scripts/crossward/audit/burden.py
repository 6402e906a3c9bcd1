"""What do the alerts mean for staff and for patients, and for whom most?"""

from dataclasses import replace

import numpy as np

from crossward.audit import thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored
from crossward.config.alerts import Alerts, Utility
from crossward.config.boundaries import Design
from crossward.schemas import ENOUGH_EVENTS
from crossward.stats import alerts as stats
from crossward.stats.resampling import interval, simultaneous, wilson
from crossward.stats.utility import grid

EXPLORED = ("sensitivity", "false_alarm_share", "alerts_per_100_days")
EXPLORER_POINTS = 36
RARE = 10  # admissions on the smaller side of a share


def stays(design: Design, cohort: Scored, threshold: float, alerts: Alerts) -> stats.Stays:
    heard = stats.sounded(cohort.score >= threshold, cohort.stay, cohort.hour, alerts.mute)
    if design.counts_past_onset:
        lead = np.where(cohort.to_onset > 0, cohort.to_onset, np.nan)
    else:  # the hour of onset holds only earlier scores, although it is stamped later
        lead = cohort.to_onset.clip(0)
    return stats.stays(heard, cohort.stay, lead, cohort.event, alerts.window)


def basis(metric: str, stay: stats.Stays) -> int:
    """How many admissions a measure rests on."""
    warned = ~np.isnan(stay.lead)
    rests_on = {
        "false_alarm_share": ~stay.event,
        "alerts_per_100_days": stay.hours >= 0,
        "lead_time": warned,
        "alerted_per_case": warned,
        "first_alert_lead_time": ~np.isnan(stay.first_lead),
    }
    return int(rests_on.get(metric, stay.event).sum())


def measure(ledger: Ledger, stay: stats.Stays, weights: np.ndarray, *, timing: bool = True) -> None:
    measures = stats.burden(stay, weights) | (stats.timing(stay, weights) if timing else {})
    for metric, draws in measures.items():
        count, ends = basis(metric, stay), None
        is_share = metric == "sensitivity" or metric.endswith("_share")
        if is_share and count * min(draws[0], 1 - draws[0]) < RARE:
            # Resamples of 41 in 41 are all 100%, which 41 admissions cannot show.
            lows, highs = np.transpose([interval(draws), wilson(draws[0], count)])
            ends = lows.min(), highs.max()
        ledger.add(metric, draws, basis=count, ends=ends)


def overall(ledger: Ledger, crossing: Crossing, threshold: float, alerts: Alerts) -> None:
    for cohort in crossing.evaluated:
        stay = stays(crossing.design, cohort, threshold, alerts)
        measure(ledger.under(analysis="burden").on(cohort), stay, cohort.weights)


def by_subgroup(
    ledger: Ledger, crossing: Crossing, threshold: float, alerts: Alerts, costs: Utility
) -> None:
    for cohort in crossing.evaluated:
        stay = stays(crossing.design, cohort, threshold, alerts)
        for partition in cohort.partitions():
            views = {}
            for name, mask in partition.items():
                part = cohort.where(mask)
                rows = ledger.under(subgroup=name).on(part)
                rows.add("utility", thresholds.utility(part, threshold, costs))
                views[name] = rows.under(analysis="burden")
                measure(views[name], stay.where(mask), part.weights)
            _against_the_rest(views, partition, stay, cohort.weights)


def _against_the_rest(
    views: dict[str, Ledger], masks: dict[str, np.ndarray], stay: stats.Stays, weights: np.ndarray
) -> None:
    """Intervals hold for a whole partition together, so that many groups raise no false flag."""
    for metric, among, hit in (
        ("sensitivity", stay.event, ~np.isnan(stay.lead)),
        ("false_alarm_share", ~stay.event, stay.alerts > 0),
    ):
        groups = np.stack([*masks.values()])[:, among]
        differences = stats.share_against_the_rest(hit[among], groups, weights[among])
        sizes = np.minimum(groups.sum(axis=1), (~groups).sum(axis=1))
        ends = np.full((len(groups), 2), np.nan)
        if (assessed := sizes >= ENOUGH_EVENTS).any():
            ends[assessed] = simultaneous(differences[assessed])
        for rows, draws, size, end in zip(views.values(), differences, sizes, ends, strict=True):
            rows.add(f"{metric}_difference", draws, basis=size, ends=tuple(end), versus="rest")


def explore(
    ledger: Ledger, crossing: Crossing, threshold: float, alerts: Alerts, costs: Utility
) -> None:
    """The main measures along one grid of thresholds, at every cohort."""
    scores = np.concatenate([cohort.score for cohort in crossing.evaluated])
    tried = {*grid(scores, EXPLORER_POINTS), *([threshold] if np.isfinite(threshold) else [])}
    for cohort in crossing.evaluated:
        rows = ledger.under(analysis="sweep").on(cohort)
        sample = replace(cohort, weights=cohort.weights[:, :1])
        for x in sorted(tried):
            stay = stays(crossing.design, sample, x, alerts)
            measures = stats.burden(stay, sample.weights)
            rows.add("utility", thresholds.utility(sample, x, costs), x=x)
            for metric in EXPLORED:
                rows.add(metric, measures[metric], basis=basis(metric, stay), x=x)
