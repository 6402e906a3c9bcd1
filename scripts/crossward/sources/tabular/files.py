"""Open a CSV, TSV, Parquet or Excel file, or a folder of them, as one table."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular.delimited import open_delimited
from crossward.sources.tabular.limits import MAX_FILE_BYTES, MAX_ROWS
from crossward.sources.tabular.parquet import is_parquet, open_parquet
from crossward.sources.tabular.sheet import (
    OVERFLOW,
    Sheet,
    as_text,
    folded,
    from_frame,
    readable,
    refuse_size,
)
from crossward.sources.tabular.workbook import WORKBOOKS, open_workbook

__all__ = ["from_frame", "open_sheet", "refuse_shared_ids", "tables_in"]

ARCHIVES = {".zip", ".7z", ".tar", ".tgz", ".bz2", ".xz", ".zst"}
HIDDEN = (".", "_", "~$")  # a writer's scratch and markers, and a spreadsheet's lock
NOT_A_TABLE = re.compile(
    r"(readme|licen[cs]e|manifest|notes|sha\d*sums|thumbs)\b.*"
    r"|.*\.(md|json|ya?ml|toml|ini|log|crc|md5|sha\d*|pdf|docx?|html?|png|sql|py|r|lock|metadata)",
    re.IGNORECASE,
)
PLACE = re.compile("hosp|site|facility|cent(er|re)|institution|source|region|trust|database")
BLANK_KEY = "__HIVE_DEFAULT_PARTITION__"


def open_sheet(
    path: Path, wanted: Sequence[str] = (), *, sheet: str | None = None, encoding: str = "utf-8"
) -> Sheet:
    """The table in a file or a folder. `wanted` names help find its header."""
    with readable(str(path)):
        files = list(tables_in(path)) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} is a folder with no tables in it. Check the path.")
        refuse_size(path, sum(file.stat().st_size for file in files), MAX_FILE_BYTES)
        parts, rows = [], 0
        for file in files:
            parts.append(_open_file(file, wanted, sheet, encoding))
            rows += parts[-1].height
            if rows > MAX_ROWS:
                raise InputError(f"{path} has over {MAX_ROWS:,} rows, the limit. Split it by date.")
        return _united(path, parts) if path.is_dir() else parts[0]


def tables_in(folder: Path) -> Iterator[Path]:
    """The files of a folder that hold its rows, at any depth, in the order of their names."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith(HIDDEN))
        for file in (Path(parent, name) for name in sorted(names)):
            if not file.name.startswith(HIDDEN) and (
                not NOT_A_TABLE.fullmatch(file.name) or is_parquet(file)
            ):
                yield file


def refuse_shared_ids(sheet: Sheet, stay: Sequence[str], picked: Iterable[str]) -> None:
    """Under `hospital=A` and `hospital=B`, one id would make one stay of two patients."""
    places = {folded(name): str(place) for place, name in enumerate(sheet.header)}
    if not sheet.parts or not all(folded(name) in places for name in stay):
        return
    first, ids = sheet.parts[0], [places[folded(name)] for name in stay]
    for key in _folder_keys(Path(first.name).relative_to(sheet.name), first.header):
        if PLACE.search(folded(key)) and folded(key) not in map(folded, [*stay, *picked]):
            with readable(sheet.name):
                found = sheet.cells.select(*ids, places[folded(key)]).drop_nulls().unique()
                shared = found.collect(engine="streaming").select(ids).is_duplicated().any()
            if shared:
                raise InputError(
                    f"{sheet.name} has the same {', '.join(stay)} under more than one {key}. "
                    f"Pick one {key} with `where`, or map `admission: [{key}, {', '.join(stay)}]`. "
                    f"If they are the same stays, list every {key} under `where`."
                )


def _open_file(path: Path, wanted: Sequence[str], sheet: str | None, encoding: str) -> Sheet:
    with readable(str(path)):
        if path.suffix.lower() in WORKBOOKS:
            return open_workbook(path, wanted, sheet)
        if is_parquet(path):
            return open_parquet(path)
        if path.suffix.lower() in ARCHIVES:
            raise InputError(f"{path} is packed. Unpack it, and name the table or folder inside.")
        return open_delimited(path, wanted, encoding)


def _united(folder: Path, parts: list[Sheet]) -> Sheet:
    """One table from a folder's files, whose columns are matched by name."""
    parts = [part for part in parts if part.height] or parts[:1]
    _refuse_other_columns(parts)
    places: dict[tuple[str, int], str] = {}
    header: list[str] = []
    frames = []
    for part in parts:
        keys = _folder_keys(Path(part.name).relative_to(folder), part.header)
        columns = [pl.col(str(place)) for place in range(len(part.header))]
        columns += [pl.lit(value, pl.String) for value in keys.values()]
        names, chosen = [*part.header, *keys], []
        for name, label, column in zip(names, _labels(names), columns, strict=True):
            if label not in places:
                places[label] = str(len(header))
                header.append(name)
            chosen.append(column.alias(places[label]))
        frames.append(part.cells.select(*chosen, pl.col(f"^{OVERFLOW}$")))
    cells = pl.concat(_of_one_kind(frames), how="diagonal_relaxed")
    return Sheet(str(folder), header, cells, 1, sum(part.height for part in parts), tuple(parts))


def _labels(names: list[str]) -> list[tuple[str, int]]:
    """Each name, with the times that it has come before."""
    plain = [folded(name) for name in names]
    return [(name, plain[:place].count(name)) for place, name in enumerate(plain)]


def _folder_keys(inside: Path, header: list[str]) -> dict[str, str | None]:
    """Folders named like `hospital=A` stand for a column."""
    pairs = (name.split("=", 1) for name in inside.parent.parts if "=" in name)
    return {
        unquote(key): None if value == BLANK_KEY else unquote(value)
        for key, value in pairs
        if folded(unquote(key)) not in map(folded, header)
    }


def _refuse_other_columns(parts: list[Sheet]) -> None:
    """A Parquet shard may add columns. Any other difference means another table, or a loss."""
    named = [{folded(name): name for name in part.header if name} for part in parts]
    shards = all(is_parquet(Path(part.name)) for part in parts)
    least = min(range(len(parts)), key=lambda place: len(named[place])) if shards else 0
    for part, names in zip(parts, named, strict=True):
        lacking = [name for key, name in named[least].items() if key not in names]
        further = [] if shards else [name for key, name in names.items() if key not in named[0]]
        if lacking or further:
            raise InputError(
                f"{part.name} and {parts[least].name} are read as one table, but only one has "
                f"the column {[*lacking, *further][0]!r}. Give every file in the folder the same "
                "header, or move the odd one out."
            )


def _of_one_kind(frames: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """Where files disagree on what a column holds, it is read as text, as from a CSV."""
    schemas, kinds = [frame.collect_schema() for frame in frames], defaultdict(set)
    for schema in schemas:
        for key, dtype in schema.items():
            if dtype.is_integer() or dtype.is_float():
                kinds[key].add("number")
            elif dtype != pl.Null:
                kinds[key].add(f"{dtype.base_type()} {getattr(dtype, 'time_zone', '')}")
    return [
        frame.with_columns(
            as_text(pl.col(key), dtype) for key, dtype in schema.items() if len(kinds[key]) > 1
        )
        for frame, schema in zip(frames, schemas, strict=True)
    ]
