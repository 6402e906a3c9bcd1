"""Are the scores still the probabilities that they claim to be?"""

from dataclasses import replace

import numpy as np

from crossward import cohorts
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored
from crossward.errors import InputError
from crossward.stats import calibration
from crossward.stats.logistic import log_odds, newton, probability
from crossward.stats.weights import ratio

# Shares of hours that cut the bins: finer among high scores, where the events are.
CUTS = (0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98)
HISTOGRAM_BINS = 12
DECISION_POINTS = 12


def distributions(ledger: Ledger, crossing: Crossing) -> None:
    """The share of positive and of negative hours in each score bin. Any scale will do."""
    scores = crossing.source.score[~np.isnan(crossing.source.score)]
    if not len(scores):
        return
    lowest, highest = np.quantile(scores, [0.01, 0.99])
    starts = np.unique(_rounded(np.linspace(lowest, highest, HISTOGRAM_BINS)))
    for cohort in map(_without_silence, crossing.evaluated):
        bins = np.searchsorted(starts[1:], cohort.score, side="right")
        rows = ledger.under(analysis="score_distribution").on(cohort)
        for metric, label in (("positive_hours", True), ("negative_hours", False)):
            counts = np.bincount(bins[cohort.label == label], minlength=len(starts))
            for start, share in zip(starts, ratio(counts, counts.sum()), strict=True):
                rows.add(metric, np.array([share]), x=start)


def refuse_other_scale(model: str, place: str, score: np.ndarray) -> None:
    if ((score < 0) | (score > 1)).any():
        raise InputError(
            f"models.{model}: its scores at {place!r} go outside 0 to 1. "
            "Remove `probability: true`, or rescale them."
        )


def assess(ledger: Ledger, crossing: Crossing, local_admissions: int) -> None:
    for cohort in [crossing.source, *crossing.targets]:
        refuse_other_scale(ledger.keys["model"], cohort.name, cohort.score)
    ledger = ledger.under(analysis="calibration")
    for cohort in map(_without_silence, crossing.evaluated):
        if len(cohort.score):
            _summary(ledger, cohort)
            _curve(ledger.on(cohort), cohort)
            _decision_curve(ledger.under(analysis="decision_curve").on(cohort), cohort)
    for target in map(_without_silence, crossing.targets):
        local = cohorts.local_sample(crossing.design, target.admissions, local_admissions)
        _recalibrated(
            ledger.under(policy="recalibrated"), target.where(local), target.where(~local)
        )


def _summary(ledger: Ledger, cohort: Scored) -> None:
    summary = calibration.summary(cohort.score, cohort.label, cohort.stay, cohort.weights)
    for metric, draws in summary.items():
        ledger.on(cohort).add(metric, draws, basis=cohort.ranked_events)


def _curve(ledger: Ledger, cohort: Scored) -> None:
    cuts = np.unique(np.quantile(cohort.score, CUTS))
    bins = np.searchsorted(cuts, cohort.score, side="right")
    hours, positive = (
        calibration.by_bin(bins, values, cohort.stay, cohort.weights, len(cuts) + 1)
        for values in (np.ones(len(bins)), cohort.label)
    )
    for index in np.unique(bins):
        rows = bins == index
        ledger.add(
            "observed",
            ratio(positive[index], hours[index]),
            x=cohort.score[rows].mean(),
            admissions=np.count_nonzero(np.bincount(cohort.stay[rows])),
            events=np.count_nonzero(np.bincount(cohort.stay[rows & cohort.label])),
        )


def _decision_curve(ledger: Ledger, cohort: Scored) -> None:
    if not cohort.label.any():
        return
    highest = min(0.9, 8 * cohort.label.mean())
    risks = np.unique(_rounded(np.linspace(0, highest, DECISION_POINTS + 1)[1:]))
    curves = calibration.net_benefit(risks, cohort.score, cohort.label, cohort.stay, cohort.weights)
    for metric, curve in zip(("net_benefit", "net_benefit_alert_all"), curves, strict=True):
        for risk, draws in zip(risks, curve, strict=True):
            ledger.add(metric, draws, x=risk)


def _recalibrated(ledger: Ledger, local: Scored, rest: Scored) -> None:
    """A new intercept and slope from the local sample, judged on the other admissions."""
    if local.event.sum() < 2 or not len(rest.score):
        return
    design = np.column_stack([np.ones(len(local.score)), log_odds(local.score)])
    intercept, slope = newton(design, local.label, np.ones((len(design), 1)))[:, 0]
    if np.isfinite(slope):
        _summary(ledger, replace(rest, score=probability(intercept + slope * log_odds(rest.score))))


def _without_silence(cohort: Scored) -> Scored:
    return cohort.during(~np.isnan(cohort.score))


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.3g}") for value in values])
