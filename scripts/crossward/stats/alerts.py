"""Alarm burden: what is sequential is reduced to one row an admission, and then weighted."""

from dataclasses import dataclass

import numpy as np

from crossward.stats.weights import ratio, total

HOURS_IN_100_DAYS = 2400


def sounded(alert: np.ndarray, admission: np.ndarray, hour: np.ndarray, mute: int) -> np.ndarray:
    """The row numbers of the alerts that sound, when each silences the next `mute` hours."""
    rows = np.flatnonzero(alert)
    if not mute or not len(rows):
        return rows
    stay = admission[rows].astype(np.int64)
    time = stay * (int(hour.max()) + mute + 1) + hour[rows]
    heard = np.zeros(len(rows), bool)
    current = np.flatnonzero(np.diff(stay, prepend=-1))
    while len(current):  # every stay steps to its next alert at once
        heard[current] = True
        following = np.searchsorted(time, time[current] + mute, side="right")
        current = following[np.append(stay, -1)[following] == stay[current]]
    return rows[heard]


@dataclass(frozen=True)
class Stays:
    """One value an admission."""

    event: np.ndarray
    hours: np.ndarray
    alerts: np.ndarray
    lead: np.ndarray  # of the first alert in time; NaN if there is none
    first_lead: np.ndarray  # of the first alert before onset, however early
    too_early: np.ndarray

    @property
    def warned(self) -> np.ndarray:
        return ~np.isnan(self.lead)

    @property
    def alerted(self) -> np.ndarray:
        return self.alerts > 0

    def where(self, mask: np.ndarray) -> "Stays":
        return Stays(*(values[mask] for values in vars(self).values()))


def stays(
    heard: np.ndarray, admission: np.ndarray, lead: np.ndarray, event: np.ndarray, window: float
) -> Stays:
    """Reduce alerts to admissions. `lead` is hours to onset; NaN in rows that cannot warn."""

    def first(rows: np.ndarray) -> np.ndarray:
        longest = np.full(len(event), np.nan)
        np.fmax.at(longest, admission[rows], lead[rows])
        return longest

    warnings = heard[~np.isnan(lead[heard])]
    first_lead = first(warnings)
    return Stays(
        event=event,
        hours=np.bincount(admission, minlength=len(event)),
        alerts=np.bincount(admission[heard], minlength=len(event)),
        lead=first(warnings[lead[warnings] <= window]),
        first_lead=first_lead,
        too_early=first_lead > window,
    )


def share_against_the_rest(hit: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(group, draw): each group's share of hits, less the share in the other groups together."""
    hits, sizes = total(groups * hit * 1.0, weights), total(groups * 1.0, weights)
    return ratio(hits, sizes) - ratio(hits.sum(axis=0) - hits, sizes.sum(axis=0) - sizes)
