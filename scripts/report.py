"""The report, with its tables and figures, from the shared files alone."""

from pathlib import Path

from crossward.catalogue import FullConfig
from crossward.disclosure.sharing import read
from crossward.jobs.entry import run
from crossward.report.publish import publish


def main(folder: Path, config: str) -> None:
    publish(read(folder, FullConfig.model_validate_json(config)), folder)


if __name__ == "__main__":
    run(main)
