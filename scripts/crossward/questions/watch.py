"""Has anything changed over time, and when? It is asked first: the others follow its answer."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import date

import numpy as np
import polars as pl

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.asking.tasks import SINCE
from crossward.cohorts.calendar import DAY, LEAST_A_WEEK, Calendar
from crossward.cohorts.records import Records
from crossward.config.alerts import Utility
from crossward.config.monitor import SHORTEST_BASELINE, Monitor
from crossward.ledger import Ledger, Note
from crossward.metrics import Metric, Shown
from crossward.schemas import HOURS, SCORE
from crossward.scorers import Depth
from crossward.stats.changes import SETTLING, Chart, Signal, changes
from crossward.stats.outages import Feed, outages
from crossward.stats.weights import ratio

# Of steady years, the share with a false signal: from the site's charts, its units', its feeds.
AT_THE_SITE, IN_UNITS, IN_FEEDS = 0.025, 0.015, 0.002
FIRST_HOURS = 48  # a stay's scores are taken from these
WELL_DAYS = 3  # and only if it has no onset in these, so that more cases are not more scores
FOLLOW_UP = 7  # days in which an onset counts for the charts of outcomes
LEAST_STAYS = 100  # in the baseline: for a chart of scores, and for a unit to have its own
SHIFTS = 9  # that the charts of one group look for, all told
SCORES = "a score"  # the name of that feed, beside the channels
BASELINE_FROM, BASELINE_UNTIL = (
    Metric(name, label, f"{counts}, in days from 1970", Shown.FREELY, ".0f")
    for name, label, counts in (
        ("baseline_from", "Baseline from", "The baseline's first day"),
        ("baseline_until", "Baseline until", "Its last day"),
    )
)


def run(ledger: Ledger, subject: Subject, *, monitor: Monitor, utility: Utility) -> None:
    rows = ledger.under(analysis="monitor").on(subject.records)
    calendar = Calendar(subject.whole, recorded(subject))
    if reason := _why_not(subject.records, calendar, monitor):
        return rows.withholding(Note(reason)).fact(BASELINE_FROM, np.nan)
    first, baseline, rule = calendar.first or 0, _baseline(calendar, monitor), subject.rule
    if subject.place.is_source and not rule.given:  # that threshold moves with each new month
        early = subject.whole.where(calendar.of_stays < baseline - FOLLOW_UP)
        rule = rule.picked(early.during(early.hour <= DAY * FOLLOW_UP), utility)
    signals, kept = watch(calendar, rule, baseline, share=1 / subject.watched)

    rows.fact(BASELINE_FROM, first)
    rows.fact(BASELINE_UNTIL, first + baseline - 1)
    found = [asdict(own) | {"raised": calendar.known_on(own.raised)} for own in signals]
    for name, array in (kept | {"first": first, "signals": json.dumps(found)}).items():
        ledger.keep(name, np.array(array))
    if settled := [clear_of(own) for own in signals if own.lasting]:
        ledger.keep(SINCE, np.array(first + min(max(settled), calendar.of_stays.max()), "M8[D]"))


def watch(
    calendar: Calendar, rule: Rule, baseline: int, *, share: float = 1
) -> tuple[list[Signal], dict[str, np.ndarray]]:
    """The signals in order; each chart's CUSUM, and each stay's `expected` risk.

    `share` is this model's part of the false signals that a site may raise.
    """
    unit, days = calendar.cohort.admissions["unit"], calendar.days
    early = unit.filter((calendar.of_stays >= 0) & (calendar.of_stays < baseline)).value_counts()
    units = sorted(early.filter(pl.col("count") >= LEAST_STAYS)["unit"]) if len(early) > 1 else []
    groups = {None: np.ones(len(unit), bool)} | {name: (unit == name).to_numpy() for name in units}
    down = outages(list(_feeds(calendar, groups, baseline)), baseline, share * IN_FEEDS)

    # What an outage does to the scores is no further signal.
    calm, restarts = np.ones(days + 1, bool), []
    for own in down:
        calm[own.raised - WELL_DAYS : min(own.cleared or days, own.raised + SETTLING)] = False
        restarts += [own.raised + SETTLING] * ((own.cleared or days) > own.raised + SETTLING)
    charts, expected = [], np.full(len(unit), np.nan)
    for chart, about in _charts(calendar, rule, baseline):
        known = (chart.day >= 0) & (chart.day + chart.lag < days)
        has = about & known & calm[chart.day.clip(0, days)]
        for name, among in groups.items():
            chance = share * (IN_UNITS / len(units) if name else AT_THE_SITE) / SHIFTS
            charts.append(chart.of(has & among, unit=name, chance=chance))
        whole = charts[-len(groups)]
        if whole.given is not None and (usual := whole.baseline(0, baseline)) is not None:
            expected[has] = whole.risk(usual)
    moved, levels = changes(charts, baseline, days, restarts)
    kept = {f"cusum {name}": level for name, level in levels.items()}
    kept |= {"charts": np.array([*levels], str), "expected": expected}
    return sorted([*down, *moved], key=lambda signal: signal.raised), kept


def clear_of(signal: Signal) -> int:
    """The first day surely after it: it also shows in the stays that began just before."""
    return signal.latest + FIRST_HOURS // DAY


def signals_of(subject: Subject) -> list[Signal]:
    """What was found, with `raised` as the day on which an export could first show it."""
    return [Signal(**own) for own in json.loads(str(subject.kept(WATCH, "signals")))]


def recorded(subject: Subject) -> dict[str, np.ndarray]:
    """For each channel, which of the model's hours have a value. A given model has its own."""
    cohort, stored = subject.whole, subject.records.table("hours")
    channels = stored.drop(*HOURS, pl.selectors.starts_with(SCORE)).collect_schema().names()
    if not channels:
        return {}
    hours = pl.LazyFrame(
        {"admission": cohort.admissions["admission"].gather(cohort.stay), "hour": cohort.hour}
    )
    valued = stored.select("admission", "hour", pl.col(channels).is_not_null())
    table = hours.join(valued, ["admission", "hour"], "left", maintain_order="left").collect()
    return {name: table[name].fill_null(False).to_numpy() for name in channels}


