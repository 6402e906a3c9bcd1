"""A site's files, read into the stored tables."""

import hashlib
from pathlib import Path

from crossward.config.channels import Channel
from crossward.config.inputs import Outcome, Site
from crossward.jobs.entry import run
from crossward.jobs.fingerprint import files_under
from crossward.sources.site import read_site
from crossward.store import DIGESTS, Store, save_site, slug


def main(
    store: Store,
    name: str,
    site: Site,
    outcome: Outcome,
    scores: list[str],
    channels: list[tuple[str, Channel]],
) -> None:
    data, summary = read_site(name, site, outcome, scores=scores, channels=dict(channels))
    save_site(store, name, vars(data) | {"channels": summary})
    digests = [
        {"site": name, "file": path.name, "sha256": _digest(path)}
        for path in map(Path, site.files())
    ]
    store.save(DIGESTS.format(site=slug(name)), digests)


def _digest(path: Path) -> str:
    """Of a file, or of a folder's files joined in name order."""
    digest = hashlib.sha256()
    for file in files_under(path):
        with Path(file).open("rb") as opened:
            hashlib.file_digest(opened, lambda: digest)
    return digest.hexdigest()


if __name__ == "__main__":
    run(main)
