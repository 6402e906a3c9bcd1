"""Invented stays with uneven times, and their alerts by a plain loop. Times are whole minutes."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

import numpy as np
import polars as pl

from crossward import api

UNITS = ("ED", "ICU", "Ward")
COLUMNS = {
    "admission": "csn",
    "time": "at",
    "admitted": "admitted",
    "discharged": "discharged",
    "onset": "onset",
    "treated": "treated",
    "unit": "unit",
}


@dataclass
class Stay:
    name: str
    admitted: datetime
    end: int
    onset: int | None
    treated: int | None
    rows: list  # (minute, score, unit), all before any onset

    def unit_at(self, minute):
        return next((unit for at, _, unit in self.rows[::-1] if at <= minute), self.rows[0][2])

    def sounded(self, threshold, consecutive=1, mute=0):
        heard = []
        for index, (minute, _, _) in enumerate(self.rows):
            run = self.rows[max(index - consecutive + 1, 0) : index + 1]
            holds = len(run) == consecutive and all(score >= threshold for _, score, _ in run)
            last = heard[-1] if heard else None
            free = last is None or (
                minute - last > 60 * mute and ceil(minute / 60) > ceil(last / 60)
            )
            if holds and free:
                heard.append(minute)
        return heard

    def in_time(self, heard, least=0):
        return [at for at in heard if self.onset and 60 * least <= self.onset - at <= 12 * 60]


def invented(seed, count=400, rate=0.3):
    """Scores are whole and minutes are multiples of 20, so ties and exact boundaries abound."""
    rng, stays = np.random.default_rng(seed), []
    for index in range(count):
        end = 20 * int(rng.integers(30, 150))
        onset = end if rng.random() < rate else None
        minutes = np.unique([20, *20 * rng.integers(1, end // 20, size=end // 35)])
        gap = rng.integers(end)
        minutes = minutes[(minutes == 20) | (minutes < gap) | (minutes > gap + 300)]
        near = 4 * np.exp(-(end - minutes) / 400) if onset else 0
        scores = np.round(rng.normal(3, 0.8) + near + rng.normal(0, 1, len(minutes)))
        moved, (first, then) = rng.integers(2 * end), rng.choice(UNITS, 2)
        rows = [
            (int(at), float(score), str(first if at < moved else then))
            for at, score in zip(minutes, scores, strict=True)
        ]
        treated = 20 * int(rng.integers(end // 40, end // 20)) if rng.random() < 0.5 else None
        if onset and index % 2 == 0:  # at the very time of a score
            treated = int(minutes[-rng.integers(1, min(len(minutes), 15))])
        admitted = datetime(2026, 3, 2) + timedelta(minutes=int(rng.integers(70 * 24 * 60)))
        stays.append(Stay(f"s{index:04}", admitted, end, onset, treated, rows))
    return stays


def frame(stays):
    def at(stay, minute):
        return None if minute is None else stay.admitted + timedelta(minutes=minute)

    rows = [
        (s.name, *(at(s, own) for own in (minute, 0, s.end, s.onset, s.treated)), unit, score)
        for s in stays
        for minute, score, unit in s.rows
    ]
    return pl.DataFrame(rows, [*COLUMNS.values(), "risk"], orient="row", infer_schema_length=None)


def audit(rows, model=None, **config):
    vendor = {"kind": "given", "column": "risk", "threshold": 6} | (model or {})
    settings = {"resamples": 50, "columns": COLUMNS, "models": {"vendor": vendor}} | config
    return api.audit({"ward": rows}, curves=True, **settings)


def estimate(table, analysis, metric, **keys):
    keys = {"model": "vendor", "subgroup": "all"} | keys
    rows = table.filter(analysis=analysis, metric=metric, **keys)
    return (
        rows if "policy" in keys else rows.filter(pl.col("policy").fill_null("frozen") == "frozen")
    )["estimate"].item()
