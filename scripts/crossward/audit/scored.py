"""A model's scores on a cohort and on a boundary: what every question is asked of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.config.boundaries import Design
from crossward.schemas import GROUP, UNRECORDED
from crossward.stats.ranking import Ranking
from crossward.stats.resampling import bootstrap, stream

EARLY_HOURS = 48
AGE_BANDS = {50: "under 50", 65: "50 to 64", 80: "65 to 79", np.inf: "80 and over"}
PER_HOUR = ("stay", "hour", "score", "to_onset", "label")


@dataclass(frozen=True)
class Scored:
    """One cohort: its admissions with their resampling weights, and its hours."""

    name: str
    admissions: pl.DataFrame
    weights: np.ndarray
    stay: np.ndarray  # each hour's row in `admissions`
    hour: np.ndarray
    score: np.ndarray  # NaN in a silent hour
    to_onset: np.ndarray  # NaN without an event
    label: np.ndarray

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

    def early(self) -> "Scored":
        """The first hours alone. An onset long after them is no event that they rest on."""
        part = self.during(self.hour <= EARLY_HOURS)
        reached = np.bincount(part.stay, part.label, len(self.admissions)) > 0
        onset = pl.when(pl.Series(reached)).then(pl.col("onset"))
        return replace(part, admissions=self.admissions.with_columns(onset=onset))

    def partitions(self) -> Iterator[dict[str, np.ndarray]]:
        """Each way to divide the admissions, as masks named like `unit=MICU`."""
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
                yield {f"{name}={level}": (column == level).to_numpy() for level in levels}


@dataclass(frozen=True)
class Crossing:
    """One model's scores on both sides of a boundary."""

    design: Design
    source: Scored
    held_out: np.ndarray  # the source admissions that no fit or choice has seen
    targets: list[Scored]
    chose_nothing: bool  # scores and threshold both came from outside, so all the source is fair

    @cached_property
    def development(self) -> Scored:
        return self.source.where(~self.held_out)

    @cached_property
    def test(self) -> Scored:
        return self.source.where(self.held_out)

    @property
    def home(self) -> Scored:
        return self.source if self.chose_nothing else self.test

    @property
    def evaluated(self) -> list[Scored]:
        return [self.home, *self.targets]


def site_weights(
    seed: int, admissions: Mapping[str, pl.DataFrame], resamples: int
) -> dict[str, np.ndarray]:
    """Resamples by site, the same in every job, so that any two estimates can be paired."""
    return {
        site: bootstrap(table["patient"].to_numpy(), resamples, stream(seed, "bootstrap", site))
        for site, table in admissions.items()
    }


def crossing(
    design: Design,
    admissions: Mapping[str, pl.DataFrame],
    scores: pl.DataFrame,
    resamples: int,
    *,
    chose_nothing: bool = False,
    repeat: int = 0,
) -> Crossing:
    """From the stored tables. `scores` are those of one split, `repeat`."""
    weights = site_weights(design.seed, admissions, resamples)
    scored = []
    for index, members in enumerate(cohorts.members(design, admissions)):
        cohort = design.cohorts[index]
        hours = cohorts.locate(design, members, scores.filter(cohort=index))
        own_weights = weights[cohort.site][members["admission"].to_numpy()]
        columns = (hours[name].to_numpy() for name in PER_HOUR)
        scored.append(Scored(cohort.name, members, own_weights, *columns))
    held_out = cohorts.source_folds(design, scored[0].admissions, repeat) < 0
    return Crossing(design, scored[0], held_out, scored[1:], chose_nothing)
