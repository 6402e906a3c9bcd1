"""Utility, burden, re-picking and the diagnosis, at the frozen threshold."""

from crossward.audit.evaluation import at_threshold
from crossward.config.alerts import Alerts, Sweep, Utility
from crossward.config.models import Depth
from crossward.jobs.entry import Job, run
from crossward.jobs.subject import Subject
from crossward.storage import write_table


def main(
    job: Job,
    subject: Subject,
    depth: Depth,
    given: float | None,
    costs: Utility,
    alerts: Alerts | None,
    sweep: Sweep | None,
) -> None:
    ledger = subject.ledger()
    at_threshold(ledger, subject.crossing(job), depth, given, costs, alerts, sweep)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
