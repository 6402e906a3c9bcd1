"""A model's scores on a cohort."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from crossward.cohorts.places import Design
from crossward.cohorts.records import Records
from crossward.schemas import GROUP, UNRECORDED
from crossward.stats.ranking import Ranking

EARLY_HOURS = 48
AGE_BANDS = {50: "under 50", 65: "50 to 64", 80: "65 to 79", np.inf: "80 and over"}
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
    score: np.ndarray  # NaN in an hour with no score

    @classmethod
    def of(cls, records: Records, score: np.ndarray) -> "Scored":
        """From a score for each hour that counts."""
        stay, hour, to_onset, label = (records.hours[name].to_numpy() for name in PER_HOUR[:-1])
        cohort = records.name, records.design, records.admissions, records.weights
        return cls(*cohort, stay, hour, to_onset, label, score)

    @cached_property
    def event(self) -> np.ndarray:
        return self.admissions["onset"].is_not_null().to_numpy()

    @cached_property
    def has_scores(self) -> bool:
        return not np.isnan(self.score).all()

    @cached_property
    def ranked_events(self) -> int:
        """The admissions with a scored positive hour: what a measure of ranking rests on."""
        return len(np.unique(self.stay[self.label & ~np.isnan(self.score)]))

    def ranking(self, strata: np.ndarray | None = None) -> Ranking:
        return Ranking(self.score, self.label, self.stay, len(self.admissions), strata=strata)

    def where(self, mask: np.ndarray) -> "Scored":
        """Some of the admissions, in the same resamples."""
        part = self.during(mask[self.stay])
        return replace(
            part,
            admissions=self.admissions.filter(mask),
            weights=self.weights[mask],
            stay=(mask.cumsum() - 1)[part.stay],
        )

    def during(self, mask: np.ndarray) -> "Scored":
        """Some of the hours, of all the admissions."""
        rows = np.flatnonzero(mask)
        return replace(self, **{name: getattr(self, name)[rows] for name in PER_HOUR})

    def where_scored(self) -> "Scored":
        return self.during(~np.isnan(self.score))

    def early(self) -> "Scored":
        """The first hours alone. An onset long after them is no event that they rest on."""
        part = self.during(self.hour <= EARLY_HOURS)
        reached = np.bincount(part.stay, part.label, len(self.admissions)) > 0
        onset = pl.when(pl.Series(reached)).then(pl.col("onset"))
        return replace(part, admissions=self.admissions.with_columns(onset=onset))

    def partitions(self) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
        """Each way to divide the admissions: its name, and masks named like `unit=MICU`."""
        band = pl.coalesce(
            *(pl.when(pl.col("age") < top).then(pl.lit(name)) for top, name in AGE_BANDS.items()),
            pl.lit(UNRECORDED),
        )
        own = pl.selectors.starts_with(GROUP)
        taken = set()
        for column in self.admissions.select("unit", "sex", band.alias("age"), own):
            name, levels = column.name.removeprefix(GROUP), column.unique().sort().to_list()
            if column.name == "age":
                levels.sort(key=[*AGE_BANDS.values(), UNRECORDED].index)
            if len(levels) > 1:
                name = f"own {name}" if name in taken else name
                taken.add(name)
                yield name, {f"{name}={level}": (column == level).to_numpy() for level in levels}
