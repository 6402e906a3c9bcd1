"""One CSV or TSV file: where its header is, and which lines are rows."""

import csv
import gzip
import io
import re
from collections import deque
from collections.abc import Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, Any

import polars as pl

from crossward.config.base import as_list
from crossward.errors import InputError
from crossward.sources.tabular.ending import Ending
from crossward.sources.tabular.sheet import (
    HEADER_WITHIN,
    OVERFLOW,
    Sheet,
    likeness,
    other_encoding,
    refuse_full,
)

SEPARATORS = ",\t;|"
QUOTED_AND_SPACED = re.compile(r'"[^"]*"( "[^"]*")+\s*')  # a header from R's write.table
RULE = re.compile(r"[-=+|,;:\s]*[-=]{2}[-=+|,;:\s]*")  # as database clients draw under a header
TAIL_BYTES = 2**17


def open_delimited(path: Path, wanted: Sequence[str], encoding: str) -> Sheet:
    with _opened(path, "rt", encoding=encoding) as file:
        lines = list(islice(iter(lambda: file.readline(100_000), ""), HEADER_WITHIN + 1))
        bare_returns = "\r" in as_list(getattr(file, "newlines", None))  # which Polars reads past
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty. Export it again, with its header.")
    if "\0" in lines[0]:
        raise other_encoding(str(path))
    above, separator, header = _header(lines[:HEADER_WITHIN], wanted)
    above += any(RULE.fullmatch(line) for line in lines[above : above + 1])
    source: Path | bytes = path
    if encoding != "utf-8" or bare_returns:
        with _opened(path, "rt", encoding=encoding) as file:
            source = file.read().encode()
    ending = Ending.of(_last_lines(source, above), separator)
    if _has_row_names(ending.rows, len(header), separator):
        header = ["", *header]
    ending.refuse_cut(str(path), max((n for n, name in enumerate(header, 1) if name), default=1))
    cells = pl.scan_csv(
        source,
        has_header=False,
        separator=separator,
        skip_lines=above,
        schema=dict.fromkeys([*map(str, range(len(header))), OVERFLOW], pl.String),
        null_values=["NA", "NULL"],
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
        glob=False,
    )
    height = cells.select(pl.len()).collect().item()
    refuse_full(str(path), above + height)
    if ending.footer:
        height -= ending.footer
        cells = cells.head(height)
    return Sheet(str(path), [name.strip() for name in header], cells, above + 1, height)


def _opened(path: Path, mode: str, *, encoding: str | None = None) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding=encoding)


def _header(lines: list[str], wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its line number, its separator and its names."""
    candidates = [
        (number, separator, next(csv.reader([line.lstrip("\ufeff")], delimiter=separator), []))
        for number, line in enumerate(lines, 1)
        for separator in (" " if QUOTED_AND_SPACED.fullmatch(line) else SEPARATORS)
    ]
    return max(candidates, key=lambda found: likeness(found[2], wanted))


def _last_lines(source: Path | bytes, above: int) -> str:
    """The last lines below the header; in a small file, all of them."""
    with io.BytesIO(source) if isinstance(source, bytes) else _opened(source, "rb") as file:
        for _ in range(above):
            file.readline()
        start = file.tell()
        if not isinstance(file, gzip.GzipFile):
            file.seek(max(start, file.seek(0, io.SEEK_END) - TAIL_BYTES))
        tail = b"".join(deque(iter(lambda: file.read(TAIL_BYTES), b""), maxlen=2))
        whole = file.tell() - start == len(tail)
    return (tail if whole else tail.partition(b"\n")[2]).decode(errors="replace")


def _has_row_names(rows: list[list[str]], width: int, separator: str) -> bool:
    """R starts each row with its number, and gives that column no header."""
    rows = rows[:-1] or rows  # the last may be cut
    if not rows or any(len(row) != width + 1 for row in rows):
        return False
    names, *columns = zip(*rows, strict=True)
    whole = [all(cell.isdigit() for cell in column) for column in columns]
    could_be_decimal_commas = separator == "," and any(map(all, pairwise(whole)))
    return (
        all(re.fullmatch(r"\d+(\.\d+)?", name) for name in names)
        and len(set(names)) == len(names)
        and any(cell.strip() for cell in columns[-1])
        and not could_be_decimal_commas
    )
