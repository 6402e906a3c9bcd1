"""Days on which far fewer values came than is usual for the weekday.

Values are counted, and not shared out over patients' hours: when a feed is down, an export may
lack the patients too.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crossward.stats import control
from crossward.stats.changes import SETTLING, Signal
from crossward.stats.control import WEEK, YEAR

FALL = 1 / 3  # what is looked for: this share of the usual values
NEARLY_NONE = 0.1  # with more than this share left, it takes a week to signal
TOGETHER = 14  # days: feeds that fail so close to each other are one outage


@dataclass(frozen=True)
class Feed:
    """The scores, or one channel, at the site or in one unit."""

    name: str
    unit: str | None
    count: np.ndarray  # hours with a value, on each day
    lumps: float  # the variance of a long count over its mean, since each stay brings many

    @classmethod
    def of(
        cls, name: str, unit: str | None, day: np.ndarray, stay: np.ndarray, span: tuple[int, int]
    ) -> "Feed":
        """`span` is the days in the baseline, and in all."""
        each = np.bincount(stay[day < span[0]]).astype(float)
        count = np.bincount(day, minlength=span[1])[: span[1]]
        return cls(name, unit, count, (each**2).sum() / max(each.sum(), 1))

    def outages(self, baseline: int, limit: float) -> Iterator[Signal]:
        day = np.arange(len(self.count))
        known = slice(WEEK, baseline)  # an export may start with empty beds
        if not self.count[known].any():
            return
        usual = control.by_weekday(day[known], self.count[known])[day % WEEK]
        lumps = max(self.lumps, ((self.count - usual)[known] ** 2).sum() / usual[known].sum())
        steps = (self.count * np.log(FALL) + usual * (1 - FALL)) / lumps
        # A holiday thins a few days, as does the end of an export that has only finished stays.
        steps = np.where(self.count > NEARLY_NONE * usual, steps.clip(max=limit / WEEK), steps)
        since = baseline
        while (raised := _passing(steps, since, limit)) is not None:
            start = since + int(np.append(0, np.cumsum(steps[since:raised])).argmin())
            back, end = _passing(-steps, raised + 1, limit), None
            if back is not None:
                end = raised + 1 + int(np.cumsum(steps[raised : back + 1]).argmax())
            left = self.count[start:end].sum() / usual[start:end].sum()
            lasting = end is None and len(day) > raised + SETTLING
            dates = raised, 0, start - 1, start, start + 1, end
            yield Signal("outage", self.name, self.unit, *dates, lasting, float(left), back)
            since = len(day) if back is None else back + 1


def outages(feeds: list[Feed], baseline: int, chance: float) -> list[Signal]:
    """Feeds that fail together give one signal, in the name of the first to show it."""
    limit = np.log(len(feeds) * YEAR / chance)
    found: list[Signal] = []
    each = (signal for feed in feeds for signal in feed.outages(baseline, limit))
    for new in sorted(each, key=lambda signal: signal.raised):
        if not any(_one_cause(old, new) for old in found):
            found.append(new)
    return found


def _one_cause(old: Signal, new: Signal) -> bool:
    overlap = old.cleared is None or new.start < old.cleared
    return overlap and abs(new.start - old.start) <= TOGETHER


def _passing(steps: np.ndarray, since: int, limit: float) -> int | None:
    over = np.flatnonzero(control.cusum(steps[since:]) >= limit)
    return since + int(over[0]) if len(over) else None
