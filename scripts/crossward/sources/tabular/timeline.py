"""One clock for all of a site's tables, and each stay's times on it."""

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular import facts, links, plausibility
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.inventory import Home, Inventory
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import Kind

ELAPSED: Kind = "elapsed times"


class Timeline:
    """The clock is that of the first table's rows, or the calendar where `admitted` is on it.

    `stays` has a row for each admission number, and gains each of its times as they are read.
    """

    def __init__(self, inventory: Inventory, stays: pl.DataFrame) -> None:
        self.inventory, self.stays, self._main = inventory, stays, inventory.main
        self.kind = self._main.kind

    def add(self, key: str, found: pl.DataFrame) -> None:
        """Add each stay's earliest time under `key`, and the wall clock's `offset` if it is new."""
        found = found.sort("admission", "value").with_columns(
            offset=pl.col("local") - pl.col("value")
        )
        first = facts.firsts(found, self.stays.height)
        known = self.stays.get_column("offset", default=first["offset"])
        self.stays = self.stays.with_columns(
            first["value"].alias(key), offset=known.fill_null(first["offset"])
        )

    def single(self, key: str) -> pl.DataFrame:
        found = self.read(key)
        facts.refuse_several(self.inventory.homes.get(key, []), found)
        return found

    def read(self, key: str, *, after: int = 0) -> pl.DataFrame:
        """A fact's times, as `value` and `local`. A patient's go to the stay that they are in."""
        parts = [
            facts.FOUND.to_frame().with_columns(
                value=pl.lit(0, pl.Int64), local=pl.lit(0, pl.Int64)
            )
        ]
        for number, home in enumerate(self.inventory.homes.get(key, [])):
            found = self.parse(home, key)
            if home.table.by_patient:
                admission = links.stay_at(self.stays, found["id"], found["value"], after=after)
                found = found.with_columns(admission=admission)
            parts.append(
                found.with_columns(home=pl.lit(number, pl.UInt32)).select(parts[0].columns)
            )
        found = pl.concat(parts).sort("admission", "value", "row")
        return found.unique(["admission", "id", "value"], keep="first", maintain_order=True)

    def parse(self, home: Home, key: str) -> pl.DataFrame:
        """A column's different times for each id."""
        table = home.rows()
        found = facts.distinct(table, home.name)
        column = table.column(home.name, found)
        times = table.times(column)
        if not times.at.count():
            blank = pl.lit(None, pl.Int64)
            return found.with_columns(value=blank, local=blank).clear()
        if key == "onset":
            plausibility.refuse_flags_for_times(home, times)
        if key == "admitted" and self.kind == ELAPSED:
            self.kind = times.kind
        local = times.at if times.local is None else times.local
        found = found.with_columns(value=times.at, local=local)
        found = self._on_clock(table, column, found, "value", times.kind, times.whole_days, key)
        return found.drop_nulls("value")

    def place_rows(self, table: Table) -> None:
        """Put a timed table's `at` on the clock."""
        if table.kind:
            column = Column(table.frame["id"].alias(table.id), table.frame["row"], table.sheet)
            dates_alone = table.whole_days and not table.trusts(table.time)
            table.frame = self._on_clock(table, column, table.frame, "at", table.kind, dates_alone)

    def _on_clock(
        self,
        table: Table,
        column: Column,
        rows: pl.DataFrame,
        time: str,
        kind: Kind | None,
        whole_days: bool,
        key: str | None = None,
    ) -> pl.DataFrame:
        main, name = self._main, column.values.name if key else table.time
        if whole_days and not main.whole_days:
            raise InputError(
                f"{table.name}: {name} holds dates with no time of day. Export the time too."
            )
        if kind == ELAPSED and table.by_patient and not self._is_one_clock():
            raise InputError(
                f"{table.name} is linked by patient, but {name} counts from the start of a stay. "
                "Export dates and times, or the stay's id."
            )
        if kind == self.kind == ELAPSED:
            return rows.with_columns(local=pl.lit(None, pl.Int64))
        counts = kind == ELAPSED and key != "admitted" and "admitted" in self.inventory.homes
        counts = counts and (main.kind == ELAPSED or table.file.time_unit is not None)
        if kind != self.kind and not counts:
            fix = "Export both in one form."
            if ELAPSED not in (kind, self.kind):
                fix = "Set the site's `timezone`, or export both in one form."
            raise InputError(
                f"{table.name}: {name} holds {kind}, but {main.time} in {main.name} holds "
                f"{main.kind}. {fix}"
            )
        if key == "admitted" or table.by_patient or not (counts or main.kind == ELAPSED):
            return rows
        own = self.stays.select("admitted", "offset")[rows["admission"]]
        if counts != (main.kind == ELAPSED):
            column.refuse(
                own["admitted"].is_null()
                & rows[time].is_not_null()
                & rows["admission"].is_not_null(),
                "but the admission has no start to count hours from. Add it.",
            )
        if not counts:
            return rows
        at = rows[time] + own["admitted"].fill_null(0)
        return rows.with_columns(at.alias(time), local=at + own["offset"])

    def _is_one_clock(self) -> bool:
        """Whether plain numbers count from a common moment, and not from each stay's start."""
        return self.kind == ELAPSED and "admitted" in self.inventory.homes


def row_spans(tables: list[Table], count: int) -> pl.DataFrame:
    """Each stay's `first_row` and `last_row` among the rows still inside, and their `offset`."""
    at = pl.col("at")
    parts = [
        table.frame.lazy()
        .filter("inside")
        .group_by("admission")
        .agg(first_row=at.min(), last_row=at.max(), offset=pl.col("local").min() - at.min())
        for table in tables
    ]
    empty = {
        "admission": pl.UInt32,
        "first_row": pl.Int64,
        "last_row": pl.Int64,
        "offset": pl.Int64,
    }
    spans = (
        pl.concat([pl.LazyFrame(schema=empty), *parts])
        .sort("first_row")
        .group_by("admission")
        .agg(pl.col("first_row").min(), pl.col("last_row").max(), pl.col("offset").first())
    )
    return facts.firsts(spans.collect(), count).drop("admission")
