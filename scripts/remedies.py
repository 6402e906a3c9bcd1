"""Judge each remedy at each target, and save each as a policy."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from crossward.audit import thresholds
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
    bench = Bench(crossing, thresholds.frozen(crossing, given, costs), costs, alerts, settings)
    Path(job.output.policies).mkdir(parents=True, exist_ok=True)
    for index, target in enumerate(bench.targets, start=1):
        remedies = bench.from_scores(target)
        for other in reduced:
            own_threshold = thresholds.frozen(other, None, costs)
            remedies["without_operational"] = Remedy(other.targets[index - 1].score, own_threshold)
        if updated := job.input.get("updated"):
            for policy, score in variants(pl.scan_parquet(updated), index):
                remedies[policy] = bench.relearnt(target, score, bench.local(target))
        bench.evaluate(ledger, target, remedies)
        if thorough:
            draws = job.input.get("draws")
            bench.learning_curve(
                ledger, target, variants(pl.scan_parquet(draws), index) if draws else None
            )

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
    correction = json.loads(Path(job.input.corrections).read_bytes()).get(f"{cohort} {policy}")
    return [*base, correction] if correction else base


if __name__ == "__main__":
    run(main)
