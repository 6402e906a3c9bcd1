"""Rows into hours."""

import numpy as np
import polars as pl

from crossward.config.channels import Channel
from crossward.errors import InputError
from crossward.schemas import GIVEN_SCORES, HOURS, SCORE
from crossward.sources.flow import KEPT, Flow
from crossward.sources.tabular.repeats import repeated
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import HOUR
from crossward.sources.units import impossible

NO_SLOT = -1


def bin_hours(
    stays: pl.DataFrame, tables: list[Table], channels: dict[str, Channel], flow: Flow
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every kept stay's hours, with the highest score and last value in each; and the scores.

    A further table's score outside those hours has no slot, and is only among the scores.
    """
    kept = stays["kept"].to_numpy()
    length = np.where(kept, stays["length"].fill_null(0).to_numpy(), 0)
    start, size = stays["start"].to_numpy(), int(length.sum())
    first, last = (stays[key].fill_null(0).to_numpy() for key in ("first", "last"))
    slot_of_hour_0 = np.cumsum(length) - length - first
    number = (np.cumsum(kept) - 1).astype(np.uint32)
    hours = {
        "admission": pl.Series(np.repeat(number, length)),
        "hour": pl.Series(np.arange(size) - np.repeat(slot_of_hour_0, length)).cast(HOURS["hour"]),
    }
    filled, rows, slotted, placed = np.zeros(size, bool), 0, 0, []
    for table in tables:
        counts = (table.frame["inside"] & table.frame["mapped"]).to_numpy()
        stay = table.frame["admission"].fill_null(0).to_numpy()
        elapsed = table.frame["at"].fill_null(0).to_numpy() - start[stay]
        slots = -(-elapsed // HOUR)
        within = counts & (slots >= first[stay]) & (slots <= last[stay])
        slots = np.where(within, slots + slot_of_hour_0[stay], NO_SLOT)
        filled[slots[within]] = True
        rows, slotted = rows + int(counts.sum()), slotted + int(within.sum())
        placed.append((table, counts, slots, elapsed, number[stay]))

    scores = [GIVEN_SCORES.to_frame()]
    for name in sorted({name for table in tables for name in table.measures}):
        parts = []
        for place, (table, counts, slots, elapsed, admission) in enumerate(placed):
            if name in table.measures:
                measure = table.measures.pop(name)  # frees each as its hourly column is made
                measure = measure.filter(counts[measure["index"].to_numpy()])
                index = measure["index"].to_numpy()
                own = {"slot": slots[index], "at": elapsed[index], "value": measure["value"]}
                own |= {"admission": admission[index]} if name.startswith(SCORE) else {}
                parts.append(pl.DataFrame(own).with_columns(table=pl.lit(place, pl.UInt16)))
        values = pl.concat(parts)
        if name.startswith(SCORE):
            values = _fresh_scores(name.removeprefix(SCORE), values, tables, int(kept.sum()), flow)
            time = values["at"].to_numpy() / HOUR
            column = pl.lit(name.removeprefix(SCORE))
            scores.append(values.select("admission", column=column, time=time, score="value"))
            values = values.filter(pl.col("slot") != NO_SLOT)
        else:
            stray = impossible(values["value"], channels[name]).to_numpy()
            slot, at = values["slot"].to_numpy(), values["at"].to_numpy()
            values = values.filter(_last_of_each_hour(slot, at, stray, size, flow))
        value = values["value"].to_numpy()
        highest = np.full(size, np.nan, value.dtype)
        np.fmax.at(highest, values["slot"].to_numpy(), value)
        hours[name] = pl.Series(highest, nan_to_null=True)
    flow.noted("rows that share their hour with an earlier row", rows=slotted - filled.sum())
    flow.noted("scores beyond the stay's other rows, counted for their model", rows=rows - slotted)
    flow.noted("hours of a stay with no row", rows=size - filled.sum())
    flow.kept(KEPT, admissions=kept.sum(), rows=rows)
    return pl.DataFrame(hours), pl.concat(scores)


def _fresh_scores(
    name: str, scores: pl.DataFrame, tables: list[Table], stays: int, flow: Flow
) -> pl.DataFrame:
    """One model's scores in order, with one for each time and no repeat of an hourly score."""
    stay, at = pl.col("admission").diff(), pl.col("at").diff()
    if not scores.select(((stay > 0) | ((stay == 0) & (at > 0))).all()).item():
        scores = scores.sort("admission", "at", "value", descending=[False, False, True])
        again = (stay == 0) & (at == 0)
        differs = [pl.col(key) != pl.col(key).shift() for key in ("value", "table")]
        clashes = scores.with_columns(other=pl.col("table").shift()).filter(again, *differs)
        if clashes.height:
            one, other = (tables[clashes[key][0]].name for key in ("table", "other"))
            raise InputError(
                f"{one} and {other} give different values of {name} for one admission at one "
                "time. Keep one, or name each model's column differently."
            )
        scores = scores.filter(~again.fill_null(False))
    repeat = repeated(scores["admission"], scores["at"], scores["value"])
    flow.noted(f"scores of {name} that only repeat an hourly score", rows=repeat.sum())
    unscored = stays - scores["admission"].n_unique()
    flow.noted(f"admissions with no score of {name}, counted as silent", admissions=unscored)
    return scores.filter(~repeat)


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
