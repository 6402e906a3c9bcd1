"""Writes that leave either a whole file or none."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

FORMULA = r"^(\s*[=+@-])"  # starts what a spreadsheet would run, not show


@contextmanager
def whole(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once the block has finished."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.crossward-part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_table(table: pl.DataFrame, path: str | Path) -> None:
    with whole(path) as scratch:
        table.write_parquet(scratch, compression="lz4")


def write_text(text: str, path: str | Path) -> None:
    with whole(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_set(results: Path, name: str, files: dict[str, str]) -> None:
    """Write some files in place of the last set of that name. A user's own files are left alone."""
    stale = {str(file.relative_to(results)) for file in members_of(results, name)} - set(files)
    write_text(json.dumps([*stale, *files]), manifest(results, name))  # so that a kill loses none
    for path in stale:
        (results / path).unlink(missing_ok=True)
        with suppress(OSError):  # where the folder still holds something
            os.removedirs((results / path).parent)
    for path, text in files.items():
        write_text(text, results / path)
    write_text(json.dumps([*files]), manifest(results, name))


def manifest(results: Path, name: str) -> Path:
    return results / "private" / "manifests" / f"{name}.json"


def members_of(results: Path, name: str) -> list[Path]:
    listed = manifest(results, name)
    return [results / path for path in json.loads(listed.read_bytes())] if listed.exists() else []
