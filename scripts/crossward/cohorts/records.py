"""A cohort's stored tables, with its sites joined as if they were one."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from crossward.cohorts import given
from crossward.cohorts.membership import LEFT_OUT, joined
from crossward.cohorts.places import Design, Place
from crossward.schemas import GROUP, UNRECORDED
from crossward.stats.resampling import bootstrap, stream
from crossward.store import FEATURES, MEMBERS, Store, of_sites, slug

TABLES = ("admissions", "hours", "scores", "transfers")
LONGEST_CALENDAR = 25 * 365  # days; over a longer span, each patient's dates have been shifted
STRAY = 0.65  # from the middle, as a share of the span of nine dates in ten; even ones reach 0.56


def inputs(place: Place) -> list[str]:
    tables = (of_sites(table, place.cohort.site) for table in TABLES)
    return [MEMBERS.format(place=place.folder), *(path for own in tables for path in own)]


def features(place: Place, family: str) -> list[str]:
    return [FEATURES.format(site=slug(site), family=slug(family)) for site in place.cohort.site]


@dataclass(frozen=True)
class Records:
    store: Store
    place: Place
    resamples: int = 0
    since: date | None = None  # after a lasting change, only stays from this day on

    @cached_property
    def all_along(self) -> "Records":
        """With the time before any change."""
        return replace(self, since=None) if self.since else self

    def own_hours(self, values: np.ndarray) -> np.ndarray:
        """Its part of what is stored for each hour that counts, all along."""
        if not self.since:
            return values
        return values[np.searchsorted(self.all_along.hours["row"], self.hours["row"])]

    @property
    def name(self) -> str:
        return self.place.cohort.name

    @property
    def design(self) -> Design:
        return self.place.design

    @cached_property
    def members(self) -> pl.DataFrame:
        members = self.store.load(MEMBERS.format(place=self.place.folder)).collect()
        if not self.since:
            return members
        recent = self._everyone.filter(pl.col("admitted").dt.date() >= self.since)
        return members.join(recent, on=["site", "admission"], how="semi", maintain_order="left")

    @cached_property
    def admissions(self) -> pl.DataFrame:
        """Its own, with `site` and `fold`. `admission` is numbered on from site to site."""
        members = self.members.filter(pl.col("role") != LEFT_OUT)
        return (
            self._everyone.with_row_index("number")
            .join(members, on=["site", "admission"], maintain_order="left")
            .with_columns(pl.selectors.starts_with(GROUP).fill_null(UNRECORDED), admission="number")
            .drop("number")
        )

    @cached_property
    def event(self) -> np.ndarray:
        return self.admissions["onset"].is_not_null().to_numpy()

    @cached_property
    def weights(self) -> np.ndarray:
        """Each site's resamples are the same in every job, so any two estimates can be paired."""
        if self.since:
            everyone, own = self.all_along.admissions["admission"], self.admissions["admission"]
            return self.all_along.weights[np.searchsorted(everyone, own)]
        counts = [
            bootstrap(
                (patient - patient.min()).to_numpy(),
                self.resamples,
                stream(self.design.seed, "bootstrap", site),
            )
            for site in self.place.cohort.site
            for patient in [self._everyone.filter(site=site)["patient"]]
        ]
        return np.concatenate(counts)[self.admissions["admission"].to_numpy()]

    def table(self, name: str) -> pl.LazyFrame:
        """A stored table of its sites, whole, with `admission` as in `admissions`."""
        sites = self.place.cohort.site
        starts = [self._everyone["site"].index_of(site) for site in sites]
        tables = [
            self.store.load(path).with_columns(pl.col("admission") + start)
            for path, start in zip(of_sites(name, sites), starts, strict=True)
        ]
        return pl.concat(tables, how="diagonal")

    def features(self, family: str) -> pl.LazyFrame:
        """Row for row with `table("hours")`."""
        return pl.concat(map(self.store.load, features(self.place, family)))

    @cached_property
    def hours(self) -> pl.DataFrame:
        """Those that count."""
        hours = self.table("hours").select("admission", "hour").collect()
        return counted_hours(self.design, self.admissions, hours)

    def hours_of(self, scores: pl.DataFrame) -> pl.DataFrame:
        """Those that count for a given model. Their `row` is no place in the stored hours."""
        onsets = self.admissions.select("admission", "onset")
        stored = self.table("hours").select("admission", "hour").collect()
        hours = given.own_hours(
            stored, scores, onsets.clear() if self.design.stored_past_onset else onsets
        )
        return counted_hours(self.design, self.admissions, hours)

    @cached_property
    def days(self) -> float | None:
        """Over which its admissions came; None without a calendar that can be believed."""
        dates = self.admissions["admitted"].drop_nulls().dt.epoch("d").to_numpy()
        if len(dates) <= 0.9 * len(self.admissions):
            return None
        # One mistyped year would double the span, and so halve every count per day.
        early, late = np.quantile(dates, [0.05, 0.95])
        span = np.ptp(dates[np.abs(dates - (early + late) / 2) <= STRAY * (late - early) + 1])
        return float(span + 1) if span < LONGEST_CALENDAR else None

    @cached_property
    def transfers(self) -> pl.DataFrame | None:
        """None where nobody moves."""
        moves = self.table("transfers").collect()
        return moves if moves["admission"].is_duplicated().any() else None

    @cached_property
    def _everyone(self) -> pl.DataFrame:
        return joined(self.store, self.place.cohort.site)


def counted_hours(design: Design, admissions: pl.DataFrame, hours: pl.DataFrame) -> pl.DataFrame:
    """With `to_onset`, `label`, and their places in `hours` (`row`) and `admissions` (`stay`)."""
    stays = admissions.select("admission", "onset").with_row_index("stay")
    to_onset = pl.col("onset") - pl.col("hour")
    counted = (
        hours.select("admission", "hour")
        .with_row_index("row")
        .join(stays, on="admission", maintain_order="left")
        .with_columns(to_onset=to_onset, label=(to_onset <= design.horizon).fill_null(False))
        .drop("onset")
    )
    if design.skip_hours:
        counted = counted.filter(pl.int_range(pl.len()).over("stay") >= design.skip_hours)
    if design.stored_past_onset and not design.counts_past_onset:
        counted = counted.filter((pl.col("to_onset") > 0).fill_null(True))
    return counted
