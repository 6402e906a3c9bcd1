"""One hospital of PhysioNet 2019, checked and then packed into a zip."""

import shutil
from pathlib import Path
from typing import Any

from crossward.jobs.entry import run
from crossward.sources.download import download


def main(output: Any, part: str) -> None:
    archive = Path(output.archive)
    # Not an output, which Snakemake would delete on failure: a broken download resumes from it.
    unpacked = download(archive.parent / "unfinished", part)
    Path(shutil.make_archive(str(unpacked), "zip", unpacked.parent, unpacked.name)).replace(archive)
    shutil.rmtree(unpacked)


if __name__ == "__main__":
    run(main)
