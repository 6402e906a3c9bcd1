"""Does the diagnosis name the shift that was planted? Audits simulated pairs through the library.

python benchmarks/validate_diagnosis.py --runs 100
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing import get_context
from typing import Any

from crossward import inline
from crossward.asking.question import Question
from crossward.cohorts.places import Place
from crossward.compare.verdict import verdicts
from crossward.config.learners import Learner
from crossward.config.simulation import Simulation
from crossward.estimates import Estimates
from crossward.load import validated
from crossward.metrics import GAP_PARTS, MATERIAL
from crossward.plan import Plan
from crossward.scorers import Scorer

# A small model on a few channels: it is the diagnosis that is on trial, 700 times.
CHANNELS = ["HR", "Temp", "MAP", "Resp", "Lactate", "WBC", "Creatinine"]
LEARNER = Learner(trees=40, depth=3, learning_rate=0.2, negatives=3)
RESAMPLES = 200


@dataclass(frozen=True)
class Plant:
    shift: dict[str, float]
    expected: str
    found: Callable[[dict[str, Any], Estimates], bool]
    also: set[str] = field(default_factory=set)  # what it needs beyond the diagnosis


def _closed(rows: Estimates) -> bool:
    explained, left = (
        rows.one(f"gap_{n}", analysis="case_mix_admission") for n in ("explained", "remaining")
    )
    return bool(left.low is not None and explained.low > 0 and left.low <= 0 <= left.high)


PLANTS = {
    "Nothing": Plant({}, "No part blamed", lambda verdict, _: not verdict["blamed"]),
    "Event rate 10% → 4%": Plant(
        {"event_rate": 0.04},
        "Event rate, and not separation",
        lambda verdict, _: {"event_rate", "separation"} & {*verdict["blamed"]} == {"event_rate"},
    ),
    "Given scores shifted by +1 in log-odds": Plant(
        {"score_shift": 1},
        "Threshold, and not separation",
        lambda verdict, _: {"threshold", "separation"} & {*verdict["blamed"]} == {"threshold"},
        {"given"},
    ),
    "Physiological signal halved": Plant(
        {"physiology": 0.5}, "Separation", lambda verdict, _: "separation" in verdict["blamed"]
    ),
    "Ordering no longer follows concern": Plant(
        {"ordering": 0},
        "Separation, with an operational family named",
        lambda verdict, _: (
            "separation" in verdict["blamed"]
            and {own["provenance"] for own in verdict["families_losing_signal"]} >= {"operational"}
        ),
        {"discrimination"},
    ),
    "Recording precision only": Plant(
        {"precision": 1},
        "Site identifiable; no part blamed",
        lambda verdict, rows: rows.one("site_auc").low > 0.5 + MATERIAL and not verdict["blamed"],
        {"probe"},
    ),
    "Case mix only": Plant(
        {"case_mix": 1},
        "Reweighting closes the gap",
        lambda _, rows: _closed(rows),
        {"reweighting", "case_mix"},
    ),
}


class Trial(Plan):
    """Only the questions and the fits that each plant is judged by."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        for name, own in self.scorers.items():
            self.scorers[name] = [
                s for s in own if s.name != "clock" and not (s.ablation and s.has_rule)
            ]

    def questions(self, boundary: str) -> list[Question]:
        also = PLANTS[boundary].also
        wanted = [
            q for q in super().questions(boundary) if q.name in {"utility", "repicking", *also}
        ]
        return [replace(q, when=_on_values_alone) if q.name == "probe" else q for q in wanted]


def _on_values_alone(scorer: Scorer, place: Place) -> bool:
    return scorer.features == "values" and not place.is_source


def one_run(seed: int, admissions: int) -> list[dict[str, Any]]:
    """One source and its model, against a fresh target for each plant."""
    shifts = {"source": {}} | {name: plant.shift for name, plant in PLANTS.items()}
    hospitals = {
        name: Simulation(admissions=admissions, seed=10 * seed + index, channels=CHANNELS, **shift)
        for index, (name, shift) in enumerate(shifts.items())
    }
    config = {
        "name": "validation",
        "seed": seed,
        "resamples": RESAMPLES,
        "outcome": {"after_onset": "challenge"},
        "sites": {name: {"simulate": own} for name, own in hospitals.items()},
        "models": {
            "fitted": {"kind": "boosted", "fit": LEARNER},
            "given": {"kind": "given", "column": "vendor"},
        },
        "boundaries": {
            name: {
                "source": "source",
                "target": name,
                "models": "given" if "given" in plant.also else "fitted",
            }
            for name, plant in PLANTS.items()
        },
    }
    plan = Trial(validated(config, "validation"))
    table, results = inline.estimates(plan, inline.scored(plan, {})), []
    for verdict in verdicts(table, plan.config.limits, plan.provenance):
        name = verdict["boundary"]
        rows = Estimates(table.filter(boundary=name).to_dicts())
        results.append(
            {
                "planted": name,
                "right": PLANTS[name].found(verdict, rows),
                "gap": rows.one("utility_gap", policy="frozen").estimate,
                "blamed": verdict["blamed"],
            }
        )
    return results


def summary(results: list[dict[str, Any]]) -> str:
    lines = [
        "| Planted at the target | Expected | Found | Mean utility gap "
        "| Event rate blamed | Threshold blamed | Separation blamed |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for name, plant in PLANTS.items():
        own = [result for result in results if result["planted"] == name]
        blamed = (
            sum(part in result["blamed"] for result in own)
            for part in [part.name for part in GAP_PARTS]
        )
        cells = [
            name,
            plant.expected,
            f"{sum(result['right'] for result in own)} of {len(own)}",
            f"{sum(result['gap'] for result in own) / len(own):.3f}",
            *map(str, blamed),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--admissions", type=int, default=10_000)
    parser.add_argument("--cores", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)
    with ProcessPoolExecutor(options.cores, get_context("spawn")) as pool:
        runs = pool.map(partial(one_run, admissions=options.admissions), seeds)
        print(summary([result for run in runs for result in run]))
