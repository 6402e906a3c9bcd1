"""Everything that may leave `private/`."""

from pathlib import Path

from crossward.catalogue import FullConfig
from crossward.disclosure.sharing import disclose
from crossward.jobs.entry import run
from crossward.store import Store


def main(store: Store, folder: Path, config: str, versions: dict[str, str], replay: bool) -> None:
    if not replay:
        (folder / "private" / "replay.html").unlink(missing_ok=True)
    disclose(store, folder, FullConfig.model_validate_json(config), versions)


if __name__ == "__main__":
    run(main)
