"""All that can be asked of scores without a threshold."""

from crossward.audit.evaluation import without_threshold
from crossward.config.models import Depth
from crossward.jobs.entry import Job, run
from crossward.jobs.subject import Subject
from crossward.storage import write_table


def main(job: Job, subject: Subject, depth: Depth, recalibrate_on: int | None) -> None:
    ledger = subject.ledger()
    without_threshold(ledger, subject.crossing(job), depth, recalibrate_on)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
