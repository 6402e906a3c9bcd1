"""Which admissions a cohort holds. It is settled once and stored, for all later steps to read."""

from itertools import product

import polars as pl

from crossward.cohorts import overlap, splits
from crossward.cohorts.places import Place
from crossward.config.base import nearest
from crossward.config.boundaries import Cohort
from crossward.errors import InputError
from crossward.store import MEMBERS, Store, of_sites

LEFT_OUT = "left out"  # the role of a target's admission whose patient the model has learnt
# `period` is the month of admission, where there are dates. `fold` is as in `splits.source_folds`.
COLUMNS = ("cohort", "role", "site", "admission", "period", "fold")


def inputs(place: Place) -> list[str]:
    shared = [site for site in place.cohort.site if site in place.design.source.site]
    overlaps = shared and not place.is_source
    source = [MEMBERS.format(place=place.design.folder)] if overlaps else []
    sites = [*place.cohort.site, *place.design.source.site]
    hours = of_sites("hours", sites) if place.design.fits_models else []
    return [*of_sites("admissions", sites), *hours, *source]


def enrol(store: Store, place: Place) -> None:
    cohort, design = place.cohort, place.design
    for site, other in place.rereads:
        overlap.refuse_shared_ids(store, site, other)
    for site, other in product(cohort.site, design.source.site) if design.fits_models else ():
        if site != other:
            overlap.refuse_copies(store, site, other)
    sites = joined(store, cohort.site)
    chosen = _selected(cohort, sites)
    role, fold = pl.lit("source" if place.is_source else "target"), pl.lit(None, pl.Int64)
    if place.is_source:
        fold = pl.lit(pl.Series(splits.source_folds(design, chosen)))
    elif set(cohort.site) & set(design.source.site):
        source = store.load(MEMBERS.format(place=design.folder)).collect()
        if len(chosen.join(source, on=["site", "admission"], how="semi")):
            raise InputError(
                f"The cohorts {design.source.name!r} and {cohort.name!r} share admissions. "
                "Narrow one by `unit`, `since` or `until`."
            )
        if design.fits_models:  # a model must not be tested on patients that it has learnt
            learnt = sites.join(source, on=["site", "admission"], how="semi")["patient"]
            role = pl.when(pl.col("patient").is_in(learnt.implode())).then(pl.lit(LEFT_OUT))
            role = role.otherwise(pl.lit("target"))
    month = pl.col("admitted").dt.truncate("1mo").dt.date()
    members = chosen.with_columns(cohort=pl.lit(cohort.name), role=role, period=month, fold=fold)
    store.save(MEMBERS.format(place=place.folder), members.select(COLUMNS))


def joined(store: Store, sites: list[str]) -> pl.DataFrame:
    """Some sites' admissions as one table, in which no two sites have a patient in common."""
    tables, patients = [], 0
    for site, path in zip(sites, of_sites("admissions", sites), strict=True):
        table = store.load(path).collect()
        tables.append(table.with_columns(pl.col("patient") + patients, site=pl.lit(site)))
        patients += table["patient"].max() + 1
    return pl.concat(tables, how="diagonal")


def _selected(cohort: Cohort, admissions: pl.DataFrame) -> pl.DataFrame:
    units, where = admissions["unit"].unique().sort().to_list(), " + ".join(cohort.site)
    for unit in cohort.unit:
        if unit not in units:
            raise InputError(f"Site {where!r} has no unit {unit!r}; {nearest(unit, units)}")
    if (cohort.since or cohort.until) and not admissions["admitted"].count():
        raise InputError(f"Site {where!r} has no dates; remove `since` and `until`.")
    if (cohort.since or cohort.until) and (undated := admissions["admitted"].null_count()):
        raise InputError(
            f"Site {where!r} lists {undated:,} stays with no date, which `since` and `until` "
            "cannot place. Map `admitted` for every stay, or pick the stays with `where`."
        )
    day = pl.col("admitted").dt.date()
    chosen = admissions.filter(
        pl.col("unit").is_in(cohort.unit or units),
        day >= cohort.since if cohort.since else pl.lit(True),
        day <= cohort.until if cohort.until else pl.lit(True),
    )
    if cohort.first:
        chosen = chosen.filter(pl.int_range(pl.len()).over("site") < cohort.first)
    if chosen.is_empty():
        raise InputError(f"The cohort {cohort.name!r} has no admissions; widen it.")
    return chosen
