"""Does the stated length of silent running decide the verdict as often as it says?

    python benchmarks/validate_silent_running.py --runs 300

Each run audits a small sample of one large simulated hospital, against limits drawn at random near
the truth. Where the verdict is inconclusive, it adds the events that were asked for,
and audits again.
"""

import argparse
from dataclasses import replace

import numpy as np
import polars as pl

from crossward.alerting import Rule
from crossward.cohorts.scored import Scored
from crossward.compare.go_live import silent_running
from crossward.compare.limits import INCONCLUSIVE, judge
from crossward.config.alerts import Alerts, Utility
from crossward.config.limits import Limits
from crossward.estimates import Estimates
from crossward.ledger import Ledger
from crossward.questions.measures import HEADLINE, measure
from crossward.questions.utility import add_utility
from crossward.stats.resampling import stream
from validate_coverage import chosen_from, population

RESAMPLES, EVENTS = 200, 60


def audited(cohort: Scored, rule: Rule) -> Estimates:
    ledger = Ledger().under(analysis="performance").on(cohort)
    add_utility(ledger, cohort, rule, Utility())
    measure([ledger], [rule.stays(cohort, Alerts())], cohort.weights, HEADLINE)
    return Estimates(ledger.rows)


def trials(runs: int, admissions: int = 60_000) -> pl.DataFrame:
    whole, rng, rows = population({"seed": 1}, admissions), stream(0, "silent running"), []
    rule = Rule().picked(whole, Utility())
    truth = audited(replace(whole, weights=whole.weights[:, :1]), rule)
    warned, rate = (
        truth.one(name).estimate or 0 for name in ("sensitivity", "alerts_per_100_days")
    )
    size = round(EVENTS / whole.event.mean())
    while len(rows) < runs:
        two = rng.random() < 0.5
        limits = Limits(
            min_sensitivity=np.clip(warned + rng.uniform(-0.3, 0.3), 0, 1),
            max_alerts_per_100_days=rate * rng.uniform(0.6, 1.4) if two else None,
        )
        first = rng.integers(admissions, size=size)
        before = audited(chosen_from(whole, first, RESAMPLES, rng), rule)
        if judge(limits, before) == INCONCLUSIVE:
            asked = silent_running(before, limits, None)
            assert asked
            more = rng.integers(admissions, size=round(asked["events"] / whole.event.mean()))
            after = audited(chosen_from(whole, np.append(first, more), RESAMPLES, rng), rule)
            rows.append(
                (1 + two, asked["events"], asked["chance"], judge(limits, after) != INCONCLUSIVE)
            )
    return pl.DataFrame(rows, ["limits", "events", "stated", "decided"], orient="row")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    summary = (
        trials(parser.parse_args().runs)
        .group_by("limits")
        .agg(pl.len(), pl.col("events").median(), pl.col("stated", "decided").mean())
    )
    print(
        "| Limits | Runs | Median events asked for | Stated chance | Decided |\n" + "|--:" * 5 + "|"
    )
    for limits, runs, events, stated, decided in summary.sort("limits").rows():
        print(f"| {limits} | {runs} | {events:,.0f} | {stated:.0%} | {decided:.0%} |")
