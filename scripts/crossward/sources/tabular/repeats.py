"""Hourly values that an export repeats every few minutes.

A repeat is no new score. Binned, it would hold the old one over into the next hour. A score that
is really made every few minutes may tie too, so the two are told apart by when values change.
"""

import numpy as np
import polars as pl

from crossward.sources.tabular.sheet import readable
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import HOUR

STRAY = 0.05  # how often a repeated value changes off its minute, against a fresh one
MOST_CHANGES = 0.7  # of rows; a value that changes this often is not repeated
DOUBT = 2  # the log odds against repeats, before any evidence
MOST_LENT = 10  # the log odds that the other stays can lend to one


def repeated(series: pl.Series, at: pl.Series, value: pl.Series) -> pl.Series:
    """Which rows only repeat their hour's value. `series` says whose values they are.

    Each stay is judged on its own changes, with the rest of the site as a prior, so that one odd
    cell or stay decides nothing for the others.
    """
    rows = pl.DataFrame({"series": series, "at": at, "value": value}).with_row_index()
    none = pl.repeat(False, rows.height, eager=True)
    if _one_minute(at):
        return none
    follows = pl.col("series") == pl.col("series").shift()
    if not rows.select((~follows | (pl.col("at").diff() >= 0)).all()).item() or (
        series.rle_id().n_unique() > series.n_unique()
    ):
        rows = rows.sort("series", "at", "value")
    rows = rows.with_columns(
        minute=pl.col("at") % HOUR,
        change=pl.when(follows).then(pl.col("value") != pl.col("value").shift()),
    )
    if (rows.group_by("series").agg(pl.mean("change"))["change"] > MOST_CHANGES).all():
        return none
    rows = rows.join(_hourly(rows), "series", maintain_order="left")
    since = pl.col("at") - pl.col("anchor")
    anchored = pl.when(since % HOUR == 0)
    same = [
        anchored.then(own).forward_fill() == own
        for own in (pl.col("series"), since // HOUR, pl.col("value"))
    ]
    return none.scatter(rows.filter(since % HOUR != 0, *same)["index"], True)


def _one_minute(at: pl.Series) -> bool:
    minute = at % HOUR
    return minute.min() == minute.max()


def _hourly(rows: pl.DataFrame) -> pl.DataFrame:
    """The series whose values change only once an hour, with the minute at which they do."""
    minutes = rows.group_by("series", "minute").agg(
        changes=pl.col("change").sum(), steps=pl.col("change").count(), first=pl.col("at").min()
    )
    changes, steps = pl.col("changes"), pl.col("steps")
    own = (
        minutes.sort("changes", "first", descending=[True, False])
        .group_by("series")
        .agg(
            anchor=pl.col("minute").first(),
            on=changes.first().cast(pl.Int64),
            off=changes.sum() - changes.first(),
            chance=(steps.first() + 1) / (steps.sum() + 1),
        )
    )
    chance = pl.col("chance")
    # The first change only picks the minute, so it is no evidence.
    for_repeats = (pl.col("on") - 1).clip(0) * ((1 - STRAY * (1 - chance)) / chance).log()
    evidence = for_repeats + pl.col("off") * np.log(STRAY)
    prior = (evidence.sum() - evidence - DOUBT).clip(-MOST_LENT, MOST_LENT)
    return own.filter(evidence + prior > 0).select("series", "anchor")


def mark_echoes(table: Table) -> None:
    """Add `echo`: the row is a repeat in every cell, mapped or not, so no model has news in it."""
    frame, time = table.frame, table.key(table.time)
    table.frame = frame.with_columns(echo=pl.lit(False))
    if _one_minute(frame["at"]):
        return
    # Few tables have many rows alike within an hour, and the rest are spared a second reading.
    loaded = table.content(frame).select(pl.selectors.digit() - pl.selectors.by_name(time))
    hourly = loaded.with_columns(hour=frame["at"] // HOUR).hash_rows()
    if hourly.to_frame().select(pl.first().approx_n_unique()).item() > 0.8 * frame.height:
        return
    times = [time, *(table.key(name) for name in table.time.split(" + ") if table.has(name))]
    others = pl.struct(pl.selectors.digit() - pl.selectors.by_name(times)).hash()
    with readable(table.name):
        content = table.sheet.cells.select(others).collect(engine="streaming").to_series()
    rows = frame.with_row_index().filter("inside")
    series = rows.select("id", *["code"] * bool(table.long)).hash_rows()
    echo = repeated(series, rows["at"], content.gather(rows["row"] - table.sheet.first_row))
    table.frame = frame.with_columns(echo=table.frame["echo"].scatter(rows["index"], echo))
