"""Which admissions and hours each cohort of a boundary counts, and how it is split."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from crossward.config.base import nearest
from crossward.config.boundaries import Cohort, Design
from crossward.errors import InputError
from crossward.stats import resampling

LEARNING_SIZES = (250, 500, 1000, 2000, 5000, 10_000)
LEARNING_DRAWS = 5


def members(design: Design, admissions: Mapping[str, pl.DataFrame]) -> list[pl.DataFrame]:
    """The admissions of the source and of each target, from each site's admissions."""
    source, *targets = (selected(cohort, admissions[cohort.site]) for cohort in design.cohorts)
    home = design.cohorts[0]
    for index, cohort in enumerate(design.cohorts[1:]):
        if cohort.site != home.site:
            continue
        if len(targets[index].join(source, on="admission", how="semi")):
            raise InputError(
                f"boundaries.{design.boundary}: {home.name!r} and {cohort.name!r} share "
                "admissions. Narrow one by `unit`, `since` or `until`."
            )
        if design.fits_models:  # a model must not be tested on patients that it has learnt
            targets[index] = targets[index].join(source, on="patient", how="anti").sort("admission")
    return [source, *targets]


def selected(cohort: Cohort, admissions: pl.DataFrame) -> pl.DataFrame:
    units = admissions["unit"].unique().sort().to_list()
    for unit in cohort.unit:
        if unit not in units:
            raise InputError(f"Site {cohort.site!r} has no unit {unit!r}; {nearest(unit, units)}")
    if (cohort.since or cohort.until) and admissions["admitted"].has_nulls():
        raise InputError(f"Site {cohort.site!r} has no dates; remove `since` and `until`.")
    day = pl.col("admitted").dt.date()
    chosen = admissions.filter(
        pl.col("unit").is_in(cohort.unit or units),
        day >= cohort.since if cohort.since else pl.lit(True),
        day <= cohort.until if cohort.until else pl.lit(True),
    )[: cohort.first]
    if chosen.is_empty():
        raise InputError(f"The cohort {cohort.name!r} has no admissions; widen it.")
    return chosen


def hold_out(admissions: pl.DataFrame, share: float, rng: np.random.Generator) -> np.ndarray:
    return resampling.hold_out(*_patient_and_event(admissions), share, rng)


def folds(admissions: pl.DataFrame, count: int, rng: np.random.Generator) -> np.ndarray:
    return resampling.folds(*_patient_and_event(admissions), count, rng)


def source_folds(design: Design, source: pl.DataFrame, repeat: int = 0) -> np.ndarray:
    """Each source admission's development fold; -1 in the test part."""
    rng = resampling.stream(design.seed, "split", repeat)
    development = ~hold_out(source, design.test_share, rng)
    fold = np.full(len(source), -1)
    fold[development] = folds(source.filter(development), design.folds, rng)
    return fold


def local_sample(design: Design, target: pl.DataFrame, size: int) -> np.ndarray:
    """The target admissions that remedies may learn from."""
    share = min(size / max(len(target), 1), 1 / 3)
    return hold_out(target, share, resampling.stream(design.seed, "local"))


def learning_samples(
    design: Design, target: pl.DataFrame
) -> tuple[np.ndarray, dict[tuple[int, int], np.ndarray]]:
    """Half of a target to judge on, and growing samples of the other half by (size, draw)."""
    judged = hold_out(target, 0.5, resampling.stream(design.seed, "learning"))
    samples = {}
    for draw in range(1, LEARNING_DRAWS + 1):
        order = resampling.stream(design.seed, "learning", draw).permutation(
            np.flatnonzero(~judged)
        )
        for size in (size for size in LEARNING_SIZES if size <= len(order)):
            samples[size, draw] = np.isin(np.arange(len(target)), order[:size])
    return judged, samples


def counted_hours(design: Design, admissions: pl.DataFrame, hours: pl.DataFrame) -> pl.DataFrame:
    """A cohort's hours, located as by `locate`, with `row`: the place in the site's hours."""
    site_row = hours.select("admission", "hour").with_row_index("row")
    counted = locate(design, admissions, site_row)
    if design.skip_hours:
        counted = counted.filter(pl.int_range(pl.len()).over("stay") >= design.skip_hours)
    if design.stored_past_onset and not design.counts_past_onset:
        counted = counted.filter((pl.col("to_onset") > 0).fill_null(True))
    return counted


def locate(design: Design, admissions: pl.DataFrame, hours: pl.DataFrame) -> pl.DataFrame:
    """Keep the hours of these admissions, and add `stay` (its place), `to_onset` and `label`."""
    stays = admissions.select("admission", "onset").with_row_index("stay")
    to_onset = pl.col("onset") - pl.col("hour")
    return (
        hours.join(stays, on="admission", maintain_order="left")
        .with_columns(to_onset=to_onset, label=(to_onset <= design.horizon).fill_null(False))
        .drop("onset")
    )


def _patient_and_event(admissions: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return admissions["patient"].to_numpy(), admissions["onset"].is_not_null().to_numpy()
