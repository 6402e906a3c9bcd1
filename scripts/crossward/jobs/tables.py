"""A job's input files, opened as the library wants them."""

import polars as pl

from crossward.config.boundaries import Design
from crossward.jobs.entry import Job


def admissions(job: Job, design: Design) -> dict[str, pl.DataFrame]:
    return {site: table.collect() for site, table in scan(design, job.input.admissions).items()}


def hours(job: Job, design: Design) -> dict[str, pl.LazyFrame]:
    return scan(design, job.input.hours)


def scan(design: Design, paths: list[str]) -> dict[str, pl.LazyFrame]:
    """One file a site."""
    return dict(zip(design.sites, map(pl.scan_parquet, paths), strict=True))
