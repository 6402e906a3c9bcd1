"""Alerts in time: what is sequential is reduced to one row an admission, and then weighted."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from crossward.stats.weights import ratio, total

HOURS_IN_100_DAYS = 2400
TICKS = 3_600_000  # in an hour. Times are compared in whole ticks, so that a boundary is exact


class Timeline(NamedTuple):
    """Scores at their own times, in order of stay and time. None is missing."""

    stay: np.ndarray
    slot: np.ndarray  # the row of its hour, among the cohort's hours
    time: np.ndarray  # in hours from the start of the stay
    score: np.ndarray
    fresh: np.ndarray  # false where an earlier score only still stands

    @classmethod
    def hourly(cls, stay: np.ndarray, hour: np.ndarray, score: np.ndarray) -> "Timeline":
        slot = np.flatnonzero(~np.isnan(score))
        return cls(stay[slot], slot, hour[slot] * 1.0, score[slot], np.ones(len(slot), bool))

    def take(self, rows: np.ndarray) -> "Timeline":
        return Timeline(*(values[rows] for values in self))

    def running(self, consecutive: int) -> np.ndarray:
        """The lowest of each score and those just before it; -inf while a stay has too few."""
        if consecutive == 1:
            return self.score
        score, stay = self.score[self.fresh], self.stay[self.fresh]
        lowest = score.copy()
        for back in range(1, min(consecutive, len(score) + 1)):
            earlier = np.where(stay[back:] == stay[:-back], score[:-back], -np.inf)
            np.minimum(lowest[back:], earlier, out=lowest[back:])
            lowest[back - 1] = -np.inf
        return np.append(-np.inf, lowest)[self.fresh.cumsum()]

    def by_hour(self, values: np.ndarray, hours: int) -> np.ndarray:
        """Each hour's highest; NaN where it has none."""
        highest = np.full(hours, np.nan)
        np.fmax.at(highest, self.slot, values)
        return highest


def ticks(hours: np.ndarray | float) -> np.ndarray:
    """As floats, which hold them exactly and can be NaN."""
    return np.round(np.multiply(hours, TICKS))


def sounded(timeline: Timeline, holds: np.ndarray, mute: float) -> np.ndarray:
    """The rows at which an alert sounds: over `mute` hours after the last, and one an hour."""
    rows = np.flatnonzero(holds)
    slot = timeline.slot[rows]
    if not mute or not len(rows):
        return rows[np.diff(slot, prepend=-1) != 0]
    stay, time, quiet = (
        timeline.stay[rows].astype(np.int64),
        ticks(timeline.time[rows]),
        ticks(mute),
    )
    clock = stay * int(np.ptp(time) + quiet + 1) + (time - time.min()).astype(np.int64)
    heard, stays = np.zeros(len(rows), bool), np.append(stay, -1)
    current = np.flatnonzero(np.diff(stay, prepend=-1))
    while len(current):  # every stay steps to its next alert at once
        heard[current] = True
        following = np.searchsorted(clock, clock[current] + int(quiet), side="right")
        if mute < 1:
            following = np.maximum(following, np.searchsorted(slot, slot[current], side="right"))
        current = following[stays[following] == stay[current]]
    return rows[heard]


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
