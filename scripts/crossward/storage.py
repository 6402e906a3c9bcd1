"""Writes that leave either a whole file or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl


@contextmanager
def whole(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once the block has finished."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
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
