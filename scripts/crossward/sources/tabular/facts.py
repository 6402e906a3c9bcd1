"""The different values that a fact has for each stay, in whichever tables hold it."""

from collections.abc import Callable

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular import cells
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.inventory import Home
from crossward.sources.tabular.table import Table

Parse = Callable[[Table, Column], pl.Series]
FOUND = pl.Schema(  # with `value`; `home`, `row` and `cell` let a refusal say where it is
    {
        "admission": pl.UInt32,
        "id": pl.String,
        "at": pl.Int64,
        "home": pl.UInt32,
        "row": pl.UInt32,
        "cell": pl.String,
    }
)


def distinct(table: Table, name: str) -> pl.DataFrame:
    """Each id's different cells in a column, so that each is parsed only once.

    Every row with an id is read, whether or not the row itself counts.
    """
    key, frame = table.key(name), table.frame.lazy()
    if not table.timed:
        frame = frame.with_columns(at=pl.lit(None, pl.Int64))
    if "admission" not in table.frame:
        frame = frame.with_columns(admission=pl.lit(None, pl.UInt32))
    owner = ["id", "admission"] if table.by_patient else ["admission"]
    untimed = pl.col("at").is_null()
    found = (
        frame.drop_nulls([owner[0], key])
        .group_by(*owner, key, untimed.alias("untimed"))
        .agg(pl.col("row", "at").min(), *([] if table.by_patient else [pl.col("id").first()]))
        .sort("row")
        .collect()
    )
    if found[key].dtype == pl.Duration:
        return found.with_columns(cell=pl.col(key).dt.to_string("polars"))
    return found.with_columns(cell=cells.text(table.column(name, found)))


def recorded(homes: list[Home], parse: Parse) -> pl.DataFrame:
    """The parsed `value` of each different cell, where it has one."""
    parts = []
    for number, home in enumerate(homes):
        table = home.rows()
        found = distinct(table, home.name)
        value = parse(table, cells.without_missing(table.column(home.name, found), table.file))
        found = found.with_columns(home=pl.lit(number, pl.UInt32), value=value)
        parts.append(found.select(*FOUND, "value").drop_nulls("value"))
    return pl.concat(parts or [FOUND.to_frame().with_columns(value=None)], how="vertical_relaxed")


def firsts(found: pl.DataFrame, count: int) -> pl.DataFrame:
    """The first row for each of `count` admissions; nulls where it has none."""
    first = found.unique("admission", keep="first", maintain_order=True)
    everyone = pl.DataFrame({"admission": pl.int_range(count, dtype=pl.UInt32, eager=True)})
    return everyone.join(first, "admission", "left", maintain_order="left")


def refuse(homes: list[Home], faulty: pl.DataFrame, problem: str) -> None:
    """Name the file, row and cell of the first of these values."""
    if faulty.height:
        first = faulty.sort("home", "row").row(0, named=True)
        home = homes[first["home"]]
        cell = f" {first['cell'][:40]!r}," if first["cell"] else ""
        raise InputError(f"{home.table.sheet.place(first['row'])}: {home.name} is{cell} {problem}")


def refuse_several(homes: list[Home], found: pl.DataFrame) -> None:
    found = found.drop_nulls("admission").unique(["admission", "value"], maintain_order=True)
    if (several := found.filter(pl.col("admission").is_duplicated())).height:
        one, other = several.sort("admission", "home", "row").head(2).to_dicts()
        home = homes[one["home"]]
        raise InputError(
            f"{home.table.sheet.place(one['row'])} and "
            f"{homes[other['home']].table.sheet.place(other['row'])}: admission {one['id']} has "
            f"two values of {home.name}. Keep one, or give each stay its own id."
        )
