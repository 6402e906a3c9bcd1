"""Exports of given scores in several shapes, each with its config."""

from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
import yaml

# sites, admissions a site, mean hours, event rate, subgroups
SHAPES = {
    "2 sites of 1,000": (2, 1000, 38, 0.08, 1),
    "2 sites of 20,000": (2, 20_000, 38, 0.08, 1),
    "2 of 60,000 stays of 5 hours": (2, 60_000, 5, 0.03, 1),
    "2 of 300 stays of 2,000 hours": (2, 300, 2000, 0.3, 1),
    "2 of 5,000, 30% with an event": (2, 5000, 38, 0.3, 1),
    "20 sites of 1,000": (20, 1000, 38, 0.08, 1),
    "2 of 10,000, 50 subgroups": (2, 10_000, 38, 0.08, 50),
}


def write(folder: Path) -> tuple[float, list[str]]:
    rng = np.random.default_rng(0)
    for shape, (sites, *hospital) in SHAPES.items():
        (folder / shape).mkdir()
        names = [f"site{index}" for index in range(sites)]
        for name in names:
            _export(rng, *hospital).write_csv(folder / shape / f"{name}.csv")
        config = {
            "name": "audit",
            "sites": {name: {"path": f"{name}.csv"} for name in names},
            "columns": {"subgroups": ["group"]},
            "models": {"vendor": {"kind": "given", "column": "score", "threshold": 1.5}},
            "boundaries": {"move": {"source": names[0], "target": names[1:]}},
        }
        (folder / shape / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return 0, list(SHAPES)


def _export(
    rng: np.random.Generator, size: int, hours: int, rate: float, groups: int
) -> pl.DataFrame:
    length = 1 + rng.poisson(rng.gamma(4, (hours - 1) / 4, size))
    stay = np.repeat(np.arange(size), length)
    hour = np.arange(len(stay)) - (length.cumsum() - length)[stay]
    onset = np.where(rng.random(size) < rate, length, np.nan)[stay]
    score = rng.normal(size=len(stay)) + 1.5 * np.nan_to_num(np.exp((hour - onset) / 12))

    def at(elapsed: np.ndarray) -> pl.Expr:
        hours = pl.Series(elapsed + stay % 5000 * 1.0).fill_nan(None).cast(pl.Int64)
        return datetime(2026, 1, 1) + pl.duration(hours=hours)

    return pl.select(
        admission=stay, time=at(hour), onset=at(onset), group=stay % groups, score=score.round(5)
    )
