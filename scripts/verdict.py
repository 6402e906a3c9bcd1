"""The verdicts, from the estimates and the limits."""

import json

import polars as pl

from crossward.audit.verdict import verdicts
from crossward.config.alerts import Limits
from crossward.jobs.entry import Job, run
from crossward.storage import write_text


def main(job: Job, limits: Limits, provenance: dict[str, str]) -> None:
    found = verdicts(pl.read_parquet(job.input.estimates), limits, provenance)
    write_text(json.dumps(found, indent=2), job.output.verdicts)


if __name__ == "__main__":
    run(main)
