"""Seeded exports that are odd but right, and the same with a planted fault."""

import numpy as np
import polars as pl

from crossward.config.inputs import Columns, Outcome
from sources.exports import COLUMNS, SPAN, START, read_frame


def export(kind, seed, count):
    """Rows that carry their stay's times. All times are first made as hours since `START`."""
    rng = np.random.default_rng(seed)

    def some(share):
        return rng.random(count) < share

    def at_clock(times, clock):
        return (times - clock) // 24 * 24 + clock

    days = 365 if "season" in kind or "outcomes" in kind else 60
    begins, length = rng.uniform(0, 24 * days, count), rng.uniform(30, 70, count)
    if kind == "elective admissions":
        begins = np.where(some(0.4), at_clock(begins, 7), begins)
    if kind.startswith("all start"):
        begins = at_clock(begins, rng.choice([0, 8], count if kind.endswith("either") else 1))
    ends = begins + length
    if kind == "midday discharges":
        ends = at_clock(ends + 24, rng.choice([11, 12, 13, 14, 15], count, p=[0.5, *[0.125] * 4]))
    rate = {"few events": 0.03, "seasons": 0.1 + 0.09 * np.cos(begins / 24 / 58 + seed)}
    onset = np.where(
        some(rate.get(kind, 0.3)), begins + rng.uniform(0.2, 1, count) * length, np.nan
    )
    if kind == "morning blood draw":
        drawn = at_clock(onset, rng.normal(5, 0.8, count).round())
        onset = np.where(some(0.5) & (drawn > begins + 2), drawn, onset)
    if kind == "all start, set onsets":
        onset = np.where(np.isnan(onset), onset, begins + rng.choice([12, 16, 20, 24], count))
    grain = rng.choice([1, 1 / 4, 1 / 60])
    begins, ends, onset = ((times / grain).round() * grain for times in (begins, ends, onset))

    step = {"a row each shift": 8, "daily, in hours": 24}.get(kind, 1)
    first = begins + (rng.uniform(0, 3, count) // grain * grain if "all" not in kind else 0)
    rows = ((ends - first) // step + 1).astype(int)
    stay = np.repeat(np.arange(count), rows)
    nth = np.arange(len(stay)) - np.repeat(np.cumsum(rows) - rows, rows)
    at, risk = first[stay] + nth * step, rng.gamma(3, 1, len(stay)).round(2)
    if kind == "all start, irregular rows":
        at = at - (nth > 0) * rng.integers(0, 60, len(at)) / 60
    if kind in ("return to the unit", "a patient's id"):
        away = (120 if "return" in kind else 900) * some(0.06) * np.isnan(onset)
        away[np.flatnonzero(np.isnan(onset))[:2]] = 120 if "return" in kind else 900
        at = at + (nth > 20) * away[stay]
    if kind == "heavy tail":
        risk = [rng.pareto(1, len(at)), rng.lognormal(0, 3, len(at)).round()][seed % 2]
    if kind == "another scale":
        risk = [risk * 100, risk.round(), np.log(risk + 0.01), (risk * 12).round()][seed % 4]
    if kind == "sentinel":
        code = [999999, -99, 9999, -1, 12345, 2**31 - 1, 99.9][seed % 7]
        risk = np.where(np.arange(len(at)) % 97 == 5, code, risk)
    if kind == "outcomes end early":
        onset = np.where(onset < 24 * 200, onset, np.nan)
    times = {"in_at": begins, "out_at": ends, "onset_at": onset}
    if kind.startswith("dated"):
        _, name, clock = kind.split()
        dated = times[name] // 24 * 24 + float(clock)
        times[name] = np.where(some(rng.choice([0.5, 0.9])), dated, times[name])

    frame = pl.DataFrame(
        {"csn": stay, "risk": risk, "at": at} | {name: own[stay] for name, own in times.items()}
    ).fill_nan(None)
    clocks = pl.col("at", *times)
    if kind.endswith("in hours"):
        return frame.with_columns((clocks - pl.col("in_at") + 0.001).floor()).drop(
            "in_at", "out_at"
        )
    frame = frame.with_columns((clocks * 60).round().cast(int) * 60_000_000)
    frame = frame.with_columns((clocks + pl.lit(START).dt.epoch("us")).cast(pl.Datetime("us")))
    if kind == "copies":
        return pl.concat(frame.with_columns(pl.col("csn") + n * count) for n in range(3))
    return frame.drop("in_at", "out_at") if "return" in kind or "id" in kind.split() else frame


def read(frame):
    columns = Columns(**COLUMNS | (SPAN if "in_at" in frame else {}))
    return read_frame(frame, columns, Outcome(), name="north", scores=["risk"])


HONEST = [
    "rounded",
    "elective admissions",
    "midday discharges",
    "morning blood draw",
    "all start together",
    "all start at either",
    "all start, set onsets",
    "all start, irregular rows",
    "a row each shift",
    "whole, in hours",
    "daily, in hours",
    "heavy tail",
    "another scale",
    "seasons",
    "few events",
    "return to the unit",
    "copies",
]
PLANTED = {
    **{
        f"dated {name} {clock}": "no time of day"
        for name in ("in_at", "out_at", "onset_at")
        for clock in (0, 5, 12, 23.9834)
    },
    "sentinel": "far outside",
    "a patient's id": "patient's id",
    "outcomes end early": "`until",
}
