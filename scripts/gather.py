"""All the estimates as one table, with the differences between them."""

import polars as pl

from crossward.audit.contrasts import contrasts
from crossward.jobs.entry import Job, run
from crossward.storage import write_table


def main(job: Job, boundaries: list[tuple[str, str, list[str]]]) -> None:
    table = pl.concat(pl.read_parquet(file) for file in job.input.estimates)
    parts = []
    for name, source, models in boundaries:
        own = table.filter(boundary=name)
        parts += [own, contrasts(own, source, models)]
    write_table(pl.concat(parts).drop("draws"), job.output.estimates)


if __name__ == "__main__":
    run(main)
