"""Two sites scored every 15 minutes, from CSV to the report, and then an edit of the rule.

python benchmarks/frequent_scores.py --stays 50000
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from time import perf_counter as now

import numpy as np
import polars as pl
import yaml

CONFIG = {
    "name": "frequent",
    "sites": {name: {"path": f"{name}.csv"} for name in ("north", "south")},
    "columns": {"unit": "unit", "treated": "treated"},
    "models": {"vendor": {"kind": "given", "column": "score", "threshold": 6}},
    "boundaries": {"move": {"source": "north", "target": "south"}},
    "limits": {"min_sensitivity": 0.4, "max_alerts_per_100_days": 60},
}


def export(stays: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    length = 4 + rng.poisson(rng.gamma(4, 37, stays))  # 38 hours on average
    stay = np.repeat(np.arange(stays), length)
    minute = 15 * (np.arange(len(stay)) - (length.cumsum() - length)[stay])
    onset = np.where(rng.random(stays) < 0.06, 15 * length - rng.integers(15, size=stays), np.nan)
    near = np.nan_to_num(np.exp((minute - onset[stay]) / 600))
    score = rng.normal(3, 0.8, stays)[stay] + rng.normal(0, 0.8, len(stay)) + 4 * near
    start = rng.integers(365 * 24 * 60, size=stays)

    def at(minutes: np.ndarray) -> pl.Expr:
        elapsed = pl.Series(start[stay] + minutes * 1.0).fill_nan(None).cast(pl.Int64)
        return datetime(2026, 1, 1) + pl.duration(minutes=elapsed)

    return pl.select(
        admission=stay,
        time=at(minute),
        onset=at(onset[stay]),
        treated=at((onset + rng.integers(-600, 300, stays))[stay]),
        unit=pl.format("unit {}", pl.Series((stay + (minute > 720) * (stay % 3 == 0)) % 5)),
        score=score.round(2),
    )


def run(folder: Path, alerts: dict[str, int]) -> str:
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG | {"alerts": alerts}))
    command = [Path(sys.executable).with_name("crossward"), "run", "config.yaml", "--cores", "2"]
    start = now()
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        rules = re.findall(r"rule (\w+):", process.stderr.read())
        _, failed, used = os.wait4(process.pid, 0)  # Snakemake's own samples miss short peaks
    assert not failed, f"the run failed: see {folder}/.snakemake/log"
    cpu, largest = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
    ran = ", ".join(dict.fromkeys(rules))
    return f"{now() - start:.0f} s ({cpu:.0f} CPU-s); largest job {largest:.1f} GB; ran {ran}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stays", type=int, default=50_000)
    parser.add_argument("--folder", type=Path, help="where to keep the files; by default, nowhere")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        for seed, name in enumerate(CONFIG["sites"]):
            export(given.stays, seed).write_csv(folder / f"{name}.csv", datetime_format="%F %T")
        print("From CSV to the report:", run(folder, {"consecutive": 2, "mute": 8}))
        print("After an edit of the rule:", run(folder, {"consecutive": 3, "mute": 8}))
