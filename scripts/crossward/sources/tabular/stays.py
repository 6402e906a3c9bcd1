"""Which rows and stays count, and the hours that each stay spans."""

import polars as pl

from crossward.config.inputs import Outcome
from crossward.errors import InputError
from crossward.schemas import SCORE
from crossward.sources.flow import AFTER_ONSET, ONSET_FIRST, Flow
from crossward.sources.tabular.binning import carried
from crossward.sources.tabular.limits import MAX_GAP_DAYS, MAX_HOURS, MAX_STAY_DAYS
from crossward.sources.tabular.rows import Rows
from crossward.sources.tabular.times import DAY, HOUR

AT, ONSET, START = pl.col("at"), pl.col("onset"), pl.col("start")
ADMITTED, DISCHARGED = pl.col("admitted"), pl.col("discharged")
MIN_STAYS_TO_JUDGE = 20


def hour_of(at: pl.Expr) -> pl.Expr:
    return -((START - at) // HOUR)  # rounds up


def settle(
    stays: pl.DataFrame, timed: list[Rows], outcome: Outcome, flow: Flow
) -> tuple[pl.DataFrame, pl.Series]:
    """The stays that count, with their `start`, `first` and `last` hour; and which rows count.

    `stays` has a row for each admission number, with `id`, `admitted`, `discharged` and `onset`.
    """
    main, exclude = timed[0].table, outcome.after_onset == "exclude"
    elapsed = timed[0].kind == "elapsed times"
    if (backwards := stays.filter(DISCHARGED < ADMITTED)).height:
        raise InputError(
            f"{main.name}: admission {backwards['id'][0]} is discharged before it is admitted. "
            "Correct its times."
        )
    stays = stays.with_columns(start=ADMITTED.fill_null(0) if elapsed else ADMITTED)
    rows = pl.concat(map(_marked, timed)).with_columns(kept=True)

    def leave_out(reason: str, unwanted: pl.Series, admissions: float = 0) -> None:
        nonlocal rows
        unwanted = unwanted.fill_null(False) & rows["kept"]
        flow.left_out(reason, admissions=admissions, rows=unwanted.sum())
        rows = rows.with_columns(kept=rows["kept"] & ~unwanted)

    def leave_out_stays(reason: str, unwanted: pl.Expr) -> int:
        nonlocal stays
        stays = stays.with_columns(going=unwanted.fill_null(False) & pl.col("kept"))
        leave_out(reason, per_row("going"), count := int(stays["going"].sum()))
        stays = stays.with_columns(pl.col("kept") & ~pl.col("going"))
        return count

    def per_row(name: str) -> pl.Series:
        return stays[name].gather(rows["admission"])

    def with_spans(**spans: pl.Expr) -> pl.DataFrame:
        found = rows.lazy().filter("kept").group_by("admission").agg(**spans).collect()
        return stays.join(found, "admission", "left", maintain_order="left")

    leave_out("rows from before the stay began", rows["at"] < per_row("start"))
    leave_out("rows from after discharge", rows["at"] > per_row("discharged"))
    scored = any(name.startswith(SCORE) for part in timed for name in part.measures)
    first_score = AT.filter("scored").min() if scored else AT.min()
    stays = with_spans(first_row=AT.min())
    stays = stays.with_columns(kept=True, start=START.fill_null(pl.col("first_row")))
    if len(timed) == 1:
        leave_out(
            "rows that only carry the hour's row forward", carried(timed[0], per_row("start"))
        )
    stays = with_spans(last_row=AT.max(), first_score=first_score)
    stays = stays.with_columns(end=DISCHARGED.fill_null(pl.col("last_row")))
    leave_out_stays("admissions with no row inside the stay", pl.col("first_row").is_null())
    unscored = pl.col("first_score").is_null()
    leave_out_stays("events that were never scored", unscored & ONSET.is_not_null())
    leave_out_stays("admissions that were never scored", unscored)
    _refuse_long_stays(stays.filter("kept"), rows, timed[0])

    beyond = (ONSET.gt(DISCHARGED + round(outcome.horizon * HOUR))).fill_null(False)
    flow.noted(
        "onsets later than the horizon after discharge, taken as no event",
        admissions=stays.filter("kept", beyond).height,
    )
    stays = stays.with_columns(onset=pl.when(~beyond).then(ONSET))
    too_early = (ONSET.le if exclude else ONSET.lt)(pl.col("first_score"))
    early = leave_out_stays(ONSET_FIRST, too_early)
    if early > max(stays.height / 2, MIN_STAYS_TO_JUDGE):
        raise InputError(
            f"{main.name}: in most admissions, onset precedes the first score. Leave onset blank "
            "where there is no event, and check that both are on one clock."
        )
    if exclude:
        leave_out(AFTER_ONSET, rows["at"] >= per_row("onset"))
    stays = with_spans(last_kept=AT.max()).filter("kept")
    if stays.is_empty():
        raise InputError(
            f"{main.name}: no admission has a score or measurement inside its stay and before its "
            "onset. Check the times mapped under `columns`."
        )
    flow.noted(
        "events whose onset follows the stay's last hour",
        admissions=stays.filter(pl.col("end") < ONSET).height,
    )
    first, last = hour_of(pl.col("first_row")), hour_of(pl.col("last_kept"))
    if exclude:
        first = pl.when(ADMITTED.is_null()).then(first).otherwise(first.clip(upper_bound=1))
        last = pl.max_horizontal(
            last, pl.min_horizontal(hour_of(pl.col("end")), hour_of(ONSET) - 1)
        )
    stays = stays.with_columns(first=first, last=last, length=last - first + 1)
    if stays["length"].sum() > MAX_HOURS:
        raise InputError(
            f"{main.name}: its stays span over {MAX_HOURS:,} hours, the limit. Split it by date."
        )
    return stays, rows["kept"]


def _marked(part: Rows) -> pl.DataFrame:
    scored = pl.repeat(False, part.table.frame.height, eager=True)
    for name, measure in part.measures.items():
        if name.startswith(SCORE):
            scored = scored.scatter(measure["index"], True)
    return part.table.frame.select("admission", "at", scored=scored)


def _refuse_long_stays(stays: pl.DataFrame, rows: pl.DataFrame, main: Rows) -> None:
    """A mistyped year leaves a gap of months between one time of a stay and the next."""
    marks = {"start": "start", "end": "end", "onset": "onset"}
    span = pl.max_horizontal(*marks) - pl.min_horizontal(*marks)
    long = stays.filter(span > MAX_GAP_DAYS * DAY)
    if long.is_empty():
        return
    inside = rows.filter("kept", pl.col("admission").is_in(long["admission"].implode()))
    moments = pl.concat(
        [
            long.select("admission", at=START, what=pl.lit("its start")),
            inside.select("admission", "at", what=pl.lit("a row")),
            long.select("admission", at="end", what=pl.lit("its end")),
            long.select("admission", at=ONSET, what=pl.lit("its onset")).drop_nulls(),
        ]
    ).sort("admission", "at", maintain_order=True)
    gaps = moments.with_columns(
        gap=AT.diff().over("admission"), since=AT.shift(), before=pl.col("what").shift()
    ).join(long.select("admission", "id"), "admission", maintain_order="left")
    name = main.table.name
    if (wide := gaps.filter(pl.col("gap") > MAX_GAP_DAYS * DAY)).height:
        gap = wide.row(0, named=True)
        since, until = (_shown(gap[key], main) for key in ("since", "at"))
        fix = "Correct the year, or give each stay its own id."
        if main.kind == "elapsed times":
            fix = (
                "Plain numbers count from the start of the stay: check `time_unit` and `admitted`."
            )
        raise InputError(
            f"{name}: admission {gap['id']} has nothing between {gap['before']} ({since}) and "
            f"{gap['what']} ({until}), over the limit of {MAX_GAP_DAYS} days. {fix}"
        )
    if (longest := long.filter(pl.col("end") - START > MAX_STAY_DAYS * DAY)).height:
        raise InputError(
            f"{name}: admission {longest['id'][0]} lasts over {MAX_STAY_DAYS:,} days, the limit. "
            "Give each stay its own id, or remove it."
        )


def _shown(at: int, main: Rows) -> str:
    if main.kind == "elapsed times":
        return f"hour {at / HOUR:,.0f}"
    return pl.Series([at]).cast(pl.Datetime("us")).dt.strftime("%Y-%m-%d")[0]
