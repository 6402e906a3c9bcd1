"""How much of a model's utility gap the reweighting explains."""

import polars as pl

from crossward.audit import thresholds
from crossward.audit.case_mix import explain
from crossward.config.alerts import Utility
from crossward.jobs.entry import Job, run
from crossward.jobs.subject import Subject
from crossward.storage import write_table


def main(job: Job, subject: Subject, given: float | None, costs: Utility) -> None:
    ledger, crossing = subject.ledger(), subject.crossing(job)
    threshold = thresholds.frozen(crossing, given, costs)
    explain(ledger, crossing, pl.read_parquet(job.input.odds), threshold, costs)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
