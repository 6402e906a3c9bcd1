"""Many small `.psv` files, in a folder or a zip, read as one table.

A parser's set-up costs more than one admission's rows, so files are joined and parsed in bulk.
"""

import codecs
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from crossward.errors import InputError

MAX_UNPACKED_BYTES = 8 * 10**9  # 60 times a Challenge hospital
FILES_PER_PARSE = 1000  # bounds the text held in memory
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
MISSING = ["NaN", "NA"]
PADDING = re.compile(rb'[ "]*([|\n]|\A|\Z)[ "]*')  # spaces and quotes round a cell
BLANK_LINES = re.compile(rb"\n\n+")
NUMBER = re.compile(r"([-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf|nan)?", re.IGNORECASE | re.ASCII)

Columns = Mapping[str, type[pl.DataType]]


class _Member(NamedTuple):
    name: str  # from the top of the folder or zip, with forward slashes
    size: int
    load: Callable[[], bytes]

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2][: -len(".psv")]


class _Text(NamedTuple):
    member: _Member
    header: bytes
    body: bytes  # whole lines, none blank


def read(path: Path, columns: Columns, subfolder: str | None = None) -> pl.DataFrame:
    """The `columns` of every `.psv` file under `path`, in name order, with its stem as `id`.

    With `subfolder`, only the files inside a folder of that name, at any depth.
    """
    with _listing(path) as listed:
        members = _chosen(path, listed, subfolder)
        tables: list[pl.DataFrame] = []
        for start in range(0, len(members), FILES_PER_PARSE):
            texts = (_text(path, member) for member in members[start : start + FILES_PER_PARSE])
            runs = groupby(texts, key=lambda text: text.header)
            tables.extend(_parse(path, list(run), columns) for _, run in runs)
    return pl.concat(tables)


def refuse_rows(path: Path, table: pl.DataFrame, faults: Mapping[str, pl.Expr]) -> None:
    """Raise the first message that holds for a row of a table from `read`, naming file and row."""
    for message, fault in faults.items():
        index = table.select(fault.arg_true().first()).item()
        if index is not None:
            stem = table["id"][index]
            row = (table["id"][: index + 1] == stem).sum()
            raise InputError(f"{path}: {stem}.psv, row {row}: {message}")


@contextmanager
def _listing(path: Path) -> Iterator[list[_Member]]:
    if path.is_dir():
        yield list(_walk(path))
        return
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give a folder or zip of .psv files.") from None
    except DAMAGED_ZIP:
        raise InputError(
            f"{path} is not a whole zip. Give a folder or zip of .psv files; "
            "if this copy was cut short, fetch it again."
        ) from None
    with archive:
        yield [
            _Member(item.filename.replace("\\", "/"), item.file_size, partial(archive.read, item))
            for item in archive.infolist()
        ]


def _walk(top: Path) -> Iterator[_Member]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Make it readable.")

    for folder, _, names in os.walk(top, onerror=refuse, followlinks=True):
        parent = Path(folder)
        prefix = "".join(f"{part}/" for part in parent.relative_to(top).parts)
        for name in filter(_is_psv, names):
            file = parent / name
            try:
                yield _Member(prefix + name, file.stat().st_size, file.read_bytes)
            except OSError as error:
                refuse(error)


def _is_psv(name: str) -> bool:
    """Hidden files and folders hold macOS's resource forks and editors' copies, not records."""
    return name.lower().endswith(".psv") and not re.search(r"(^|/)(\.[^./]|__MACOSX/)", name)


def _chosen(path: Path, listed: list[_Member], subfolder: str | None) -> list[_Member]:
    members = [member for member in listed if _is_psv(member.name)]
    if subfolder:
        inside = f"/{subfolder}/"
        members = [member for member in members if inside in f"/{path.name}/{member.name}"]
    if not members:
        where = f" in a folder named {subfolder}" if subfolder else ""
        raise InputError(f"{path} has no .psv files{where}. Check the path.")
    if (size := sum(member.size for member in members)) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} holds {size / 1e9:,.1f} GB of .psv files, over the limit of "
            f"{MAX_UNPACKED_BYTES / 1e9:g} GB. Split it into several sites."
        )
    members.sort(key=lambda member: (member.stem, member.name))
    for first, second in pairwise(members):
        if first.stem == second.stem:
            raise InputError(
                f"{path}: {first.name} and {second.name} name the same admission. Keep one."
            )
    return members


def _text(path: Path, member: _Member) -> _Text:
    try:
        content = member.load()
    except (OSError, *DAMAGED_ZIP) as error:
        raise InputError(
            f"{path}: cannot read {member.name} ({error}). Use a whole, unencrypted copy."
        ) from None
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    if b" " in content or b'"' in content:
        content = PADDING.sub(rb"\1", content)
    header, _, body = BLANK_LINES.sub(b"\n", content.strip()).partition(b"\n")
    if not body:
        raise InputError(f"{path}: {member.name} has no rows. Restore the file, or remove it.")
    return _Text(member, header, body + b"\n")


def _parse(path: Path, texts: list[_Text], columns: Columns) -> pl.DataFrame:
    """Parse files that share a header."""
    where = f"{path}: {texts[0].member.name}"
    header = texts[0].header.decode("latin-1").lower().split("|")
    for name in columns:
        if (count := header.count(name.lower())) != 1:
            raise InputError(
                f"{where} has {'more than one' if count else 'no'} column named {name}. "
                "Its first line must name each column once, separated by |."
            )
    wanted = {header.index(name.lower()): name for name in columns}
    schema = dict(
        (wanted[place], columns[wanted[place]]) if place in wanted else (str(place), pl.String)
        for place in range(len(header))
    )
    joined = b"".join(text.body for text in texts)
    rows = [text.body.count(b"\n") for text in texts]
    # Polars refuses a row that is too long, but pads one that is cut short.
    if np.count_nonzero(np.frombuffer(joined, np.uint8) == ord("|")) != sum(rows) * (
        len(header) - 1
    ):
        raise _fault(path, texts, list(schema), columns)
    try:
        table = pl.read_csv(
            joined,
            has_header=False,
            separator="|",
            quote_char=None,
            schema=schema,
            null_values=MISSING,
            encoding="utf8-lossy",
        )
    except pl.exceptions.PolarsError:
        raise _fault(path, texts, list(schema), columns) from None
    stems = pl.Series("id", [text.member.stem for text in texts])
    ids = stems.gather(np.repeat(np.arange(len(texts)), rows))
    return table.select(ids, pl.col(list(columns)).fill_nan(None))


def _fault(path: Path, texts: list[_Text], header: list[str], columns: Columns) -> InputError:
    """Go slowly through files that did not parse, to say where."""
    for text in texts:
        for row, line in enumerate(text.body.decode(errors="replace").split("\n")[:-1], 1):
            where, cells = f"{path}: {text.member.name}, row {row}", line.split("|")
            if len(cells) != len(header):
                return InputError(
                    f"{where} has {len(cells)} values for {len(header)} columns. Restore the file."
                )
            for name, cell in zip(header, cells, strict=True):
                if name in columns and cell not in MISSING and not NUMBER.fullmatch(cell):
                    return InputError(
                        f"{where}: {name} is {cell[:30]!r}. Write a number such as 1.5, or NaN."
                    )
    return InputError(
        f"{path}: a file from {texts[0].member.name} to {texts[-1].member.name} does not parse. "
        "Save them as plain text, separated by |."
    )
