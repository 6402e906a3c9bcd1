"""Utility and burden along a grid of thresholds, for the verdict to choose from."""

from crossward.audit.remedies import Bench
from crossward.config.alerts import Alerts, Remedies, Utility
from crossward.jobs.entry import Job, run
from crossward.jobs.subject import Subject
from crossward.storage import write_table


def main(job: Job, subject: Subject, costs: Utility, alerts: Alerts, settings: Remedies) -> None:
    ledger, bench = subject.ledger(), Bench(subject.crossing(job), costs, alerts, settings)
    for target in bench.targets:
        bench.evaluate_grid(ledger, target)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
