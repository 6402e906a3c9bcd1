"""How many alerts will a ward hear in a day and in a shift, when, and how many are repeats?"""

import numpy as np
from pydantic import Field

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.groups import UNIT, partitions
from crossward.config.alerts import Alerts
from crossward.config.base import Section
from crossward.ledger import Ledger
from crossward.metrics import PERCENT, Metric, Shown, rate
from crossward.questions.measures import ALERTED, add_ratio
from crossward.scorers import Depth
from crossward.stats.alerts import TICKS, Stays, ticks
from crossward.stats.weights import ratio, total

SHIFTS_A_DAY = 2
IN_A_WARD = (
    rate(
        "ward_alerts_per_day",
        "Alerts a day, in the ward",
        "In a full ward of `workload.beds`",
        ",.1f",
    ),
    rate("ward_alerts_per_shift", "Alerts a shift, in the ward", "The same, in 12 hours", ",.1f"),
)
AS_IT_WAS = (
    rate("alerts_per_day", "Alerts a day, as it was", "Alerts, over the days covered", ",.1f"),
    rate("alerts_per_shift", "Alerts a shift, as it was", "The same, in 12 hours", ",.1f"),
)
REPEATS = rate(
    "repeat_share",
    "Alerts that are repeats",
    "Alerts that are not the stay's first (in a unit, its first there), of all alerts",
    PERCENT,
    reveals=ALERTED,
)
BY_HOUR = Metric(
    "alerts_by_hour_of_day",
    "Share of alerts",
    "The share of alerts that sound in the hour from `x` o'clock",
    Shown.AS_HISTOGRAM,
    PERCENT,
)


class Workload(Section):
    """The ward that the alerts a day and a shift are given for."""

    beds: int = Field(30, ge=1, le=100_000)
    """Its occupied beds."""


def run(ledger: Ledger, subject: Subject, *, alerts: Alerts, workload: Workload) -> None:
    cohort, days = subject.scored, subject.records.days
    # The test part of a source has only its share of each day's admissions.
    days = days and days * len(cohort.admissions) / len(subject.records.admissions)
    ledger, units = ledger.under(analysis="workload"), partitions(cohort).get(UNIT, [])
    for policy, rule in subject.rule.by_policy.items():
        rows = rule.rows(ledger, policy)
        _load(rows.on(cohort), rule.stays(cohort, alerts), cohort.weights, workload.beds, days)
        for unit, stay in zip(units, rule.by_group(cohort, alerts, units), strict=True):
            _load(unit.rows(rows), stay, cohort.weights[unit.mask], workload.beds, days)
    if days:
        heard = subject.rule.heard(cohort)
        admitted = cohort.admissions["admitted"].dt.epoch("ms").to_numpy()
        clock = (admitted[heard.stay] + ticks(heard.time)) // TICKS % 24
        counts = np.bincount(clock[~np.isnan(clock)].astype(int), minlength=24)
        rows = subject.rule.rows(ledger.under(analysis="hour_of_day"), "frozen").on(cohort)
        for hour, share in enumerate(ratio(counts, counts.sum())):
            rows.fact(BY_HOUR, share, basis=len(np.unique(heard.stay)), x=hour)


def _load(ledger: Ledger, stay: Stays, weights: np.ndarray, beds: int, days: float | None) -> None:
    alerts, hours, alerted = total(np.stack([stay.alerts, stay.hours, stay.alerted]) * 1.0, weights)
    counts = int(stay.alerted.sum()), len(weights)
    daily = {IN_A_WARD: 24 * beds * ratio(alerts, hours)} | (
        {AS_IT_WAS: alerts / days} if days else {}
    )
    for (day, shift), draws in daily.items():
        add_ratio(ledger, day, draws, *counts)
        add_ratio(ledger, shift, draws / SHIFTS_A_DAY, *counts)
    add_ratio(ledger, REPEATS, 1 - ratio(alerted, alerts), int((stay.alerts > 1).sum()), counts[0])


WORKLOAD = Question("workload", run, depth=Depth.FULL, needs=Need.RULE, shares="alerts")
