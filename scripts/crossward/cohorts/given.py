"""A given model's scores at their own times, on the hours that count."""

import numpy as np
import polars as pl

from crossward.stats.alerts import TICKS, Timeline, ticks


def own_hours(hours: pl.DataFrame, scores: pl.DataFrame, onsets: pl.DataFrame) -> pl.DataFrame:
    """A site's hours, widened to a model's scores. The hour of an onset needs one of them."""
    hour = ((pl.col("time") * TICKS).round() / TICKS).ceil().cast(pl.Int32)
    hours = hours.with_columns(opens=pl.col("admission").is_first_distinct())
    shared = hours.join(onsets, "admission", "left").filter(
        pl.col("opens") | (pl.col("hour") < pl.col("onset")).fill_null(True)
    )
    return (
        pl.concat([shared.select("admission", "hour"), scores.select("admission", hour=hour)])
        .group_by("admission")
        .agg(first=pl.min("hour"), last=pl.max("hour"))
        .sort("admission")
        .select("admission", hour=pl.int_ranges("first", pl.col("last") + 1, dtype=pl.Int32))
        .explode("hour", empty_as_null=False)
    )


def timeline(
    hours: pl.DataFrame, scores: pl.DataFrame, sign: int, valid_for: float | None
) -> Timeline:
    """`hours` has `admission`, `hour` and `stay`, with no gap inside a stay."""
    admission, hour, stay = (hours[name].to_numpy() for name in ("admission", "hour", "stay"))
    own, time, score = (scores[name].to_numpy() for name in ("admission", "time", "score"))
    first = np.searchsorted(admission, np.arange(own.max(initial=0) + 2))
    slot = np.ceil(ticks(time) / TICKS).astype(np.int64)
    slot += (first - np.append(hour, 0)[first])[own]
    counts = np.flatnonzero((slot >= first[:-1][own]) & (slot < first[1:][own]))
    slot, time, score = slot[counts].astype(np.uint32), time[counts], sign * score[counts]
    fresh = np.ones(len(slot), bool)
    if valid_for and len(slot):
        # Each hour with no score of its own gets the stay's latest, while that is still valid.
        empty = np.setdiff1d(np.arange(slot[0], len(hour), dtype=np.uint32), slot)
        after = np.searchsorted(slot, empty)
        valid = ticks(hour[empty] - time[after - 1]) < ticks(valid_for)
        valid &= stay[empty] == stay[slot[after - 1]]
        empty, after = empty[valid], after[valid]
        slot, time, score, fresh = (
            np.insert(rows, after, added)
            for rows, added in (
                (slot, empty),
                (time, hour[empty]),
                (score, score[after - 1]),
                (fresh, False),
            )
        )
    return Timeline.of(stay[slot], slot, time, score, fresh)
