"""A cohort's stays and hours as days of the calendar, with nothing that hindsight could change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from crossward.cohorts.scored import Scored

DAY, SHIFT = 24, 12  # hours
LEAST_A_WEEK = 5
LATELY = 28  # days
PROMPT = 48  # hours: a stay's first value, if it comes by then, shows that the export has that day


def days_of(times: pl.Series) -> np.ndarray:
    """Counted from 1970."""
    return times.dt.epoch("d").to_numpy()


@dataclass(frozen=True)
class Calendar:
    """Day 0 is the first from which new stays regularly have a score."""

    cohort: Scored
    recorded: dict[str, np.ndarray]  # for each channel, the hours that have a value

    @cached_property
    def scored(self) -> np.ndarray:
        """The hours with a score of their own, and not one that only still stands."""
        timeline, hours = self.cohort.timeline, np.zeros(len(self.cohort.hour), bool)
        hours[timeline.slot[timeline.fresh]] = True
        return hours

    @cached_property
    def first(self) -> int | None:
        """Day 0, counted from 1970. A few stays from long before the others do not set it."""
        days = np.sort(self._opening(self.scored))

        def in_week(later: int) -> np.ndarray:
            return np.searchsorted(days, days + 7 * (later + 1)) - np.searchsorted(
                days, days + 7 * later
            )

        regular = days[(in_week(0) >= LEAST_A_WEEK) & (2 * in_week(0) >= in_week(3))]
        return int(regular[0]) if len(regular) else None

    @cached_property
    def witnessed(self) -> np.ndarray:
        """The days with a new stay. Each shows that the export holds all days before it.

        A few stays long after the others show no such thing: their year may be mistyped.
        """
        valued = np.any([self.scored, *self.recorded.values()], axis=0)
        blank = np.bincount(self.cohort.stay[valued], minlength=len(self._admitted)) == 0
        days = np.where(blank, self._admitted // DAY, self._opening(valued))
        days = np.sort(days[np.isfinite(days)]).astype(int)
        lately = np.searchsorted(days, days, "right") - np.searchsorted(days, days - LATELY)
        return np.unique(days[lately >= LEAST_A_WEEK]) - (self.first or 0)

    @property
    def days(self) -> int:
        """Those that are known to be whole."""
        return int(self.witnessed[-1])

    @cached_property
    def of_stays(self) -> np.ndarray:
        return self.at(np.arange(len(self._admitted)), 0)

    @cached_property
    def of_hours(self) -> np.ndarray:
        return self.at(self.cohort.stay, self.cohort.hour)

    @cached_property
    def still_open(self) -> np.ndarray:
        """As the export says; or if it says so of none, non-cases whose hours run up to its end."""
        cohort = self.cohort
        if (said := cohort.admissions["open"].to_numpy()).any():
            return said
        last = np.full(len(said), np.nan)
        np.fmax.at(last, cohort.stay, self._admitted[cohort.stay] + cohort.hour)
        return ~cohort.event & (last > np.nanmax(last) - SHIFT)

    def at(self, stay: np.ndarray, hours: np.ndarray | float) -> np.ndarray:
        """The day of a time in a stay; -1 where there is no such time or no date."""
        day = np.floor((self._admitted[stay] + hours) / DAY) - (self.first or 0)
        return np.nan_to_num(day, nan=-1).astype(np.int32)

    def known_on(self, day: int) -> int:
        """When an export could first show all of a day."""
        return int(self.witnessed[np.searchsorted(self.witnessed, day, side="right")])

    @cached_property
    def _admitted(self) -> np.ndarray:
        """In hours from 1970."""
        return self.cohort.admissions["admitted"].dt.epoch("s").to_numpy() / 3600

    def _opening(self, hours: np.ndarray) -> np.ndarray:
        """The day of each stay's first such hour; NaN unless it is prompt."""
        rows = np.flatnonzero(hours & (self.cohort.hour <= PROMPT))
        rows = rows[np.diff(self.cohort.stay[rows].astype(int), prepend=-1) != 0]
        first = np.full(len(self._admitted), np.nan)
        first[self.cohort.stay[rows]] = self.cohort.hour[rows]
        return (self._admitted + first) // DAY
