"""How much a leak inflates the results."""

import polars as pl

from crossward.audit.leakage import inflation
from crossward.config.alerts import Sweep, Utility
from crossward.jobs.entry import Job, run
from crossward.jobs.subject import Subject
from crossward.storage import write_table


def main(job: Job, subject: Subject, costs: Utility, sweep: Sweep) -> None:
    ledger = subject.ledger().under(analysis=f"leakage_{job.wildcards.mistake}")
    leaky = pl.read_parquet(job.input.leaky)["score"].to_numpy()
    inflation(ledger, subject.crossing(job), leaky, costs, sweep)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
