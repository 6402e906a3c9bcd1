"""How often does a steady hospital raise a signal, and how well is each planted change found?"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context

import numpy as np
import polars as pl

from crossward.alerting import Rule
from crossward.cohorts.calendar import Calendar
from crossward.cohorts.scored import Scored
from crossward.config.monitor import Monitor
from crossward.config.simulation import Simulation
from crossward.load import validated
from crossward.plan import Plan
from crossward.questions.watch import watch
from crossward.sources.simulator import VENDOR, simulate

START, CHANGE = date(2025, 1, 1), 200  # the change is on this day of the year, from 0
CHANNELS = ["HR", "Temp", "Lactate"]
THRESHOLD = 0.03
STEADY = "Nothing"
PLANTS = {  # with the kind of signal that is right
    "Scores raised by 20%": ({"scores": 1.2}, "scores"),
    "Two-week outage": ({"outage": 14}, "outage"),
    "Event rate doubled": ({"event_rate": 2}, "event_rate"),
    "Signal halved": ({"physiology": 0.5}, "performance"),
    "Scores drift up 40% in 150 days": ({"scores": 1.4, "over": 150}, "scores"),
}
CONFIG = validated(
    {
        "name": "validation",
        "sites": {"all": {"simulate": {}}},
        "models": {"vendor": {"kind": "given", "column": "vendor", "threshold": THRESHOLD}},
    },
    "validation",
)


def one_year(planted: str, admissions: int, seed: int) -> dict:
    """The product's own search, on a simulated year's hours before onset."""
    change = None
    if planted != STEADY:
        change = {"start": START + timedelta(CHANGE)} | PLANTS[planted][0]
    data = simulate(
        Simulation(admissions=admissions, seed=seed, channels=CHANNELS, start=START, change=change)
    )
    to_onset = data.admissions["onset"].gather(data.hours["admission"]) - data.hours["hour"]
    hours = data.hours.with_columns(to_onset=to_onset).filter((to_onset > 0).fill_null(True))
    stay, hour, ahead, score = (
        hours[name].to_numpy() for name in ("admission", "hour", "to_onset", VENDOR)
    )
    design, once = Plan(CONFIG).places["all"][0].design, np.ones((admissions, 1))
    cohort = Scored("all", design, data.admissions, once, stay, hour, ahead, ahead <= 6, score)
    calendar = Calendar(cohort, {name: hours[name].is_not_null().to_numpy() for name in CHANNELS})
    signals, _ = watch(calendar, Rule(THRESHOLD), Monitor().baseline)
    began = (START - date(1970, 1, 1)).days + CHANGE - calendar.first
    after = [own for own in signals if calendar.known_on(own.raised) >= began]
    found = {"planted": planted, "admissions": admissions, "signals": len(signals)}
    if planted == STEADY or not after:
        return found
    return found | {
        "right": after[0].kind == PLANTS[planted][1],
        "alone": len(after) == 1,
        "delay": calendar.known_on(after[0].raised) - began,
        "error": abs(after[0].start - began),
        "clear": after[0].latest >= began,
    }


def summary(years: list[dict]) -> pl.DataFrame:
    columns = dict.fromkeys(["right", "alone", "clear", "delay", "error"])
    table = pl.DataFrame([columns | year for year in years], infer_schema_length=None)
    error = pl.col("error").cast(pl.Float64)
    return table.group_by("admissions", "planted", maintain_order=True).agg(
        years=pl.len(),
        any_signal=(pl.col("signals") > 0).sum(),
        found=error.count(),
        **{name: pl.col(name).cast(pl.Int64).sum() for name in ("right", "alone", "clear")},
        median_delay=pl.col("delay").cast(pl.Float64).median(),
        median_error=error.median(),
        within_10_days=(error <= 10).sum(),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steady", type=int, default=200, help="steady years at each size")
    parser.add_argument("--changed", type=int, default=40, help="years with each change")
    parser.add_argument("--sizes", type=int, nargs="+", default=[6000, 30_000])
    parser.add_argument("--seed", type=int, default=10_000)
    parser.add_argument("--cores", type=int, default=1)
    options = parser.parse_args()
    runs = [
        (planted, size)
        for size in options.sizes
        for planted in [STEADY] * options.steady + [*PLANTS] * options.changed
    ]
    seeds = range(options.seed, options.seed + len(runs))
    with ProcessPoolExecutor(options.cores, get_context("spawn")) as pool:
        years = list(pool.map(one_year, *zip(*runs, strict=True), seeds))
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, fmt_str_lengths=40):
        print(summary(years))
