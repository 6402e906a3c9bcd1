"""Dates that an export has given one time of day, told apart from a hospital's daily rhythm."""

import numpy as np
import polars as pl
import scipy

from crossward.sources.tabular.times import DAY, HOUR

MINUTE = HOUR // 60
EDGES = {"admitted": "first_row", "discharged": "last_row"}


def find(key: str, times: pl.DataFrame, stays: pl.DataFrame, rows: pl.Series) -> int | None:
    """The time of day that stands for none, if there is one.

    `times` has one `value` a stay, with its `local` time; `rows` is the local time of each row.
    """
    clock = (times["local"] % DAY).to_numpy()
    found, counts = np.unique(clock, return_counts=True)
    starts = ((stays["first_row"] + stays["offset"]) % DAY).drop_nulls()
    in_step = starts.unique_counts().top_k(3).sum() > 0.8 * len(starts) > 0
    for suspect in [0, *found[np.argsort(-counts, kind="stable")[:3]].tolist()]:
        here, midnight = clock == suspect, suspect == 0 or suspect >= DAY - MINUTE
        if here.sum() < 3:
            continue
        if key in EDGES:
            gaps = (times["value"] - times[EDGES[key]]).to_numpy() / HOUR
            piled = _beyond_chance(clock, suspect, None, 1e-3) and _belied_by_rows(gaps, here)
        elif midnight:
            set_times = in_step and 1 < len(found) <= 6
            piled = not set_times and _beyond_chance(clock, suspect, rows, 1e-3)
        else:  # doses are due at set times, and stays that start together have onsets together
            usual = key == "treated" or in_step or here.mean() < 0.1 or _is_peak(clock, suspect)
            piled = not usual and _beyond_chance(clock, suspect, rows, 1e-6)
        if piled:
            return suspect
    return None


def _beyond_chance(
    clock: np.ndarray, suspect: int, rows: pl.Series | None, unlikely: float
) -> bool:
    """Set against the same minute of the other hours, so that rounding makes no pile."""

    def by_hour(times: np.ndarray) -> np.ndarray:
        since = (times - suspect) % DAY
        return np.bincount(since[since % HOUR == 0] // HOUR, minlength=24)

    counts = by_hour(clock)
    excess = 1.5 if suspect == 0 else 2
    if counts[0] <= (excess + 0.5) * counts[[1, 12, 16, 23]].max():  # a slope, or a schedule
        return False
    usual = np.ones(24) if rows is None else by_hour(rows.drop_nulls().to_numpy())
    share = excess * max(1 / 24, usual[0] / max(usual.sum(), 1))
    return share < 1 and _at_least(counts[0], counts.sum(), share) < unlikely


def _is_peak(clock: np.ndarray, suspect: int) -> bool:
    """A real peak, such as the morning blood draw, spills into the times on either side."""
    apart = np.abs((clock - suspect + DAY // 2) % DAY - DAY // 2)
    at, beside = (apart == 0).sum(), ((apart > 0) & (apart < 2 * HOUR)).sum()
    chance = (2 if (apart % HOUR == 0).all() else 4) / 24
    return beside > at / 5 and _at_least(beside, len(clock) - at, chance) < 0.05


def _belied_by_rows(gaps: np.ndarray, here: np.ndarray) -> bool:
    """A made-up time is anything up to a day from the stay's first or last row; a real one is not.

    `gaps` is those hours for each stay, and `here` marks the stays in the pile.
    """
    own, others = (gaps[mask & (np.abs(gaps) <= 30)] for mask in (here, ~here))
    if len(own) < 3:
        return False

    def astray(gaps: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.abs(gaps - np.median(among)) > 3

    if astray(own, own).mean() < 0.4:
        return False
    if len(others) < 5:
        return _at_least(astray(own, own).sum(), len(own), 0.3) < 0.01
    chance = (astray(others, others).sum() + 1) / (len(others) + 2)
    return _at_least(astray(own, others).sum(), len(own), (1 + 3 * chance) / 4) < 1e-3


def _at_least(hits: int, trials: int, chance: float) -> float:
    return float(scipy.special.bdtrc(hits - 1, trials, chance)) if hits else 1.0
