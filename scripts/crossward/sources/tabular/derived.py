"""Columns that a sheet gains: several of its own read as one, and those of a lookup table."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import polars as pl

from crossward.config.columns import Joined
from crossward.errors import InputError
from crossward.sources.tabular.sheet import BLANKS, Sheet, folded, readable


def name_of(columns: Joined) -> str:
    return columns if isinstance(columns, str) else " + ".join(columns)


def has(sheet: Sheet, name: str) -> bool:
    return folded(name) in map(folded, sheet.header)


def key(sheet: Sheet, name: str) -> str:
    """What a named column is called among the sheet's cells."""
    places = [place for place, found in enumerate(sheet.header) if found == name]
    places = places or [i for i, found in enumerate(sheet.header) if folded(found) == folded(name)]
    if not places:
        raise no_column(name, [sheet])
    if len(places) > 1:
        raise InputError(f"{sheet.name} has several columns named {name!r}. Rename all but one.")
    return str(places[0])


def no_column(name: str, sheets: Sequence[Sheet]) -> InputError:
    header = list(dict.fromkeys(column for sheet in sheets for column in sheet.header if column))
    by_fold = {folded(found): found for found in header}
    close = get_close_matches(folded(name), list(by_fold), n=1, cutoff=0.7)
    hint = (
        f"Did you mean {by_fold[close[0]]!r}?" if close else f"It has: {', '.join(header)[:200]}."
    )
    files = " or ".join(dict.fromkeys(sheet.name for sheet in sheets))
    return InputError(f"No column {name!r} in {files}. {hint} Map the right name under `columns`.")


def with_id(sheet: Sheet, names: Joined) -> Sheet:
    """An id in several columns. It is blank where any part is."""
    if not _joinable(sheet, names):
        return sheet
    parts = (_words(key(sheet, name)) for name in names)
    return _with(sheet, {name_of(names): pl.concat_str(parts, separator="/")})


def with_time(sheet: Sheet, names: Joined) -> Sheet:
    """A date and a time of day. A date alone is marked, so that it is refused."""
    if not _joinable(sheet, names):
        return sheet
    day, *rest = (_words(key(sheet, name)) for name in names)
    day = day.str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
    clock = [
        part.str.replace(r"^\d{4}-\d\d-\d\d[ T]", "")  # a spreadsheet gives a time a date
        .str.replace(r"^(\d\d?)$", "0$1")
        .str.replace(r"^(\d\d)$", "0$1")
        .str.replace(r"^(\d\d?)(\d\d)$", "$1:$2")
        .fill_null("(no time)")
        for part in rest
    ]
    return _with(sheet, {name_of(names): pl.concat_str(day, *clock, separator=" ")})


def with_lookup(sheet: Sheet, lookup: Sheet, name: str) -> Sheet:
    """The sheet with the lookup's other columns, matched on the column `name`."""
    added = {c: key(lookup, c) for c in lookup.header if c and not has(sheet, c)}
    renamed = {f"looked up {place}": pl.col(place) for place in added.values()}
    with readable(lookup.name):
        rows = lookup.cells.select(match=_words(key(lookup, name)), **renamed).collect()
    rows = rows.drop_nulls("match").unique(maintain_order=True)
    if (twice := rows.filter(pl.col("match").is_duplicated())).height:
        raise InputError(
            f"{lookup.name} has several rows whose {name} is {twice['match'][0]!r}. Keep one."
        )
    cells = sheet.cells.with_columns(match=_words(key(sheet, name)))
    joined = replace(sheet, cells=cells.join(rows.lazy(), "match", "left", maintain_order="left"))
    wider = _with(joined, dict(zip(added, map(pl.col, renamed), strict=True)))
    return replace(wider, cells=wider.cells.drop("match", *renamed))


def _joinable(sheet: Sheet, names: Joined) -> bool:
    several = not isinstance(names, str) and not has(sheet, name_of(names))
    return several and all(has(sheet, name) for name in names)


def _words(place: str) -> pl.Expr:
    words = pl.col(place).cast(pl.String).str.strip_chars().str.strip_suffix(".0")
    return pl.when(~words.is_in(BLANKS)).then(words)


def _with(sheet: Sheet, columns: dict[str, pl.Expr]) -> Sheet:
    placed = (cells.alias(str(i)) for i, cells in enumerate(columns.values(), len(sheet.header)))
    return replace(sheet, header=[*sheet.header, *columns], cells=sheet.cells.with_columns(placed))
