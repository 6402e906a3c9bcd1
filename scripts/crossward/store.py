"""What steps hand to each other: where each file is under `private/`, and how it is opened."""

import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from crossward.storage import whole, write_table, write_text

SITE = "sites/{site}/{table}.parquet"
DIGESTS = "sites/{site}/digests.json"
FEATURES = "sites/{site}/features/{family}.parquet"
MEMBERS = "cohorts/{place}/members.parquet"
MODEL = "cohorts/{place}/fits/{scorer}.json"
SOURCE_SCORES = "cohorts/{place}/fits/{scorer}.parquet"
TARGET_SCORES = "cohorts/{place}/scores/{batch}.parquet"
RULES = "cohorts/{place}/rules/{batch}.json"
ANSWER = "answers/{job}/{task}.parquet"
KEPT = "answers/{job}/{task}.npz"
ESTIMATES = "estimates.parquet"
VERDICTS = "verdicts.json"


def slug(name: str | None) -> str:
    """A user's name as part of a path: safe in any shell and file system, and still unique."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "_", name or "scores")[:40]
    plain = name is None or (safe == name and name.islower())
    return safe if plain else f"{safe}-{zlib.crc32(str(name).encode()):08x}"


def of_sites(table: str, sites: Iterable[str]) -> list[str]:
    return [SITE.format(site=slug(site), table=table) for site in sites]


class Store:
    """Holds tables, JSON and named arrays in memory, by path. Tables are loaded lazily."""

    def __init__(self) -> None:
        self._held: dict[str, Any] = {}
        self.opened: dict[Any, Any] = {}  # what several steps would each derive from the same files

    def load(self, path: str) -> Any:
        return self._held[path]

    def save(self, path: str, value: Any) -> None:
        self._held[path] = value.lazy() if isinstance(value, pl.DataFrame) else value


class Folder(Store):
    """The same on disk. A job reads only its rule's inputs, or it would miss their changes."""

    def __init__(self, folder: Path, inputs: Iterable[str]) -> None:
        super().__init__()
        self.folder, self._inputs = folder, set(map(Path, inputs))

    def load(self, path: str) -> Any:
        file = self.folder / path
        if file not in self._inputs:
            raise LookupError(f"{path} is not among this job's inputs: declare what it needs")
        if file.suffix == ".parquet":
            return pl.scan_parquet(file, glob=False)
        return np.load(file) if file.suffix == ".npz" else json.loads(file.read_bytes())

    def save(self, path: str, value: Any) -> None:
        file = self.folder / path
        if file.suffix == ".parquet":
            write_table(value, file)
        elif file.suffix == ".json":
            write_text(json.dumps(value), file)
        else:
            with whole(file) as scratch, scratch.open("wb") as opened:
                np.savez(opened, **value)


def save_site(store: Store, site: str, tables: dict[str, pl.DataFrame]) -> None:
    for name, table in tables.items():
        store.save(of_sites(name, [site])[0], table)
