"""Each remedy as a file that can be applied to new data."""

from pathlib import Path
from typing import Any

from crossward.config.channels import Channel
from crossward.jobs.entry import run
from crossward.policies import Remedied, save
from crossward.store import Store


def main(
    store: Store, folder: Path, output: Any, remedied: list[Remedied], channels: dict[str, Channel]
) -> None:
    save(store, folder, remedied, channels)
    Path(output.done).touch()


if __name__ == "__main__":
    run(main)
