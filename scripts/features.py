"""One family's features at one site."""

import polars as pl

from crossward.config.families import Family
from crossward.features import build
from crossward.jobs.entry import Job, run
from crossward.sources.check import refuse_wrong_units


def main(job: Job, name: str, family: Family) -> None:
    refuse_wrong_units(pl.read_parquet(job.input.channels), family.reads)
    build.write(job.input.hours, job.input.admissions, family, name, job.output.features)


if __name__ == "__main__":
    run(main)
