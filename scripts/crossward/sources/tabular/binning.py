"""Rows into hours."""

import numpy as np
import polars as pl

from crossward.config.channels import Channel
from crossward.schemas import HOURS, SCORE
from crossward.sources.flow import KEPT, Flow
from crossward.sources.tabular.rows import Rows
from crossward.sources.tabular.times import HOUR
from crossward.sources.units import impossible


def bin_hours(
    stays: pl.DataFrame, timed: list[Rows], channels: dict[str, Channel], flow: Flow
) -> pl.DataFrame:
    """Every hour of `stays`, with its highest score and each channel's last value.

    A row whose `admission` is null does not count; the others' is their row of `stays`.
    """
    length, first = stays["length"].to_numpy(), stays["first"].to_numpy()
    size = int(length.sum())
    slot_of_hour_0 = np.cumsum(length) - length - first
    admission = np.repeat(np.arange(stays.height, dtype=np.uint32), length)
    hours = {
        "admission": pl.Series(admission),
        "hour": pl.Series(np.arange(size) - slot_of_hour_0[admission]).cast(HOURS["hour"]),
    }
    filled, rows = np.zeros(size, bool), 0
    for part in timed:
        frame = part.table.frame
        counts = frame["admission"].is_not_null().to_numpy()
        stay, at = frame["admission"].fill_null(0).to_numpy(), frame["at"].to_numpy()
        slots = slot_of_hour_0[stay] - (stays["start"].to_numpy()[stay] - at) // HOUR
        filled[slots[counts]] = True
        rows += int(counts.sum())
        for name in list(part.measures):
            measure = part.measures.pop(name)  # frees each as its hourly column is made
            measure = measure.filter(counts[measure["index"].to_numpy()])
            index, value = measure["index"].to_numpy(), measure["value"].to_numpy()
            if not name.startswith(SCORE):
                stray = impossible(measure["value"], channels[name]).to_numpy()
                last = _last_of_each_hour(slots[index], at[index], stray, size, flow)
                index, value = index[last], value[last]
            highest = np.full(size, np.nan, value.dtype)
            np.fmax.at(highest, slots[index], value)
            hours[name] = pl.Series(highest, nan_to_null=True)
    flow.noted("rows that share their hour with an earlier row", rows=rows - filled.sum())
    flow.noted("hours of a stay with no row", rows=size - filled.sum())
    flow.kept(KEPT, admissions=stays.height, rows=rows)
    return pl.DataFrame(hours)


def carried(part: Rows, start: pl.Series) -> pl.Series:
    """The rows between whole hours, if the table is hourly data that is only repeated there.

    A repeat is no new score. Binned, it would hold the old one over into the next hour.
    """
    elapsed = part.table.frame["at"] - start
    rows = part.table.frame.select("admission", hour=elapsed // HOUR, between=elapsed % HOUR > 0)
    none = pl.repeat(False, rows.height, eager=True)
    for measure in part.measures.values():
        own = rows[measure["index"]].with_columns(measure["value"])
        repeats, whole = own.filter("between").drop("between"), own.filter(~pl.col("between"))
        # The first few settle it for nearly every table, at no cost.
        if any(
            len(some.join(whole, on=some.columns, how="anti")) for some in (repeats[:99], repeats)
        ):
            return none
    return rows["between"]


def _last_of_each_hour(
    slot: np.ndarray, at: np.ndarray, stray: np.ndarray, size: int, flow: Flow
) -> np.ndarray:
    """An impossible value never hides a possible one. Alone, it is left for the data check."""
    has_possible = np.zeros(size, bool)
    has_possible[slot[~stray]] = True
    passed_over = stray & has_possible[slot]
    flow.noted("impossible values passed over for another in the hour", rows=passed_over.sum())
    latest = np.full(size, np.iinfo(np.int64).min)
    np.maximum.at(latest, slot[~passed_over], at[~passed_over])
    return (at == latest[slot]) & ~passed_over
