"""Which stays and rows count, and the hours that each stay spans. No score has a say in it."""
# ruff: noqa: SIM300  (the capitals are columns, not constants)

from datetime import date, timedelta

import polars as pl

from crossward.config.inputs import Outcome
from crossward.errors import InputError
from crossward.sources.flow import AFTER_ONSET, ON_ARRIVAL, Flow
from crossward.sources.tabular import plausibility, rows
from crossward.sources.tabular.limits import MAX_HOURS
from crossward.sources.tabular.links import NEAR
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.timeline import ELAPSED, Timeline, row_spans
from crossward.sources.tabular.times import DAY, HOUR

ONSET, START, END, LIMIT = map(pl.col, ("onset", "start", "end", "limit"))
ADMITTED, DISCHARGED = pl.col("admitted"), pl.col("discharged")
FIRST_ROW, LAST_ROW, OFFSET = pl.col("first_row"), pl.col("last_row"), pl.col("offset")
EARLIEST, LATEST = pl.col("earliest"), pl.col("latest")  # of any row, further scores included
MIN_STAYS_TO_JUDGE = 20
MOST_SILENT = 0.7  # of stays; with more that have no row, the list is of a wider population
MOST_UNCLAIMED = 0.05  # of events


def hour_of(at: pl.Expr) -> pl.Expr:
    return -((START - at) // HOUR)  # rounds up


class Stays:
    """`frame` has a row for each admission number, and `kept` says whether it counts."""

    def __init__(
        self, timeline: Timeline, shapers: list[Table], outcome: Outcome, flow: Flow
    ) -> None:
        self._inventory, self._flow, self._shapers = timeline.inventory, flow, shapers
        self._site, self._main = self._inventory.site, self._inventory.main
        self._exclude = outcome.after_onset == "exclude"
        self._horizon = round(outcome.horizon * HOUR)
        labels = [home.table for home in self._inventory.homes.get("label", [])]
        self._marking = list(dict.fromkeys([*shapers, *labels]))
        self._timed = list(dict.fromkeys([*self._inventory.of("path", "predictions"), *labels]))
        self._trusts_ids = self._main.trusts(self._main.id)
        lists = self._inventory.of("admissions", "outcomes") or self._timed[1:]
        self._lists = " and ".join(table.name for table in lists)
        self._dated = timeline.kind != ELAPSED
        arrival = ADMITTED.fill_null(0) if self._main.kind == ELAPSED else ADMITTED
        self.frame = timeline.stays.with_columns(
            kept=True, arrival=arrival, rowless=FIRST_ROW.is_null()
        )
        rows_seen = self.frame.filter(OFFSET.is_not_null() | (not self._dated))
        self._period = rows_seen.select(FIRST_ROW.min(), LAST_ROW.max()).row(0)

    def settle(self) -> pl.DataFrame:
        """The stays, with `start`, their `first` and `last` hour, and whether each is `open`.

        A further table's scores may lie outside those hours, up to the hour `reach`.
        """
        self._flow.read("admissions", admissions=self.frame.height)
        self._leave_out("admissions that end before they begin", DISCHARGED < ADMITTED)
        self._leave_out("admissions with no label, whose outcome is unknown", ~pl.col("labelled"))
        self._leave_out_rows("rows from before the stay began", pl.col("at") < pl.col("arrival"))
        self._leave_out_rows("rows from after discharge", pl.col("at") > DISCHARGED)
        for table in self._inventory.of("path", "predictions"):
            rows.leave_out(
                table, table.frame["echo"], "rows that only repeat an hourly row", self._flow
            )
        self._add_spans()
        self._place_rowless()
        widest = self.frame.filter("kept").with_columns(first_row=EARLIEST, last_row=LATEST)
        plausibility.refuse_odd_stays(widest, self._timed, self._flow)
        self._add_starts()
        self._add_ends()
        kept = self.frame.filter("kept")
        if kept.is_empty() or not kept["first_row"].count():
            raise InputError(
                f"{self._main.name}: no admission has a score or measurement inside its stay and "
                "before its onset. Check the times mapped under `columns`."
            )
        for key, what in (("onset", "event"), ("treated", "treatment")):
            if self._dated and (homes := self._inventory.homes.get(key)):
                times = kept.with_columns(onset=key)
                plausibility.refuse_short_records(times, homes[0], self._flow, what=what)
        if "treated" in self._inventory.homes and not kept["treated"].count():
            self._flow.caution(
                "No stay has a time of treatment, so every warning counts as ahead of the staff."
            )
        self._add_hours()
        return self.frame

    def _place_rowless(self) -> None:
        """A stay with no row is silent, if it belongs to the site and to the rows' period."""
        rowless, (opens, closes) = pl.col("rowless"), self._period
        began = pl.coalesce(ADMITTED, FIRST_ROW, ONSET, DISCHARGED, EARLIEST)
        ended = pl.coalesce(ONSET, DISCHARGED, LATEST, pl.lit(closes))
        outside = 0
        if self._dated and opens is not None:
            # Unscored stays may lie just past the rows. Any further out show a longer list.
            away = pl.max_horizontal(began - closes, opens - ended)
            longer = self.frame.filter("kept", rowless, began.is_not_null(), away > NEAR).height > 0
            apart = began.is_not_null() & (away > 0) & longer
            outside = self._leave_out(
                "admissions with no row, outside the rows' period", rowless & apart
            )
        # With no time at all, a stay is placed only by a list that keeps to the rows' period.
        vouched = pl.col("listed") & (not outside and "admitted" not in self._inventory.homes)
        self._leave_out("admissions with no row and no time", began.is_null() & rowless & ~vouched)
        self._place_unclaimed()
        kept = self.frame.filter("kept")
        silent, count = kept["earliest"].null_count(), kept.height
        if silent > max(MOST_SILENT * count, MIN_STAYS_TO_JUDGE) and not self._trusts_ids:
            raise InputError(
                f"{self._lists}: {silent:,} of {count:,} stays have no row in {self._main.name}. "
                "Pick the stays that the model covers with `where`. If it skipped them, add "
                f"{self._main.id} to the site's `trusted`, and they count as silent."
            )
        if silent := kept.filter(rowless).height:
            self._flow.noted("admissions with no row, counted as silent", admissions=silent)
            self._flow.caution(
                "Some listed stays have no row in the site's first table. Where a model has no "
                "score they count as silent, and their events as missed. If they are not this "
                "site's, pick its stays with `where`."
            )

    def _place_unclaimed(self) -> None:
        """Stays with no row, which may be another site's. A few are counted against the model."""
        unclaimed, event = pl.col("rowless") & ~pl.col("ours"), ONSET.is_not_null()
        events = self.frame.filter("kept", event)
        unsure = events.filter(unclaimed)["id"]
        if len(unsure) > max(2, MOST_UNCLAIMED * events.height) and not self._trusts_ids:
            raise InputError(
                f"{self._lists}: {len(unsure):,} events, such as that of {unsure[0]!r}, have no "
                "row at any site, and nothing says whose they are. Add a column for the site, and "
                f"a `where` on it. To count them as missed here, add {self._main.id} to the site's "
                "`trusted`."
            )
        others = unclaimed & ~event
        if self._leave_out("admissions with no row, which may be another site's", others) or len(
            unsure
        ):
            self._flow.caution(
                "Some listed stays have no row, and nothing says which site they are from. Any "
                "with an event count as missed here, and the rest are left out. Add a column for "
                "the site to the table that lists them, and a `where` on it."
            )

    def _add_starts(self) -> None:
        """An event that comes before every row is missed, and needs hours to be missed in."""
        beyond = (ONSET > DISCHARGED + self._horizon).fill_null(False)
        self._note("onsets later than the horizon after discharge, taken as no event", beyond)
        self._set(onset=pl.when(~beyond).then(ONSET))
        before = (ONSET.le if self._exclude else ONSET.lt)(FIRST_ROW)
        if self.frame.filter("kept", before).height > max(
            self.frame.height / 2, MIN_STAYS_TO_JUDGE
        ):
            home = (self._inventory.homes.get("onset") or self._inventory.homes["label"])[0]
            if not home.table.trusts(home.name):
                raise InputError(
                    f"{home.table.name}: in most admissions, onset precedes the first row. Leave "
                    f"{home.name} blank where there is no event, and check that both are on one "
                    "clock."
                )
        self._leave_out(ON_ARRIVAL, ONSET <= pl.col("arrival"), cases=True)
        self._set(unseen=before.fill_null(False) | FIRST_ROW.is_null())
        missed = pl.col("unseen") & (ONSET <= EARLIEST.fill_null(ONSET))
        self._note("events before the first row, counted as missed", missed)
        run_up = pl.when("unseen").then(ONSET - self._run_up * HOUR)
        self._set(start=pl.coalesce("arrival", run_up, FIRST_ROW, DISCHARGED - HOUR, EARLIEST, 0))
        if since := self._site.since:
            self._leave_out("admissions that began before `since`", START < self._instant(since))

    def _add_ends(self) -> None:
        """Follow-up ends at discharge, or earlier where the config says that the data does."""
        site, never = self._site, pl.lit(None, pl.Int64)
        until = self._instant(site.until + timedelta(days=1)) if site.until else never
        self._leave_out("admissions that began after `until`", until <= START)
        cap = START + round(site.follow_up * HOUR) if site.follow_up else never
        self._set(limit=pl.min_horizontal(until, cap))
        self._leave_out_rows("rows from after follow-up ends", pl.col("at") > LIMIT)
        beyond = (ONSET > LIMIT + self._horizon).fill_null(False)
        self._note("onsets later than the horizon after follow-up ends, taken as no event", beyond)
        self._set(onset=pl.when(~beyond).then(ONSET))
        end = DISCHARGED.fill_null(pl.max_horizontal(LAST_ROW, ONSET)).fill_null(START + HOUR)
        last_known = pl.max_horizontal(
            self._period[1], ADMITTED.filter("kept").max(), ONSET.filter("kept").max()
        )
        past = (DISCHARGED > last_known + HOUR) & self._dated
        unfinished = DISCHARGED.is_null() & ("discharged" in self._inventory.homes)
        # Hours long after every row of the export would only thin out the alerts.
        unexported = pl.when(past & (DISCHARGED > last_known + NEAR)).then(last_known)
        self._set(
            end=pl.min_horizontal(end, LIMIT, unexported),
            open=(unfinished | past | (end > until)).fill_null(False),
        )
        self._note("events whose onset follows the stay's last hour", END < ONSET)
        silent = (
            ONSET.is_not_null()
            & ~pl.col("unseen")
            & (pl.min_horizontal(END, ONSET) > LATEST + HOUR)
        )
        self._note("events whose rows stop before onset; the hours between count as silent", silent)
        if self.frame.filter("kept", silent, DISCHARGED.is_null(), END > LAST_ROW + NEAR).height:
            self._flow.caution(
                "Some onsets come days after their stay's last row. The days between count as "
                "silent, which lowers the alert rate. Map `discharged`, or set `follow_up`."
            )
        closes = pl.min_horizontal(DISCHARGED + 1, LIMIT + 1, ONSET if self._exclude else never)
        self._set(closes=closes)
        if self._exclude:
            self._leave_out_rows(AFTER_ONSET, pl.col("at") >= ONSET, cases=True)
        self._add_spans()

    def _add_hours(self) -> None:
        first, last = hour_of(FIRST_ROW), hour_of(LAST_ROW)
        followed = pl.min_horizontal(hour_of(END), hour_of(ONSET) - int(self._exclude))
        run_up = (hour_of(ONSET) - self._run_up).fill_null(1)
        lowest = pl.when(pl.col("arrival").is_null()).then(0).otherwise(1)
        first = pl.when("unseen").then(pl.max_horizontal(run_up, lowest)).otherwise(first)
        from_arrival = ADMITTED.is_not_null() & (pl.col("unseen") | self._exclude)
        first = pl.when(from_arrival).then(pl.min_horizontal(first, 1)).otherwise(first)
        # A record in the Challenge's manner ends with its rows, which reach within the horizon.
        cut_short = LAST_ROW.is_null() | (ONSET > LAST_ROW + self._horizon)
        last = (
            pl.when(cut_short | self._exclude)
            .then(pl.max_horizontal(last, followed))
            .otherwise(last)
        )
        self._set(first=pl.min_horizontal(first, last, hour_of(FIRST_ROW)), last=last)
        self._set(length=pl.col("last") - pl.col("first") + 1)
        self._set(reach=pl.max_horizontal("last", hour_of(LATEST)))
        widest = pl.col("reach") - pl.min_horizontal("first", hour_of(EARLIEST)) + 1
        if self.frame.filter("kept").select(widest.sum()).item() > MAX_HOURS:
            raise InputError(
                f"{self._main.name}: its stays span over {MAX_HOURS:,} hours, the limit. "
                "Split it by date."
            )

    @property
    def _run_up(self) -> int:
        """The hours before onset in which an alert earns anything."""
        return max(1, -(-2 * self._horizon // HOUR))

    def _instant(self, day: date) -> pl.Expr:
        if not self._dated:
            raise InputError(
                f"{self._main.name} has no dates. Remove the site's `since` and `until`."
            )
        return (day - date(1970, 1, 1)).days * DAY - OFFSET

    def _set(self, **columns: pl.Expr) -> None:
        self.frame = self.frame.with_columns(**columns)

    def _add_spans(self) -> None:
        spans = row_spans(self._marking, self.frame.height)
        further = row_spans([t for t in self._timed if t not in self._marking], self.frame.height)
        self.frame = self.frame.with_columns(
            *spans.drop("offset"),
            offset=pl.coalesce(OFFSET, spans["offset"], further["offset"]),
            earliest=pl.min_horizontal(spans["first_row"], further["first_row"]),
            latest=pl.max_horizontal(spans["last_row"], further["last_row"]),
        )

    def _note(self, reason: str, cases: pl.Expr) -> None:
        self._flow.noted(reason, admissions=self.frame.filter("kept", cases).height, cases=True)

    def _leave_out(self, reason: str, unwanted: pl.Expr, *, cases: bool = False) -> int:
        self._set(going=unwanted.fill_null(False) & pl.col("kept"))
        if count := int(self.frame["going"].sum()):
            self._flow.left_out(reason, admissions=count, cases=cases)
            self._leave_out_rows(reason, pl.col("going"), cases=cases)
            self._set(kept=pl.col("kept") & ~pl.col("going"))
        return count

    def _leave_out_rows(self, reason: str, unwanted: pl.Expr, *, cases: bool = False) -> None:
        if any(column.count() for column in self._read_by(unwanted)):
            for table in self._timed:
                rows.leave_out(
                    table, self._beside(table, unwanted), reason, self._flow, cases=cases
                )

    def _beside(self, table: Table, test: pl.Expr) -> pl.Series:
        """For each row, a test of its `at` and of any column of its stay."""
        own = self._read_by(test)[table.frame["admission"]]
        return own.with_columns(table.frame["at"]).select(test).to_series()

    def _read_by(self, test: pl.Expr) -> pl.DataFrame:
        return self.frame.select(set(test.meta.root_names()) - {"at"})
