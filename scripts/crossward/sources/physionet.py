"""A hospital in the layout of the PhysioNet/Computing in Cardiology Challenge 2019."""

from pathlib import Path

import polars as pl

from crossward.config.channels import dictionary
from crossward.schemas import ADMISSIONS, HOURS, UNRECORDED, SiteData
from crossward.sources import archive
from crossward.sources.flow import Flow

LABEL_LEAD = 6  # hours by which SepsisLabel turns on before onset
MAX_HOUR = 10**6
FACTS = ["Age", "Gender", "Unit1", "Unit2", "HospAdmTime", "ICULOS", "SepsisLabel"]

FIRST_ROW = pl.col("id").ne_missing(pl.col("id").shift())
HOUR, LABEL = pl.col("ICULOS"), pl.col("SepsisLabel")


def not_binary(column: str) -> pl.Expr:
    return ~pl.col(column).is_in([0.0, 1.0]).fill_null(False)


FAULTS = {
    "ICULOS must be a whole number of hours, from 0 to a million.": (
        HOUR.is_null() | (HOUR % 1 != 0) | ~HOUR.is_between(0, MAX_HOUR)
    ),
    "ICULOS does not follow the row before. Give one row for every hour, in order.": (
        ~FIRST_ROW & (HOUR.diff() != 1)
    ),
    "SepsisLabel must be 0 or 1.": not_binary("SepsisLabel"),
    "SepsisLabel turns off. Once it is 1, it must stay 1 to the end of the record.": (
        ~FIRST_ROW & (LABEL.diff() < 0)
    ),
    **{
        f"{column} must be 0, 1 or NaN.": pl.col(column).is_not_null() & not_binary(column)
        for column in ["Gender", "Unit1", "Unit2"]
    },
    "Unit1 and Unit2 are both 1. Mark one unit.": pl.col("Unit1") + pl.col("Unit2") == 2,
}


def read(path: Path, name: str, subfolder: str | None = None) -> SiteData:
    """Every row of every record in a folder or zip of `.psv` files, with values as recorded."""
    channels = list(dictionary())
    columns = {**dict.fromkeys(channels, pl.Float32), **dict.fromkeys(FACTS, pl.Float64)}
    rows = archive.read(path, columns, subfolder)
    archive.refuse_rows(path, rows, FAULTS)
    rows = rows.with_columns(admission=FIRST_ROW.cum_sum() - 1, hour=HOUR).cast(HOURS)
    records = rows.group_by("admission").agg(
        pl.col("id", "Age", "Gender", "Unit1", "Unit2", "HospAdmTime").first(ignore_nulls=True),
        onset=HOUR.filter(LABEL == 1).first() + LABEL_LEAD,
    )
    return SiteData(_admissions(records), rows.select(*HOURS, *channels), _flow(name, rows))


def _admissions(records: pl.DataFrame) -> pl.DataFrame:
    unit = pl.when(Unit1=1).then(pl.lit("MICU")).when(Unit2=1).then(pl.lit("SICU"))
    sex = pl.when(Gender=1).then(pl.lit("male")).when(Gender=0).then(pl.lit("female"))
    admissions = records.sort("admission").with_columns(
        patient="admission",
        unit=unit.fill_null(UNRECORDED),
        sex=sex.fill_null(UNRECORDED),
        age="Age",
        hours_in_hospital=0 - pl.col("HospAdmTime"),
        admitted=None,
        treated=None,
        open=False,
    )
    return admissions.select(*ADMISSIONS).cast(ADMISSIONS)


def _flow(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    admission = rows["admission"]
    unknown = rows.select(pl.col("admission").filter(FIRST_ROW & (LABEL == 1))).to_series()
    flow = Flow(name)
    flow.read("records in .psv files", admissions=admission.n_unique(), rows=rows.height)
    flow.noted(
        f"positive from the first row, so onset is taken as {LABEL_LEAD} hours later",
        admissions=len(unknown),
        rows=admission.is_in(unknown.implode()).sum(),
        cases=True,
    )
    return flow.table()
