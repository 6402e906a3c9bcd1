"""A given model's scores at their own times, on the hours that count."""

import numpy as np
import polars as pl

from crossward.stats.alerts import TICKS, Timeline


def timeline(
    hours: pl.DataFrame, scores: pl.DataFrame, sign: int, valid_for: float | None
) -> Timeline:
    """`hours` has `admission`, `hour` and `stay`, with no gap inside a stay."""
    slots = hours.select("admission", "hour", "stay").with_row_index("slot")
    spans = slots.unique("admission", keep="first").rename({"hour": "first"})
    spans = spans.join(slots.group_by("admission").agg(last=pl.col("hour").max()), on="admission")
    hour = ((pl.col("time") * TICKS).round() / TICKS).ceil()
    rows = (
        scores.lazy()
        .join(spans.lazy(), on="admission", maintain_order="left")
        .filter(hour.is_between("first", "last"))
        .select(
            "stay",
            slot=(pl.col("slot") + hour - pl.col("first")).cast(pl.UInt32),
            time="time",
            score=pl.col("score") * sign,
            fresh=True,
        )
        .collect()
    )
    if valid_for:
        rows = pl.concat([rows, _still_standing(hours, rows, valid_for)]).sort(
            "slot", maintain_order=True
        )
    return Timeline(*(rows[name].to_numpy() for name in Timeline._fields))


def _still_standing(hours: pl.DataFrame, rows: pl.DataFrame, valid_for: float) -> pl.DataFrame:
    """A row for each hour with no score of its own, while the stay's latest is still valid."""
    empty = np.ones(len(hours), bool)
    empty[rows["slot"].to_numpy()] = False
    waiting = (
        hours.select("stay", time=pl.col("hour").cast(pl.Float64))
        .with_row_index("slot")
        .filter(empty)
    )
    latest = rows.select("stay", "score", given="time")
    return (
        waiting.join_asof(
            latest, left_on="time", right_on="given", by="stay", check_sortedness=False
        )
        .filter(((pl.col("time") - pl.col("given")) * TICKS).round() < valid_for * TICKS)
        .select("stay", "slot", "time", "score", fresh=False)
    )
