"""Many control charts, read together so that one cause gives one signal.

Days count from the start of the baseline. Whether a signal is raised on a day depends on nothing
that is known later. Its start and its end are estimates, which later days improve.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from crossward.stats import control
from crossward.stats.control import WEEK
from crossward.stats.logistic import newton, probability

SETTLING = 28  # days after a signal: they date it, and are the least that later days are held to


@dataclass(frozen=True)
class Signal:
    kind: str
    chart: str
    unit: str | None
    raised: int
    since: int  # the steady time before it began on this day
    earliest: int
    start: int
    latest: int
    end: int | None  # the first day that was as before; None while it lasts
    lasting: bool
    left: float | None = None  # of an outage: the share of the usual values that still came
    cleared: int | None = None  # of an outage: the day on which it was seen to be over


@dataclass(frozen=True)
class Chart:
    """One value an admission, on its day. It is known `lag` days later."""

    name: str
    kind: str
    day: np.ndarray
    value: np.ndarray
    lag: int
    shifts: tuple[float, ...]  # that it looks for: in SDs, or for an outcome as odds ratios
    least: int  # values, or for a yes or no, yeses: the baseline runs on until it has so many
    outcome: bool = False
    given: np.ndarray | None = None  # the score that an outcome is adjusted for
    unit: str | None = None
    chance: float = 0  # of a false signal in a year, for each shift

    def of(self, stays: np.ndarray, *, unit: str | None, chance: float) -> "Chart":
        given = None if self.given is None else self.given[stays]
        day, value = self.day[stays], self.value[stays]
        return replace(self, day=day, value=value, given=given, unit=unit, chance=chance)

    def baseline(self, since: int, days: int) -> np.ndarray | None:
        counted = self.day[self.value] if self.value.dtype == bool else self.day
        if len(counted := np.sort(counted[counted >= since])) < self.least:
            return None
        usual = (self.day >= since) & (self.day <= max(since + days - 1, counted[self.least - 1]))
        return usual if np.ptp(self.value[usual] * 1.0) else None

    def risk(self, usual: np.ndarray) -> np.ndarray:
        """Each admission's chance of the outcome, were things as in the baseline."""
        if self.given is None:
            return np.full(len(usual), self.value[usual].mean())
        design = np.column_stack([np.ones(len(usual)), _normal(self.given, usual)])
        once = np.ones((usual.sum(), 1))
        fit = newton(design[usual], self.value[usual], once, ridge=np.array([0, 1.0]))
        return probability(design @ fit[:, 0])

    def traces(self, since: int, baseline: int, days: int) -> Iterator["Trace"]:
        if (usual := self.baseline(since, baseline)) is None:
            return
        size, until = usual.sum(), max(since + baseline, self.day[usual].max() + 1)
        if self.outcome:
            risk = self.risk(usual)
            residual, variance, fitted = self.value - risk, risk * (1 - risk), 2
            shifts = self._discernible(np.log(self.shifts), variance[usual].sum())
            each = [control.risk_adjusted(self.value, risk, odds) for odds in np.exp(shifts)]
        else:
            residual, fitted = _normal(self.value, usual), WEEK
            residual -= control.by_weekday(self.day[usual], residual[usual])[self.day % WEEK]
            if residual[usual].std() < 1e-6:
                return
            variance = np.full(len(usual), residual[usual].var())
            shifts = self._discernible(np.array(self.shifts), size)
            each = [control.tilted(residual, residual[usual], shift) for shift in shifts]
        sums, spread = (np.bincount(self.day, own, days) for own in (residual, variance))
        # One day's patients may be alike, and then they are less evidence than their number.
        alike = max((sums[since:until] ** 2).sum() / spread[since:until].sum(), 1)
        alike *= (size + fitted) / (size - fitted)
        for own in each:
            own, daily = own / alike, size / (until - since)
            doubt = daily * own[usual].std() * np.sqrt(alike / size)
            if (drift := daily * own[usual].mean()) < 0:
                steps = np.bincount(self.day, own, days) * (np.arange(days) >= until)
                level = np.append(np.zeros(self.lag), control.cusum(steps))[:days]
                limit = control.limit(drift, doubt, self.chance)
                yield Trace(self, steps, level, limit, until + self.lag, sums, spread * alike)

    def _discernible(self, shifts: np.ndarray, information: float) -> np.ndarray:
        """A CUSUM climbs from half its shift on, which must be clear of the baseline's error."""
        least = 2 * (0.5 - scipy.special.ndtri(self.chance)) / np.sqrt(information)
        return np.sign(shifts) * np.maximum(np.abs(shifts), least)


