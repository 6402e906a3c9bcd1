"""What happened in each period, and how large is each signal?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from crossward.alerting import NO_THRESHOLD, Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.calendar import DAY, Calendar, days_of
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts
from crossward.config.monitor import Monitor
from crossward.ledger import Ledger
from crossward.metrics import AUROC, PERCENT, Metric, Shown, rate
from crossward.questions.describe import EVENT_SHARE
from crossward.questions.discrimination import SCORED_HOURS
from crossward.questions.measures import (
    ALERT_RATE,
    MEASURES,
    SENSITIVITY,
    add_ratio,
    measure,
)
from crossward.questions.watch import FOLLOW_UP, WATCH, recorded, signals_of
from crossward.scorers import Depth
from crossward.stats.alerts import Stays
from crossward.stats.changes import Signal
from crossward.stats.weights import quantile, ratio, total

PERIOD, SIGNAL, BEFORE, AFTER = "period", "signal", "before", "after"
LENGTHS = {"week": "1w", "month": "1mo", "quarter": "1q"}
MOST_UNITS = 10  # the largest have charts by period; all are watched for signals
MEAN_SCORE = Metric("mean_score", "Mean score", "Over scored hours", Shown.AS_MEAN, ".3g")
PEAK_SCORE = Metric(
    "median_peak_score", "Median peak score", "Of each stay's riskiest score", Shown.AS_MEAN, ".3g"
)
RECORDED = Metric(
    "recorded_share",
    "Hours with a value",
    "`recorded_share:<channel>`: of the hours that count",
    Shown.AS_MEAN,
    PERCENT,
)
AGAINST_BASELINE = rate(
    "observed_over_baseline",
    "Observed / expected",
    f"Onsets within {FOLLOW_UP} days, over those that the same scores brought in the baseline",
    ".2f",
)
CUSUM = rate("cusum", "CUSUM", "`cusum:<chart>`: its highest in a period, over its limit", ".2f")
STILL_OPEN = Metric("open_stays", "Stays still open", "When the data ended", Shown.AS_COUNT, ",.0f")
LEFT = Metric(
    "share_left", "Values left", "In an outage, of the usual number", Shown.AS_MEAN, ".0%"
)
START, DETECTED, END = DATES = tuple(
    Metric(name, label, f"{counts}, in days from 1970", Shown.FREELY, ".0f")
    for name, label, counts in (
        ("signal_start", "Began", "The day on which a change most likely began"),
        ("signal_detected", "Detected", "The first day on which an export could have shown it"),
        ("signal_end", "Ended", "The first day that was as before"),
    )
)
LASTING = Metric("signal_lasting", "Lasting", "1 if the verdict is of the time since", Shown.FREELY)
OF_OUTCOMES = [SENSITIVITY, *(own for own in MEASURES if own.name == "alert_ppv")]


@dataclass(frozen=True)
class Figures:
    """What is charted, for any of a cohort's admissions."""

    cohort: Scored
    rule: Rule
    stays: Stays
    expected: np.ndarray
    recorded: dict[str, np.ndarray]
    still_open: np.ndarray

    def add(self, ledger: Ledger, among: np.ndarray, *, in_full: bool = True) -> None:
        """Stays that are still open may yet have an onset, so no figure of outcomes has them."""
        cohort, sign = self.cohort, self.rule.sign
        rows, weights = self._on(ledger, among), cohort.weights[among]
        for metric, (value, per) in self._sums.items():
            if in_full or metric in (MEAN_SCORE, SCORED_HOURS):
                _ratio(rows, metric, value[among], per[among], weights)
        measure([self._ruled(rows)], [self.stays.where(among)], weights, [ALERT_RATE])
        if in_full:
            peak = self._peak[among]
            rows.add(PEAK_SCORE, sign * quantile(peak, weights, 0.5), basis=np.isfinite(peak).sum())
        closed = among & ~self.still_open
        if not cohort.event.any() or not closed.any():
            return
        rows, weights = self._on(ledger, closed), cohort.weights[closed]
        _ratio(rows, EVENT_SHARE, cohort.event[closed], np.ones(closed.sum()), weights)
        measure([self._ruled(rows)], [self.stays.where(closed)], weights, OF_OUTCOMES)
        if in_full:
            part, expected = cohort.where(closed), np.nan_to_num(self.expected[closed])
            rows.add(AUROC, part.ranking().auroc(weights), basis=part.ranked_events)
            observed = (part.onset <= DAY * FOLLOW_UP) & (expected > 0)
            _ratio(rows, AGAINST_BASELINE, observed, expected, weights)

    def _ruled(self, ledger: Ledger) -> Ledger:
        return ledger.withholding(NO_THRESHOLD if np.isnan(self.rule.threshold) else None)

    def _on(self, ledger: Ledger, among: np.ndarray) -> Ledger:
        return ledger.under(admissions=int(among.sum()), events=int(self.cohort.event[among].sum()))

    @cached_property
    def _sums(self) -> dict[Metric, tuple[np.ndarray, np.ndarray]]:
        cohort = self.cohort

        def by_stay(values: np.ndarray) -> np.ndarray:
            return np.bincount(cohort.stay, values, len(cohort.admissions))

        scored = by_stay(~np.isnan(cohort.score))
        return {
            MEAN_SCORE: (self.rule.sign * by_stay(np.nan_to_num(cohort.score)), scored),
            SCORED_HOURS: (scored, cohort.lengths),
            **{
                RECORDED.about(n): (by_stay(own), cohort.lengths)
                for n, own in self.recorded.items()
            },
        }

    @cached_property
    def _peak(self) -> np.ndarray:
        peak = np.full(len(self.cohort.admissions), np.nan)
        np.fmax.at(peak, self.cohort.stay, self.cohort.score)
        return peak


