"""Everything that is safe to share: the report, its tables and figures, the estimates."""

import json
from pathlib import Path

import polars as pl

from crossward.config.study import Config
from crossward.jobs.entry import Job, run
from crossward.jobs.fingerprint import LIBRARIES, version
from crossward.jobs.plan import Plan
from crossward.report.publish import publish
from crossward.report.shareable import Shareable


def main(job: Job, config_json: str) -> None:
    config, folder = Config.model_validate_json(config_json), Path(job.output.page).parent
    shared = Shareable.of(
        config,
        pl.read_parquet(job.input.estimates),
        json.loads(Path(job.input.verdicts).read_bytes()),
        pl.concat(map(pl.read_parquet, job.input.flow)),
        pl.concat(map(pl.read_parquet, job.input.channels)),
        [entry for file in job.input.digests for entry in json.loads(Path(file).read_bytes())],
        {library: version(library) for library in LIBRARIES},
    )
    if not Plan(config).replayed:
        (folder / "private" / "replay.html").unlink(missing_ok=True)
    publish(shared, folder)


if __name__ == "__main__":
    run(main)
