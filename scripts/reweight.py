"""The weights that give each target the source's case mix, and how well they balance."""

from crossward.audit import case_mix
from crossward.audit.ledger import Ledger
from crossward.config.alerts import CaseMix
from crossward.config.boundaries import Design
from crossward.jobs import tables
from crossward.jobs.entry import Job, run
from crossward.storage import write_table


def main(job: Job, design: Design, settings: CaseMix) -> None:
    ledger, hours = Ledger().under(boundary=design.boundary), tables.hours(job, design)
    early = {site: case_mix.early_covariates(table, settings) for site, table in hours.items()}
    odds = case_mix.reweight(ledger, design, tables.admissions(job, design), early, settings)
    write_table(odds, job.output.odds)
    write_table(ledger.table(), job.output.estimates)


if __name__ == "__main__":
    run(main)
