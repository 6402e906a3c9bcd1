"""A model's scores on a cohort."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from crossward.cohorts.places import Design
from crossward.cohorts.records import Records
from crossward.config.alerts import Utility
from crossward.stats import utility
from crossward.stats.alerts import Timeline
from crossward.stats.ranking import Ranking

T = TypeVar("T")
EARLY_HOURS = 48
PER_HOUR = ("stay", "hour", "to_onset", "label", "score")


@dataclass(frozen=True)
class Scored:
    """One cohort: its admissions with their resampling weights, and its hours."""

    name: str
    design: Design
    admissions: pl.DataFrame
    weights: np.ndarray
    stay: np.ndarray  # each hour's row in `admissions`
    hour: np.ndarray
    to_onset: np.ndarray  # NaN without an event
    label: np.ndarray
    score: np.ndarray  # the hour's highest; NaN if it has none
    given: Timeline | None = None  # the scores at their own times, where those are not the hours'
    transfers: pl.DataFrame | None = None  # where any patient moves between units

    @classmethod
    def of(
        cls, records: Records, scores: np.ndarray | Timeline, hours: pl.DataFrame | None = None
    ) -> "Scored":
        """From a score for each hour that counts, or from scores at their own times."""
        hours = records.hours if hours is None else hours
        stay, hour, to_onset, label = (hours[name].to_numpy() for name in PER_HOUR[:-1])
        given = None
        if isinstance(scores, Timeline):
            on_the_hour = scores.fresh.all() and (scores.time == hour[scores.slot]).all()
            given, scores = None if on_the_hour else scores, scores.by_hour(scores.score, len(hour))
        cohort = records.name, records.design, records.admissions, records.weights
        return cls(*cohort, stay, hour, to_onset, label, scores, given, records.transfers)

    @cached_property
    def onset(self) -> np.ndarray:
        return self.admissions["onset"].to_numpy()

    @cached_property
    def event(self) -> np.ndarray:
        return ~np.isnan(self.onset)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.bincount(self.stay, minlength=len(self.admissions))

    @cached_property
    def has_scores(self) -> bool:
        return not np.isnan(self.score).all()

    @cached_property
    def ever_scored(self) -> np.ndarray:
        """For each admission."""
        return np.bincount(self.stay[~np.isnan(self.score)], minlength=len(self.admissions)) > 0

    @cached_property
    def ranked_events(self) -> int:
        """The admissions with a scored positive hour: what a measure of ranking rests on."""
        return len(np.unique(self.stay[self.label & ~np.isnan(self.score)]))

    @cached_property
    def timeline(self) -> Timeline:
        return self.given or Timeline.hourly(self.stay, self.hour, self.score)

    def running(self, consecutive: int) -> tuple[np.ndarray, np.ndarray]:
        """The lowest of so many scores in a row: at each of the timeline's, and by hour."""
        if consecutive == 1:
            return self.timeline.score, self.score

        def both() -> tuple[np.ndarray, np.ndarray]:
            lowest = self.timeline.running(consecutive)
            by_hour = self.timeline.by_hour(lowest, len(self.hour))
            return lowest, np.where(by_hour > -np.inf, by_hour, np.nan)

        return self.remember(("running", consecutive), both)

    def gains(self, costs: Utility) -> np.ndarray:
        """What an alert earns in each hour."""
        return self.remember(costs, lambda: utility.gains(self.to_onset, costs))

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """What many thresholds or questions need of it is worked out once."""
        if key not in self._worked_out:
            self._worked_out[key] = work()
        return cast(T, self._worked_out[key])

    def by_hour(self, score: np.ndarray | None = None) -> "Scored":
        """Without the scores' own times, and so quicker to divide; or with other hourly scores."""
        return replace(self, given=None, score=self.score if score is None else score)

    def ranking(self, strata: np.ndarray | None = None) -> Ranking:
        return Ranking(self.score, self.label, self.stay, len(self.admissions), strata=strata)

    def where(self, mask: np.ndarray) -> "Scored":
        """Some of the admissions, in the same resamples."""
        part, number = self.during(mask[self.stay]), (mask.cumsum() - 1).astype(np.uint32)
        return replace(
            part,
            admissions=self.admissions.filter(mask),
            weights=self.weights[mask],
            stay=number[part.stay],
            given=part.given and part.given._replace(stay=number[part.given.stay]),
        )

    def during(self, mask: np.ndarray) -> "Scored":
        """Some of the hours, of all the admissions. A rule then knows nothing of the others."""
        rows, given = np.flatnonzero(mask), self.given
        if given:
            given = given.take(np.flatnonzero(mask[given.slot]))
            given = given._replace(slot=(mask.cumsum() - 1).astype(np.uint32)[given.slot])
        return replace(self, given=given, **{name: getattr(self, name)[rows] for name in PER_HOUR})

    def where_scored(self) -> "Scored":
        return self.by_hour().during(~np.isnan(self.score))

    def early(self) -> "Scored":
        """The first hours alone. An onset long after them is no event that they rest on."""
        part = self.during(self.hour <= EARLY_HOURS)
        reached = np.bincount(part.stay, part.label, len(self.admissions)) > 0
        onset = pl.when(pl.Series(reached)).then(pl.col("onset"))
        return replace(part, admissions=self.admissions.with_columns(onset=onset))

    @cached_property
    def _worked_out(self) -> dict[Any, Any]:
        return {}
