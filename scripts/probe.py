"""How well one family tells each target from the source."""

from crossward.audit.ledger import Ledger
from crossward.audit.probe import probe
from crossward.config.boundaries import Design
from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.jobs import tables
from crossward.jobs.entry import Job, run
from crossward.storage import write_table


def main(
    job: Job,
    design: Design,
    features: str,
    families: list[tuple[str, Family]],
    channels: dict[str, Channel],
    resamples: int,
) -> None:
    ledger = Ledger().under(boundary=design.boundary, features=features)
    admissions, hours = tables.admissions(job, design), tables.hours(job, design)
    probe(ledger, design, admissions, hours, dict(families), channels, resamples)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
