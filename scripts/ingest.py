"""A site's files, read into the stored tables."""

import hashlib
import json
from pathlib import Path

from crossward.config.channels import Channel
from crossward.config.inputs import Outcome, Site
from crossward.jobs.entry import Job, run
from crossward.jobs.fingerprint import files_under
from crossward.sources.site import read_site
from crossward.storage import write_table, write_text


def main(
    job: Job,
    name: str,
    site: Site,
    outcome: Outcome,
    scores: list[str],
    channels: list[tuple[str, Channel]],
) -> None:
    data, summary = read_site(name, site, outcome, scores=scores, channels=dict(channels))
    write_table(data.admissions, job.output.admissions)
    write_table(data.hours, job.output.hours)
    write_table(data.flow, job.output.flow)
    write_table(summary, job.output.channels)
    digests = [
        {"site": name, "file": path.name, "sha256": _digest(path)}
        for path in map(Path, site.files())
    ]
    write_text(json.dumps(digests), job.output.digests)


def _digest(path: Path) -> str:
    """Of a file, or of a folder's files joined in name order."""
    digest = hashlib.sha256()
    for file in files_under(path):
        with Path(file).open("rb") as opened:
            hashlib.file_digest(opened, lambda: digest)
    return digest.hexdigest()


if __name__ == "__main__":
    run(main)