def run(ledger: Ledger, subject: Subject, *, monitor: Monitor, alerts: Alerts) -> None:
    if (first := subject.kept(WATCH, "first")) is None:
        return
    whole, rule = subject.all_along.whole, subject.rule
    figures = Figures(
        whole.by_hour(),
        rule,
        rule.stays(whole, alerts),
        np.asarray(subject.kept(WATCH, "expected")),
        recorded(subject.all_along),
        Calendar(whole, {}).still_open,
    )
    ledger = ledger.on(subject.all_along.records)
    ledger.under(analysis="monitor").fact(STILL_OPEN, int(figures.still_open.sum()))
    _periods(ledger.under(analysis=PERIOD), subject, figures, int(first), LENGTHS[monitor.every])
    _signals(ledger.under(analysis=SIGNAL), figures, signals_of(subject), int(first))


def _periods(ledger: Ledger, subject: Subject, figures: Figures, first: int, length: str) -> None:
    """By the day of admission. `x` is a period's first day."""
    admissions = figures.cohort.admissions
    period = days_of(admissions["admitted"].dt.truncate(length))
    period = np.where(days_of(admissions["admitted"]) >= first, period, np.nan)
    units = (
        admissions["unit"].value_counts().sort("count", "unit", descending=[True, False])["unit"]
    )
    for x in np.unique(period[~np.isnan(period)]):
        figures.add(ledger.under(x=x), period == x)
        for unit in sorted(units[:MOST_UNITS]) if len(units) > 1 else ():
            if (among := (period == x) & (admissions["unit"] == unit).to_numpy()).any():
                figures.add(ledger.under(x=x, subgroup=f"unit={unit}"), among, in_full=False)
    for chart in np.asarray(subject.kept(WATCH, "charts")):
        level = np.asarray(subject.kept(WATCH, f"cusum {chart}"))
        days = pl.Series(first + np.arange(len(level))).cast(pl.Date)
        known = days_of(days.dt.truncate(length))
        for x in np.unique(known[~np.isnan(level)]):
            ledger.fact(CUSUM.about(chart), np.nanmax(level[known == x]), x=x)


def _signals(ledger: Ledger, figures: Figures, signals: list[Signal], first: int) -> None:
    """Each one's policy is like `scores 1`. Its size is in the figures before and after it."""
    admissions = figures.cohort.admissions
    day = days_of(admissions["admitted"]) - first
    for number, own in enumerate(signals, 1):
        subgroup = f"unit={own.unit}" if own.unit else "all"
        rows = ledger.under(policy=f"{own.kind} {number}", subgroup=subgroup)
        for metric, value in ((START, own.start), (DETECTED, own.raised), (END, own.end)):
            if value is not None:
                rows.fact(metric, first + value)
        rows.fact(LASTING, own.lasting)
        if own.left is not None:
            rows.fact(LEFT.about(own.chart), own.left)
            continue
        later = (other.start for other in signals if other.lasting and other.start > own.start)
        end = min([own.end or np.inf, *later])
        there = (admissions["unit"] == own.unit).to_numpy() if own.unit else True
        for side, (since, until) in {
            BEFORE: (own.since, own.earliest),
            AFTER: (own.start, end),
        }.items():
            if (among := there & (day >= since) & (day < until)).any():
                figures.add(rows.under(versus=side), among, in_full=own.kind == "performance")


def _ratio(
    ledger: Ledger, metric: Metric, value: np.ndarray, per: np.ndarray, weights: np.ndarray
) -> None:
    draws = ratio(*total(np.array([value, per], float), weights))
    add_ratio(ledger, metric, draws, int(np.count_nonzero(value)), int(np.count_nonzero(per)))


PERIODS = Question(
    "periods",
    run,
    depth=Depth.BASELINE,
    when=WATCH.when,
    needs=Need.RULE,
    after=(WATCH,),
    shares="alerts",
)
