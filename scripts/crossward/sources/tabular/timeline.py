"""When each stay began and ended, and when its outcome began, on the clock of its rows."""

from dataclasses import replace

import polars as pl

from crossward.config.columns import Columns
from crossward.errors import InputError
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells, facts
from crossward.sources.tabular.rows import Rows
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import DAY, HOUR, Times

MIN_EVENTS_TO_JUDGE = 10


class Timeline:
    """Reads times of admissions, and refuses those that cannot be compared with the rows'."""

    def __init__(
        self, main: Rows, homes: dict[str, Table], columns: Columns, count: int, flow: Flow
    ) -> None:
        self._main, self._homes, self._count, self._flow = main, homes, count, flow
        self._columns = columns
        self._kind = main.kind
        self._origin = self._blank()  # each stay's start, where the rows count hours from it
        self.calendar = self._blank()  # each stay's start on the wall clock
        self.admitted = self._admitted()

    def single(self, name: str | None) -> pl.Series:
        if name is None:
            return self._blank()
        table = self._homes[name]
        found, times = self._read(table, name)
        found = self._on_clock(table, name, found, times)
        facts.refuse_several(table, name, found)
        return facts.spread(found, self._count)

    def onset(self, table: Table) -> pl.Series:
        if self._columns.label:
            return self._from_label(table, round(self._columns.label.lead * HOUR))
        name = self._columns.onset
        found, times = self._read(table, name)
        zeros_and_ones = found["value"].is_in([0, HOUR]).all() and (found["value"] == 0).any()
        if times.kind == "elapsed times" and zeros_and_ones and found.height > 1:
            raise InputError(
                f"{table.name}: {name} holds only 0 and 1, but `onset` is a time. Map the time of "
                f"onset, or an hourly label as `label: {{column: {name}, lead: 6}}`."
            )
        stamps = found["local"].drop_nulls().unique()
        if times.kind != "elapsed times" and len(stamps) >= MIN_EVENTS_TO_JUDGE:
            times = replace(
                times, whole_days=(stamps % DAY == 0).all()
            )  # dates, stored as midnight
        found = self._on_clock(table, name, found, times).sort("admission", "value")
        several = found.filter(pl.col("admission").is_duplicated())["admission"].n_unique()
        self._flow.noted("admissions with several onsets; the first is used", admissions=several)
        return facts.spread(found, self._count)

    def _blank(self) -> pl.Series:
        return pl.repeat(None, self._count, dtype=pl.Int64, eager=True)

    def _admitted(self) -> pl.Series:
        name = self._columns.admitted
        if name is None:
            return self._blank()
        table = self._homes[name]
        found, times = self._read(table, name)
        if times.kind not in (None, "elapsed times"):
            stamps = facts.in_order(found)
            self.calendar = facts.spread(stamps, self._count, "local")
            if self._main.kind == "elapsed times":
                self._origin, self._kind = facts.spread(stamps, self._count), times.kind
        found = self._on_clock(table, name, found, times)
        facts.refuse_several(table, name, found)
        return facts.spread(found, self._count)

    def _read(self, table: Table, name: str) -> tuple[pl.DataFrame, Times]:
        found = facts.distinct(table, name)
        times = table.times(table.column(name, found))
        local = times.at if times.local is None else times.local
        return found.with_columns(value=times.at, local=local), times

    def _on_clock(self, table: Table, name: str, found: pl.DataFrame, times: Times) -> pl.DataFrame:
        main = self._main.table
        if times.whole_days and not self._main.whole_days and found["value"].count():
            raise InputError(
                f"{table.name}: {name} holds dates with no time of day. Export the time too."
            )
        if times.kind == self._main.kind or not found["value"].count():
            return facts.in_order(found)
        if times.kind != self._kind:
            fix = "Export both in one form."
            if "elapsed times" not in (times.kind, self._main.kind):
                fix = "Set the site's `timezone`, or export both in one form."
            raise InputError(
                f"{table.name}: {name} holds {times.kind}, but {main.time} in {main.name} holds "
                f"{self._main.kind}. {fix}"
            )
        origin = self._origin.gather(found["admission"])
        table.column(name, found).refuse(
            origin.is_null() & found["value"].is_not_null(),
            f"but the admission has no {self._columns.admitted} to count hours from. Add it.",
        )
        return facts.in_order(found.with_columns(pl.col("value") - origin))

    def _from_label(self, table: Table, lead: int) -> pl.Series:
        assert self._columns.label
        name = self._columns.label.column
        frame = table.frame.filter(pl.col("admission").is_not_null())
        frame = frame.with_columns(positive=cells.flags(table.column(name, frame)))
        if "at" not in frame:
            times = table.times(table.column(table.time, frame))
            frame = frame.with_columns(at=times.at, value=times.at)
            table.column(table.time, frame).refuse(
                frame["positive"] & times.at.is_null(), "but its label is positive. Add the time."
            )
            frame = frame.sort("positive", descending=True)
            frame = self._on_clock(table, table.time, frame, times).with_columns(at="value")
        events = (
            frame.drop_nulls("positive")
            .group_by("admission")
            .agg(value=pl.col("at").filter("positive").min(), first=pl.col("at").min(), n=pl.len())
            .drop_nulls("value")
        )
        at_once = events.filter(pl.col("value") == pl.col("first"), pl.col("n") > 1).height
        if at_once == events.height >= MIN_EVENTS_TO_JUDGE:
            raise InputError(
                f"{table.name}: {name} is positive from the first row of every event, so it marks "
                "admissions, not hours. Map the time of onset as `onset`."
            )
        self._flow.noted(
            "positive from the first row, so onset is taken as the label's lead later",
            admissions=at_once,
        )
        return facts.spread(events, self._count) + lead
