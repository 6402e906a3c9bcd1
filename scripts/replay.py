"""Single admissions, hour by hour. The page holds patient-level data."""

import polars as pl

from crossward.config.alerts import Alerts
from crossward.config.boundaries import Design
from crossward.config.channels import Channel
from crossward.config.inputs import Outcome
from crossward.jobs.entry import Job, run
from crossward.report.replay.cases import reels
from crossward.report.replay.page import page
from crossward.storage import write_text


def main(
    job: Job,
    shown: list[tuple[str, Design]],
    sites: list[str],
    simulated: list[str],
    outcome: Outcome,
    alerts: Alerts,
    channels: list[tuple[str, Channel]],
) -> None:
    estimates = pl.read_parquet(job.input.estimates)
    admissions = dict(zip(sites, map(pl.read_parquet, job.input.admissions), strict=True))
    hours = dict(zip(sites, map(pl.scan_parquet, job.input.hours), strict=True))
    chosen = [
        reel
        for (model, design), scores in zip(shown, job.input.scores, strict=True)
        for reel in reels(model, design, admissions, pl.scan_parquet(scores), estimates, alerts)
    ]
    write_text(page(chosen, hours, dict(channels), simulated, outcome, alerts), job.output.page)


if __name__ == "__main__":
    run(main)
