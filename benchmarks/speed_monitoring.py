"""What monitoring adds to an audit of given scores, in seconds of processor time."""

import argparse
import time

from crossward import inline
from crossward.asking.tasks import ask
from crossward.load import validated
from crossward.plan import Plan

OVER_TIME = {"watch", "periods", "before", "present"}


def seconds(admissions: int) -> dict[str, float]:
    """With a lasting change, so that every part has work. Each question is asked on its own."""
    site = {
        "admissions": admissions,
        "channels": ["HR", "Temp", "Lactate"],
        "start": "2025-01-01",
        "change": {"start": "2025-09-01", "scores": 1.2},
    }
    config = {
        "name": "speed",
        "sites": {"site": {"simulate": site}},
        "models": {"vendor": {"kind": "given", "column": "vendor", "threshold": 0.03}},
    }
    plan = Plan(validated(config, "benchmark"))
    store, taken = inline.scored(plan, {}), dict[str, float]()
    for task in plan.tasks:
        for asked in (own for own in task.asked if own[1] in OVER_TIME):
            store.opened.clear()
            start = time.process_time()
            ask(store, task.model_copy(update={"asked": [asked]}), task.settings(plan.config))
            taken[asked[1]] = time.process_time() - start
    return taken


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--admissions", type=int, default=100_000)
    taken = seconds(parser.parse_args().admissions)
    for name, own in (taken | {"in all": sum(taken.values())}).items():
        print(f"{name}: {own:.1f} s")
