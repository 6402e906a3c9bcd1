"""Judge each remedy at each target, and save each as a policy."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from crossward.audit import thresholds
from crossward.audit.learning_curve import learning_curve
from crossward.audit.remedies import Bench, Remedy
from crossward.config.alerts import Alerts, Remedies, Utility
from crossward.jobs.entry import Job, run
from crossward.jobs.plan import slug
from crossward.jobs.subject import Subject
from crossward.models.policy import Policy, Recipe
from crossward.models.updating import variants
from crossward.storage import write_table, write_text

STARTS_WITHOUT_OPERATIONAL = ("without_operational", "reestimated")


def main(
    job: Job,
    subject: Subject,
    given: float | None,
    costs: Utility,
    alerts: Alerts,
    settings: Remedies,
    thorough: bool,
    recipe: Recipe,
) -> None:
    ledger = subject.ledger()
    crossing, *reduced = (subject.crossing(job, scores) for scores in job.input.bases)
    bench, frozen = (
        Bench(crossing, costs, alerts, settings),
        thresholds.frozen(crossing, given, costs),
    )
    Path(job.output.policies).mkdir(parents=True, exist_ok=True)
    for index, target in enumerate(bench.targets, start=1):
        remedies = bench.from_scores(target, frozen)
        for other in reduced:
            own_threshold = thresholds.frozen(other, None, costs)
            scored = (other.targets or [other.home])[index - 1]
            remedies["without_operational"] = Remedy(scored.score, own_threshold)
        if updated := job.input.get("updated"):
            for policy, score in variants(pl.scan_parquet(updated), index):
                remedies[policy] = bench.relearnt(target, score, bench.local(target))
        bench.evaluate(ledger, target, remedies)
        if thorough:
            draws = job.input.get("draws")
            updates = variants(pl.scan_parquet(draws), index) if draws else None
            learning_curve(ledger, bench, target, frozen, updates)

        for policy, remedy in remedies.items():
            if np.isfinite(remedy.threshold):
                saved = Policy(
                    model=str(subject.keys["model"]),
                    cohort=target.name,
                    policy=policy,
                    threshold=remedy.threshold,
                    mute=alerts.mute,
                    recipe=recipe.model_copy(update={"stages": _stages(job, index, policy)}),
                )
                write_text(
                    saved.model_dump_json(),
                    f"{job.output.policies}/{slug(target.name)}.{policy}.json",
                )
    write_table(ledger.table(), job.output.estimates)


def _stages(job: Job, cohort: int, policy: str) -> list[dict[str, Any]]:
    if not job.input.get("models"):
        return []
    base = json.loads(Path(job.input.models[policy in STARTS_WITHOUT_OPERATIONAL]).read_bytes())
    if policy not in ("reestimated", "updated"):
        return base
    return [*base, json.loads(Path(job.input.corrections).read_bytes())[f"{cohort} {policy}"]]


if __name__ == "__main__":
    run(main)
