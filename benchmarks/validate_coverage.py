"""How often do 95% intervals hold the truth, by the number of events?

    python benchmarks/validate_coverage.py --repeats 1000

Two very large simulated hospitals, scored by one fixed function at one fixed threshold, are the
truth. Each repeat draws a cohort from each, with the given number of events expected.
"""

import argparse

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.audit import thresholds
from crossward.audit.scored import PER_HOUR, Scored
from crossward.config.alerts import Utility
from crossward.config.load import validated
from crossward.config.simulation import Simulation
from crossward.schemas import SCORE
from crossward.sources.simulator import simulate
from crossward.stats.resampling import bootstrap, interval, stream
from crossward.stats.weights import once

STATISTICS = ("AUROC", "Utility", "AUROC gap", "Utility gap")
SHIFTS = ({"seed": 1}, {"seed": 2, "physiology": 0.7})


def population(shift: dict[str, float], admissions: int) -> Scored:
    hospital = Simulation(admissions=admissions, channels=["HR"], **shift)
    raw = {
        "sites": {"all": {"simulate": hospital}},
        "models": {"m": {"kind": "given", "column": "vendor"}},
    }
    design = validated({"name": "coverage"} | raw, "coverage").design("all")
    data = simulate(hospital)
    hours = cohorts.locate(design, data.admissions, data.hours).rename({SCORE + "vendor": "score"})
    return Scored(
        "all", data.admissions, once(admissions), *(hours[n].to_numpy() for n in PER_HOUR)
    )


def drawn(
    whole: Scored, starts: np.ndarray, size: int, resamples: int, rng: np.random.Generator
) -> Scored:
    """`starts` has each admission's first row, and then the number of rows."""
    chosen = rng.integers(len(whole.admissions), size=size)
    lengths = starts[chosen + 1] - starts[chosen]
    stay = np.repeat(np.arange(size), lengths)
    rows = np.arange(len(stay)) + (starts[chosen] - (lengths.cumsum() - lengths))[stay]
    others = (getattr(whole, name)[rows] for name in PER_HOUR[1:])
    return Scored(
        "drawn", whole.admissions[chosen], bootstrap(np.arange(size), resamples, rng), stay, *others
    )


def measures(sides: list[Scored], threshold: float) -> np.ndarray:
    home, away = (
        np.stack(
            [side.ranking().auroc(side.weights), thresholds.utility(side, threshold, Utility())]
        )
        for side in sides
    )
    return np.concatenate([home, home - away])


def coverage(events: list[int], repeats: int, resamples: int, admissions: int) -> pl.DataFrame:
    wholes = [population(shift, admissions) for shift in SHIFTS]
    starts = [np.append(0, np.bincount(whole.stay).cumsum()) for whole in wholes]
    threshold = thresholds.picked(wholes[0], Utility())
    truth, rows = measures(wholes, threshold)[:, 0], []
    for count in events:
        rng, size = stream(0, "coverage", count), round(count / wholes[0].event.mean())
        held = []
        for _ in range(repeats):
            sides = [drawn(*own, size, resamples, rng) for own in zip(wholes, starts, strict=True)]
            low, high = np.transpose([interval(draws) for draws in measures(sides, threshold)])
            held.append((low <= truth) & (truth <= high))
        rows.append((count, *np.mean(held, axis=0)))
    return pl.DataFrame(rows, ["Events", *STATISTICS], orient="row")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[10, 20, 30, 50, 100, 200])
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=1000)
    parser.add_argument("--admissions", type=int, default=200_000)
    table = coverage(**vars(parser.parse_args()))
    print(f"| {' | '.join(table.columns)} |\n{'|--:' * table.width}|")
    for count, *shares in table.rows():
        print(f"| {count} | {' | '.join(f'{share:.1%}' for share in shares)} |")
