"""The ways to divide a cohort: by unit, sex, age and the user's own subgroups."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from crossward.cohorts.scored import Scored
from crossward.ledger import NO_SCORES, Ledger
from crossward.schemas import GROUP, UNRECORDED
from crossward.stats.alerts import TICKS, Heard, Stays, one_clock

AGE_BANDS = {50: "under 50", 65: "50 to 64", 80: "65 to 79", np.inf: "80 and over"}
UNIT = "unit"


@dataclass(frozen=True)
class Group:
    """Some of a cohort's admissions."""

    name: str  # like `sex=female`
    whole: Scored
    mask: np.ndarray

    def of(self, scores: Scored) -> Scored:
        """Its part of the whole cohort, or of other scores on the same hours."""
        return scores.where(self.mask)

    def view(self, stay: Stays, heard: Heard, reduce: Callable[[Heard], Stays]) -> Stays:
        """What the whole cohort's alerts come to in this group's admissions."""
        return stay.where(self.mask)

    @property
    def event(self) -> np.ndarray:
        """For each admission of the whole cohort: whether it is one of this group's cases."""
        return self.whole.event & self.mask

    def rows(self, ledger: Ledger) -> Ledger:
        counts = {"admissions": int(self.mask.sum()), "events": int(self.event.sum())}
        view = ledger.under(cohort=self.whole.name, subgroup=self.name, **counts)
        return view.withholding(None if self.whole.ever_scored[self.mask].any() else NO_SCORES)


@dataclass(frozen=True)
class Unit(Group):
    """Where patients move, a unit has the time spent in it, and the cases whose onset was in it."""

    moves: "Moves"
    code: int

    def view(self, stay: Stays, heard: Heard, reduce: Callable[[Heard], Stays]) -> Stays:
        there = self.moves.at(heard.stay, heard.time) == self.code
        own = reduce(Heard(*(values[there] for values in heard)))
        return stay.within(own, self.event, self.hours).where(self.mask)

    def of(self, scores: Scored) -> Scored:
        there = scores.during(self.moves.of_hours == self.code)
        onset = pl.when(pl.Series(self.event)).then(pl.col("onset"))
        return replace(there, admissions=there.admissions.with_columns(onset=onset)).where(
            self.mask
        )

    @cached_property
    def event(self) -> np.ndarray:
        return self.whole.event & (self.moves.of_onsets == self.code)

    @cached_property
    def hours(self) -> np.ndarray:
        """Each admission's. An hour is shared equally among its scores, each in its own unit."""
        cohort, rows = self.whole, self.whole.timeline
        shares, there = self.moves.shares, self.moves.of_scores == self.code
        unscored = np.isnan(cohort.score) & (self.moves.of_hours == self.code)
        size = len(cohort.admissions)
        return np.bincount(rows.stay[there], shares[there], size) + np.bincount(
            cohort.stay[unscored], minlength=size
        )


class Moves:
    """Where each of a cohort's patients was, as a number for each unit."""

    def __init__(self, cohort: Scored, transfers: pl.DataFrame) -> None:
        stays = cohort.admissions.select("admission").with_row_index("stay")
        moves = transfers.join(stays, on="admission").sort("stay", "time")
        self.cohort, self.units = cohort, moves["unit"].unique().sort().to_list()
        self._code = moves["unit"].rank("dense").to_numpy() - 1
        self._stay = moves["stay"].to_numpy()
        self._first = np.searchsorted(self._stay, np.arange(len(stays)))
        self._clock = one_clock(self._stay, moves["time"].to_numpy().clip(0))

    def at(self, stay: np.ndarray, time: np.ndarray) -> np.ndarray:
        """A move counts from its own time on; before the first, a patient is in the first unit."""
        latest = np.searchsorted(self._clock, one_clock(stay, time), side="right") - 1
        return self._code[np.maximum(latest, self._first[stay])]

    @cached_property
    def of_hours(self) -> np.ndarray:
        return self.at(self.cohort.stay, self.cohort.hour)

    @cached_property
    def of_scores(self) -> np.ndarray:
        return self.at(self.cohort.timeline.stay, self.cohort.timeline.time)

    @cached_property
    def of_onsets(self) -> np.ndarray:
        """Just before onset, since a patient is often moved because of it."""
        onset = np.nan_to_num(self.cohort.onset)
        return self.at(np.arange(len(onset)), onset - 1 / TICKS)

    @cached_property
    def shares(self) -> np.ndarray:
        slot = self.cohort.timeline.slot
        return 1 / np.bincount(slot)[slot]

    def groups(self) -> Iterator[Unit]:
        cohort, size = self.cohort, len(self.cohort.admissions)
        for code, unit in enumerate(self.units):
            mask = np.bincount(cohort.stay[self.of_hours == code], minlength=size) > 0
            mask[cohort.timeline.stay[self.of_scores == code]] = True
            if (mask := mask | cohort.event & (self.of_onsets == code)).any():
                yield Unit(f"{UNIT}={unit}", cohort, mask, self, code)


def partitions(cohort: Scored) -> dict[str, list[Group]]:
    """Each column that has more than one level, with its groups."""
    return cohort.remember("partitions", lambda: dict(_partitions(cohort)))


def _partitions(cohort: Scored) -> Iterator[tuple[str, list[Group]]]:
    band = pl.coalesce(
        *(pl.when(pl.col("age") < top).then(pl.lit(name)) for top, name in AGE_BANDS.items()),
        pl.lit(UNRECORDED),
    )
    taken = set()
    for column in cohort.admissions.select(
        UNIT, "sex", band.alias("age"), pl.selectors.starts_with(GROUP)
    ):
        name, levels = column.name.removeprefix(GROUP), column.unique().sort().to_list()
        name = f"own {name}" if name in taken else name
        if column.name == "age":
            levels.sort(key=[*AGE_BANDS.values(), UNRECORDED].index)
        groups = [
            Group(f"{name}={level}", cohort, (column == level).to_numpy()) for level in levels
        ]
        if column.name == UNIT and cohort.transfers is not None:
            groups = [*Moves(cohort, cohort.transfers).groups()]
        if len(groups) > 1:
            taken.add(name)
            yield name, groups
