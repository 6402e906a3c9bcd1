"""Alerts in time: what is sequential is reduced to one row an admission, and then weighted."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from crossward.stats.weights import ratio, total

HOURS_IN_100_DAYS = 2400
STAY_BITS = 39  # of ticks: many years, which no stay and its mute can fill
TICKS = 3_600_000  # in an hour. Times are compared in whole ticks, so that a boundary is exact


class Timeline(NamedTuple):
    """Scores at their own times, in order of stay and time. None is missing."""

    stay: np.ndarray
    slot: np.ndarray  # the row of its hour, among the cohort's hours
    time: np.ndarray  # in hours from the start of the stay
    score: np.ndarray
    fresh: np.ndarray  # false where an earlier score only still stands
    clock: np.ndarray  # from `one_clock`, kept because every threshold needs it

    @classmethod
    def of(
        cls,
        stay: np.ndarray,
        slot: np.ndarray,
        time: np.ndarray,
        score: np.ndarray,
        fresh: np.ndarray,
    ) -> "Timeline":
        return cls(stay, slot, time, score, fresh, one_clock(stay, time))

    @classmethod
    def hourly(cls, stay: np.ndarray, hour: np.ndarray, score: np.ndarray) -> "Timeline":
        slot = np.flatnonzero(~np.isnan(score))
        return cls.of(stay[slot], slot, hour[slot] * 1.0, score[slot], np.ones(len(slot), bool))

    def take(self, rows: np.ndarray) -> "Timeline":
        return Timeline(*(values[rows] for values in self))

    def running(self, consecutive: int) -> np.ndarray:
        """The lowest of each score and those just before it; -inf while a stay has too few."""
        if consecutive == 1:
            return self.score
        fresh = slice(None) if self.fresh.all() else self.fresh
        score, stay = self.score[fresh], self.stay[fresh]
        lowest = score.copy()
        for back in range(1, min(consecutive, len(score) + 1)):
            earlier = np.where(stay[back:] == stay[:-back], score[:-back], -np.inf)
            np.minimum(lowest[back:], earlier, out=lowest[back:])
            lowest[back - 1] = -np.inf
        return lowest if len(lowest) == len(self.score) else lowest[self.fresh.cumsum() - 1]

    def by_hour(self, values: np.ndarray, hours: int) -> np.ndarray:
        """Each hour's highest; NaN where it has none."""
        highest = np.full(hours, np.nan)
        starts = np.flatnonzero(np.diff(self.slot, prepend=-1))
        highest[self.slot[starts]] = np.fmax.reduceat(values, starts)
        return highest


def ticks(hours: np.ndarray | float) -> np.ndarray:
    """As floats, which hold them exactly and can be NaN."""
    return np.round(np.multiply(hours, float(TICKS)))


def one_clock(stay: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Ticks that rise through a stay, and then on into the next."""
    return (
        (stay.astype(np.int64) << STAY_BITS) + ticks(time).astype(np.int64) + 2 ** (STAY_BITS - 2)
    )


def sounded(timeline: Timeline, holds: np.ndarray, mute: float) -> np.ndarray:
    """The rows at which an alert sounds: over `mute` hours after the last, and one an hour."""
    rows = np.flatnonzero(holds)
    if not mute or not len(rows):
        return rows[np.diff(timeline.slot[rows], prepend=-1) != 0]
    clock, heard = np.append(timeline.clock[rows], np.iinfo(np.int64).max), []
    slot = timeline.slot[rows] if mute < 1 else None
    current = np.flatnonzero(np.diff(clock[:-1] >> STAY_BITS, prepend=-1))
    while len(current):  # every stay steps to its next alert at once
        heard.append(current)
        following = np.searchsorted(clock, clock[current] + int(ticks(mute)), side="right")
        if slot is not None:
            following = np.maximum(following, np.searchsorted(slot, slot[current], side="right"))
        current = following[clock[following] >> STAY_BITS == clock[current] >> STAY_BITS]
    return rows[np.sort(np.concatenate(heard))]


class Heard(NamedTuple):
    """One value an alert that sounded."""

    stay: np.ndarray
    time: np.ndarray
    lead: np.ndarray  # hours to onset; NaN without an onset, and once it has come


@dataclass(frozen=True)
class Stays:
    """One value an admission."""

    event: np.ndarray
    other: np.ndarray  # it has no event; in one unit's view, a case of another unit is neither
    hours: np.ndarray
    alerts: np.ndarray
    forecasts: np.ndarray  # its alerts, without those from onset on
    true_alerts: np.ndarray  # those within the window before onset
    lead: np.ndarray  # of the first alert in time; NaN if there is none
    window_lead: np.ndarray  # of the first alert within the window, however late
    first_lead: np.ndarray  # of the first alert before onset, however early
    too_early: np.ndarray
    over_treatment: np.ndarray  # hours from the first alert in time to treatment; inf if none came

    @property
    def warned(self) -> np.ndarray:
        return self.event & ~np.isnan(self.lead)

    @property
    def alerted(self) -> np.ndarray:
        return self.alerts > 0

    @property
    def flagged(self) -> np.ndarray:
        """Alerted before any onset."""
        return self.forecasts > 0

    def where(self, mask: np.ndarray) -> "Stays":
        return Stays(*(getattr(self, each.name)[mask] for each in fields(self)))

    def within(self, there: "Stays", event: np.ndarray, hours: np.ndarray) -> "Stays":
        """One unit's view: the alerts and hours there, and the cases whose onset was there."""
        leads = ("lead", "window_lead", "first_lead", "over_treatment")
        return replace(
            there,
            event=event,
            hours=hours,
            too_early=self.too_early & event,
            **{name: np.where(event, getattr(self, name), np.nan) for name in leads},
        )


def stays(
    heard: Heard,
    *,
    hours: np.ndarray,
    onset: np.ndarray,
    treated: np.ndarray,
    window: float,
    least_warning: float = 0,
) -> Stays:
    """Reduce alerts to admissions. `onset` and `treated` are NaN where there is none."""
    event, ahead = ~np.isnan(onset), ticks(heard.lead)
    within = ahead <= ticks(window)
    in_time = within & (ahead >= ticks(least_warning))

    def count(alerts: np.ndarray) -> np.ndarray:
        return np.bincount(heard.stay[alerts], minlength=len(event))

    def highest(values: np.ndarray, alerts: np.ndarray) -> np.ndarray:
        found = np.full(len(event), np.nan)
        np.fmax.at(found, heard.stay[alerts], values[alerts])
        return found

    before = ~np.isnan(ahead)
    first_in_time = -highest(-heard.time, in_time)
    return Stays(
        event=event,
        other=~event,
        hours=hours,
        alerts=np.bincount(heard.stay, minlength=len(event)),
        forecasts=count(before | ~event[heard.stay]),
        true_alerts=count(within),
        lead=highest(heard.lead, in_time),
        window_lead=highest(heard.lead, within),
        first_lead=highest(heard.lead, before),
        too_early=count(before & ~within) > 0,
        over_treatment=ticks(np.where(np.isnan(treated), np.inf, treated) - first_in_time) / TICKS,
    )


def share_against_the_rest(hits: np.ndarray, among: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(group, draw): each group's share of hits, less the share in the other groups together."""
    hits, sizes = total(hits * 1.0, weights), total(among * 1.0, weights)
    return ratio(hits, sizes) - ratio(hits.sum(axis=0) - hits, sizes.sum(axis=0) - sizes)
