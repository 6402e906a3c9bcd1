"""How often do 95% intervals hold the truth, by the number of events?

    python benchmarks/validate_coverage.py --repeats 1000

Two very large simulated hospitals, scored by one fixed function at one fixed threshold, are the
truth. Each repeat draws a cohort from each, with the given number of events expected.
"""

import argparse
from dataclasses import replace

import numpy as np
import polars as pl

from crossward import inline
from crossward.alerting import Rule
from crossward.asking.subject import Subject
from crossward.cohorts.records import Records
from crossward.cohorts.scored import PER_HOUR, Scored
from crossward.config.alerts import Utility
from crossward.config.simulation import Simulation
from crossward.load import validated
from crossward.plan import Plan
from crossward.stats.resampling import bootstrap, interval, stream

STATISTICS = ("AUROC", "Utility", "AUROC gap", "Utility gap")
SHIFTS = ({"seed": 1}, {"seed": 2, "physiology": 0.7})


def population(shift: dict[str, float], admissions: int) -> Scored:
    hospital = Simulation(admissions=admissions, channels=["HR"], **shift)
    raw = {
        "outcome": {"after_onset": "challenge"},
        "sites": {"all": {"simulate": hospital}},
        "models": {"m": {"kind": "given", "column": "vendor"}},
    }
    plan = Plan(validated({"name": "coverage"} | raw, "coverage"))
    cohort = Records(inline.scored(plan, {}), plan.places["all"][0])
    return Subject(cohort, plan.scorers["all"][0]).whole


def chosen_from(
    whole: Scored, chosen: np.ndarray, resamples: int, rng: np.random.Generator
) -> Scored:
    """Some admissions, of which any may come twice, with resamples of their own."""
    size, starts = len(chosen), np.append(0, whole.lengths.cumsum())
    lengths = starts[chosen + 1] - starts[chosen]
    stay = np.repeat(np.arange(size), lengths)
    rows = np.arange(len(stay)) + (starts[chosen] - (lengths.cumsum() - lengths))[stay]
    hours = {name: getattr(whole, name)[rows] for name in PER_HOUR} | {"stay": stay}
    weights = bootstrap(np.arange(size), resamples, rng)
    return replace(whole, admissions=whole.admissions[chosen], weights=weights, **hours)


def measures(sides: list[Scored], rule: Rule) -> np.ndarray:
    home, away = (
        np.stack([side.ranking().auroc(side.weights), rule.utility(side, Utility())])
        for side in sides
    )
    return np.concatenate([home, home - away])


def coverage(events: list[int], repeats: int, resamples: int, admissions: int) -> pl.DataFrame:
    wholes = [population(shift, admissions) for shift in SHIFTS]
    rule = Rule().picked(wholes[0], Utility())
    truth, rows = measures(wholes, rule)[:, 0], []
    for count in events:
        rng, size = stream(0, "coverage", count), round(count / wholes[0].event.mean())
        held = []
        for _ in range(repeats):
            sides = [
                chosen_from(whole, rng.integers(admissions, size=size), resamples, rng)
                for whole in wholes
            ]
            low, high = np.transpose([interval(draws) for draws in measures(sides, rule)])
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
