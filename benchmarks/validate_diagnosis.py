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

import polars as pl

from crossward.audit import case_mix, diagnosis, discrimination, thresholds
from crossward.audit.contrasts import contrasts
from crossward.audit.ledger import Ledger
from crossward.audit.probe import probe
from crossward.audit.scored import crossing
from crossward.audit.verdict import Rows, verdicts
from crossward.config.learners import Learner
from crossward.config.load import validated
from crossward.config.simulation import Simulation
from crossward.features.build import build
from crossward.models.matrix import Matrix
from crossward.models.scoring import cohort_hours, fit_and_score, read_off
from crossward.schemas import MATERIAL, SCORE
from crossward.sources.simulator import simulate

# A small model on a few channels: it is the diagnosis that is on trial, 700 times.
CHANNELS = ["HR", "Temp", "MAP", "Resp", "Lactate", "WBC", "Creatinine"]
LEARNER = Learner(trees=40, depth=3, learning_rate=0.2, negatives=3)
RESAMPLES = 200


@dataclass(frozen=True)
class Plant:
    shift: dict[str, float]
    expected: str
    found: Callable[[dict[str, Any], Rows], bool]
    also: set[str] = field(default_factory=set)  # analyses beyond the diagnosis


def _closed(rows: Rows) -> bool:
    explained, left = rows.one("gap_explained"), rows.one("gap_remaining")
    return bool(
        left["low"] is not None and explained["low"] > 0 and left["low"] <= 0 <= left["high"]
    )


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
        {"families"},
    ),
    "Recording precision only": Plant(
        {"precision": 1},
        "Site identifiable; no part blamed",
        lambda verdict, rows: (
            rows.one("site_auc")["low"] > 0.5 + MATERIAL and not verdict["blamed"]
        ),
        {"probe"},
    ),
    "Case mix only": Plant(
        {"case_mix": 1}, "Reweighting closes the gap", lambda _, rows: _closed(rows), {"case_mix"}
    ),
}


def one_run(seed: int, admissions: int) -> list[dict[str, Any]]:
    """One source and its model, against a fresh target for each plant."""
    shifts = {"source": {}} | {name: plant.shift for name, plant in PLANTS.items()}
    hospitals = {
        name: Simulation(admissions=admissions, seed=10 * seed + index, channels=CHANNELS, **shift)
        for index, (name, shift) in enumerate(shifts.items())
    }
    config = validated(
        {
            "name": "validation",
            "seed": seed,
            "outcome": {"after_onset": "challenge"},
            "sites": {name: {"simulate": own} for name, own in hospitals.items()},
            "models": {"model": {"kind": "boosted"}},
            "boundaries": {"all": {"source": "source", "target": list(PLANTS)}},
        },
        "validation",
    )
    data = {name: simulate(own, name) for name, own in hospitals.items()}
    stays = {name: own.admissions for name, own in data.items()}
    families, design = config.leaves("full"), config.design("all")
    sides = cohort_hours(design, stays, {name: own.hours for name, own in data.items()})
    features = {
        site: {name: build(own.hours, own.admissions, families[name], name) for name in families}
        for site, own in data.items()
    }
    matrices = {site: Matrix([*own.values()]) for site, own in features.items()}
    fitted = fit_and_score(design, sides, matrices, LEARNER, cross_fit=True)[0]
    given = read_off(sides, {site: own.hours[SCORE + "vendor"] for site, own in data.items()})
    crossings = [crossing(design, stays, scores, RESAMPLES) for scores in (fitted, given)]
    frozen = [thresholds.frozen(own, None, config.utility) for own in crossings]
    account = partial(thresholds.accounts, costs=config.utility, sweep=config.sweep, seed=seed)
    homes = [account(own.home, at) for own, at in zip(crossings, frozen, strict=True)]

    results = []
    for index, (name, plant) in enumerate(PLANTS.items()):
        which = "given" in plant.also
        pair = design.model_copy(update={"cohorts": [design.cohorts[0], design.cohorts[index + 1]]})
        own_stays = {site: stays[site] for site in pair.sites}
        both = replace(crossings[which], design=pair, targets=[crossings[which].targets[index]])
        ledger = Ledger().under(analysis="performance", boundary="all", model="model")
        thresholds.operating_point(ledger, both, frozen[which], config.utility)
        diagnosis.diagnose(ledger, homes[which], account(both.targets[0], frozen[which]))
        for family in families if "families" in plant.also else ():
            alone = {site: Matrix([features[site][family]]) for site in pair.sites}
            scores = fit_and_score(
                pair, [sides[0], sides[index + 1]], alone, LEARNER, cross_fit=False
            )[0]
            rows = ledger.under(analysis="ablation", features=family)
            discrimination.overall(rows, crossing(pair, own_stays, scores, RESAMPLES))
        if "probe" in plant.also:
            hours = {site: data[site].hours.lazy() for site in pair.sites}
            values = {"values": families["values"]}
            probe(ledger, pair, own_stays, hours, values, config.all_channels, RESAMPLES)
        if "case_mix" in plant.also:
            no_early = {site: own.select("admission") for site, own in own_stays.items()}
            odds = case_mix.reweight(ledger, pair, own_stays, no_early, config.case_mix)
            case_mix.explain(ledger, both, odds, frozen[which], config.utility)

        table = pl.concat([ledger.table(), contrasts(ledger.table(), "source", [])]).drop("draws")
        provenance = {family: str(own.provenance) for family, own in families.items()}
        (verdict,) = verdicts(table, config.limits, provenance)
        rows_found = Rows(table.to_dicts())
        results.append(
            {
                "planted": name,
                "right": plant.found(verdict, rows_found),
                "gap": rows_found.one("utility_gap")["estimate"],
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
        blamed = (sum(part in result["blamed"] for result in own) for part in diagnosis.GAP_PARTS)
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