def _feeds(
    calendar: Calendar, groups: dict[str | None, np.ndarray], baseline: int
) -> Iterator[Feed]:
    for name, hours in ({SCORES: calendar.scored} | calendar.recorded).items():
        rows = np.flatnonzero(hours & (calendar.of_hours >= 0))
        day, stay = calendar.of_hours[rows], calendar.cohort.stay[rows]
        for unit, among in groups.items():
            own = among[stay]
            yield Feed.of(name, unit, day[own], stay[own], (baseline, calendar.days))


def _charts(calendar: Calendar, rule: Rule, baseline: int) -> Iterator[tuple[Chart, np.ndarray]]:
    """Each with a value for every stay, and the stays that it is about."""
    cohort, day = calendar.cohort, calendar.of_stays
    size, scored = len(day), calendar.scored
    usual = np.abs(cohort.score[scored & (calendar.of_hours < baseline)])
    scale = np.quantile(usual[usual > 0], 0.1) if usual.any() else 1
    score = np.arcsinh(cohort.score / scale)  # like a logarithm, but it takes 0 and below

    def mean(hours: np.ndarray) -> np.ndarray:
        stay = cohort.stay[hours]
        return ratio(np.bincount(stay, score[hours], size), np.bincount(stay, minlength=size))

    level = mean(scored & (cohort.hour <= FIRST_HOURS))
    ahead = mean(scored & cohort.label & (cohort.to_onset > 0))
    holding = rule.holds(cohort) & scored & (cohort.hour <= FIRST_HOURS)
    alerted = np.bincount(cohort.stay[holding], minlength=size) > 0
    has, event = ~np.isnan(level), cohort.onset <= DAY * FOLLOW_UP
    well = has & ~(cohort.onset <= DAY * WELL_DAYS)
    onsets = calendar.at(np.arange(size), cohort.onset)
    scores = Chart(
        "score", "scores", day, level, lag=WELL_DAYS, shifts=(0.25, -0.25), least=LEAST_STAYS
    )
    events = Chart(
        "events", "event_rate", day, event, lag=FOLLOW_UP, shifts=(2, 0.5), least=25, outcome=True
    )
    cases = Chart("cases", "performance", onsets, ahead, lag=FOLLOW_UP, shifts=(-0.5,), least=50)
    yield scores, well
    yield replace(scores, name="alerts", value=alerted, least=30), well
    yield events, has
    yield cases, ~np.isnan(ahead)
    yield replace(events, name="adjusted", kind="performance", given=level), has


def _baseline(calendar: Calendar, monitor: Monitor) -> int:
    if isinstance(monitor.baseline, date):
        return (monitor.baseline - date(1970, 1, 1)).days + 1 - (calendar.first or 0)
    return monitor.baseline


def _why_not(records: Records, calendar: Calendar, monitor: Monitor) -> str | None:
    if monitor.every == "never":
        return "the config turns it off"
    if records.days is None:
        if records.admissions["admitted"].null_count():
            return "its stays have no dates, or too many lack one"
        return "its dates span decades, so each patient’s have been shifted"
    if calendar.first is None:
        return f"it never has {LEAST_A_WEEK} new stays with a score in one week"
    if (baseline := _baseline(calendar, monitor)) < SHORTEST_BASELINE:
        return f"it has under {SHORTEST_BASELINE} days of scores by the end of the baseline"
    if calendar.days <= baseline:
        return f"its data end within the baseline of {baseline} days"
    return None


WATCH = Question(
    "watch",
    run,
    depth=Depth.BASELINE,
    when=lambda scorer, place: place.dated,
    needs=Need.RULE,
    watches=True,
)
