"""Who is in each cohort of a boundary."""

from crossward.audit.describe import describe
from crossward.audit.ledger import Ledger
from crossward.config.boundaries import Design
from crossward.jobs import tables
from crossward.jobs.entry import Job, run
from crossward.storage import write_table


def main(job: Job, design: Design) -> None:
    ledger = Ledger().under(boundary=design.boundary)
    describe(ledger, design, tables.admissions(job, design), tables.hours(job, design))
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
