"""Scores that need no fit: given ones, a bedside rule's, or the clock."""

import polars as pl

from crossward.config.boundaries import Design
from crossward.jobs import learning, tables
from crossward.jobs.entry import Job, run
from crossward.models.scoring import read_off
from crossward.schemas import SCORE
from crossward.storage import write_table


def main(job: Job, design: Design, column: str | None) -> None:
    files = tables.scan(design, job.input.features or job.input.hours)
    wanted = (
        pl.first()
        if job.input.features
        else pl.selectors.by_name(SCORE + column if column else "hour")
    )
    columns = {site: table.select(wanted).collect().to_series() for site, table in files.items()}
    write_table(read_off(learning.sides(job, design), columns), job.output.scores)


if __name__ == "__main__":
    run(main)
