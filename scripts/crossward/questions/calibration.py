"""Are the scores still the probabilities that they claim to be?"""

from dataclasses import replace

import numpy as np

from crossward.asking.question import Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.scored import Scored
from crossward.errors import InputError
from crossward.ledger import Ledger
from crossward.metrics import PERCENT, Metric, Shown, rate
from crossward.scorers import Depth
from crossward.stats import calibration
from crossward.stats.logistic import log_odds, newton, probability
from crossward.stats.utility import shortened
from crossward.stats.weights import ratio

# Shares of hours that cut the bins: finer among high scores, where the events are.
CUTS = (0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98)
DECISION_POINTS = 12
SUMMARY = (
    rate("brier", "Brier score", "The mean squared error of the risk, by hour", ".4f"),
    rate("observed_expected", "Observed / expected", "Positive hours, over the summed risk", ".2f"),
    rate("calibration_intercept", "Intercept", "The shift in log-odds that fits best", "+.2f"),
    rate("calibration_slope", "Slope", "The factor on the log-odds that fits best", ".2f"),
)
OBSERVED = Metric(
    "observed", "Observed risk", "Positive hours, of those in a bin of risk", Shown.AS_BIN, PERCENT
)
NET_BENEFIT = (
    rate("net_benefit", "Net benefit", "True alerts less false ones at a risk's odds, by hour"),
    rate("net_benefit_alert_all", "Net benefit, always alerting", "The same, alerting every hour"),
)


def refuse_other_scale(model: str, place: str, score: np.ndarray) -> None:
    if ((score < 0) | (score > 1)).any():
        raise InputError(
            f"models.{model}: its scores at {place!r} go outside 0 to 1. "
            "Remove `probability: true`, or rescale them."
        )


def run(ledger: Ledger, subject: Subject, *, local_admissions: int) -> None:
    refuse_other_scale(ledger.keys["model"], subject.whole.name, subject.whole.score)
    ledger, cohort = ledger.under(analysis="calibration"), subject.scored.where_scored()
    if len(cohort.score):
        _summary(ledger, cohort)
        _curve(ledger.on(cohort), cohort)
        _decision_curve(ledger.under(analysis="decision_curve").on(cohort), cohort)
    if not subject.place.is_source:
        local = splits.local_sample(cohort.design, cohort.admissions, local_admissions)
        _recalibrated(
            ledger.under(policy="recalibrated"), cohort.where(local), cohort.where(~local)
        )


def _summary(ledger: Ledger, cohort: Scored) -> None:
    summary = calibration.summary(cohort.score, cohort.label, cohort.stay, cohort.weights)
    for metric in SUMMARY:
        ledger.on(cohort).add(metric, summary[metric.name], basis=cohort.ranked_events)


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
            OBSERVED,
            ratio(positive[index], hours[index]),
            x=cohort.score[rows].mean(),
            admissions=np.count_nonzero(np.bincount(cohort.stay[rows])),
            events=np.count_nonzero(np.bincount(cohort.stay[rows & cohort.label])),
        )


def _decision_curve(ledger: Ledger, cohort: Scored) -> None:
    if not cohort.label.any():
        return
    highest = min(0.9, 8 * cohort.label.mean())
    risks = shortened(np.linspace(0, highest, DECISION_POINTS + 1)[1:])
    curves = calibration.net_benefit(risks, cohort.score, cohort.label, cohort.stay, cohort.weights)
    for metric, curve in zip(NET_BENEFIT, curves, strict=True):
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


CALIBRATION = Question(
    "calibration",
    run,
    depth=Depth.BASELINE,
    when=lambda scorer, place: scorer.probability,
    shares="ranking",
)