@dataclass(frozen=True)
class Trace:
    """A chart's CUSUM for one shift."""

    chart: Chart
    steps: np.ndarray  # by the admissions' day
    level: np.ndarray  # by the day on which it is known
    limit: float
    first: int  # the day from which it can rise
    residual: np.ndarray
    variance: np.ndarray

    @property
    def raised(self) -> int:
        """Past the last day, if it never is."""
        return int(np.append(self.level >= self.limit, True).argmax())

    def signal(self, since: int, raised: int) -> Signal:
        """It has ended once there is as much evidence against it as it took to raise it."""
        chart, seen, end = self.chart, raised - self.chart.lag, None
        if len(back := np.flatnonzero(control.cusum(-self.steps[seen + 1 :]) >= self.limit)):
            end = seen + 1 + int(np.cumsum(self.steps[seen : seen + back[0] + 2]).argmax())
        used = slice(since, min(seen + SETTLING, end or len(self.steps)))
        dates = control.dated(self.residual[used], self.variance[used], seen - since)
        earliest, start, latest = (since + day for day in dates)
        named = chart.kind, chart.name, chart.unit
        return Signal(*named, raised, since, earliest, start, latest, end, end is None)


def changes(
    charts: list[Chart], baseline: int, days: int, restarts: list[int]
) -> tuple[list[Signal], dict[str, np.ndarray]]:
    """The signals, and each site-wide chart's daily CUSUM as a share of its limit.

    After a signal, and on each day of `restarts`, every chart takes a new baseline from then on.
    """
    signals, since, levels = [], 0, dict[str, np.ndarray]()
    while since < days:
        traces = [trace for chart in charts for trace in chart.traces(since, baseline, days)]
        raised = min((trace.raised for trace in traces), default=days)
        restart = min((day for day in restarts if day > since), default=days)
        last = min(raised, restart - 1)
        for trace in (own for own in traces if own.chart.unit is None):
            level = levels.setdefault(trace.chart.name, np.full(days, np.nan))
            drawn = slice(trace.first, last + 1)
            level[drawn] = np.fmax(level[drawn], trace.level[drawn] / trace.limit)
        if raised < restart:
            signals.append(_leader(traces, raised).signal(since, raised))
        since, baseline = last + 1, SETTLING
    return signals, levels


def _leader(traces: list[Trace], day: int) -> Trace:
    """Of the charts that are stirring, the one that tells the cause best."""
    first = next(trace for trace in traces if trace.raised == day)
    stirring = [own for own in traces if own.level[day] >= own.limit / 2]
    # Outcomes given the score move with any cause, so another chart names it if one can.
    plain = [own for own in stirring if own.chart.given is None]
    if first.chart.given is None:
        plain = [own for own in plain if own.chart.kind == first.chart.kind]
    return max(plain or [first], key=lambda trace: trace.level[day])


def _normal(value: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Normal scores by rank in the baseline, so that neither scale nor outliers matter."""
    known = np.sort(value[usual])
    rank = np.searchsorted(known, value) + np.searchsorted(known, value, side="right")
    return scipy.special.ndtri((rank + 1) / (2 * len(known) + 2))
