"""What would fix it? Each remedy gives scores and a rule, and one evaluator judges all."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crossward.alerting import FEWEST_TO_PICK, Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts, Remedies, Utility
from crossward.ledger import Ledger
from crossward.metrics import GAIN, SIGNED, rate
from crossward.questions.measures import measure, measures_at
from crossward.questions.updates import UPDATES
from crossward.questions.utility import add_utility
from crossward.scorers import WITHOUT_OPERATIONAL, Depth
from crossward.stats.alerts import HOURS_IN_100_DAYS
from crossward.stats.resampling import stream
from crossward.stats.utility import grid

BUDGET_CANDIDATES = 2000
GRID_POINTS = 30
POLICIES = (  # cheapest first
    "frozen",
    "source_threshold",
    "without_operational",
    "budget",
    "event_rate",
    "repicked",
    "reestimated",
    "updated",
)
AT_THRESHOLD = "threshold="  # starts the policy of a threshold that is tried against the limits
HALVES = ("remedy_choice", "remedy_confirmation")
# A change of model also brings a new threshold. What it adds shows against the first of these.
THRESHOLD_ALONE = {
    "without_operational": ("source_threshold", "frozen"),
    "reestimated": ("repicked",),
    "updated": ("repicked",),
}
ADDED = rate(
    "utility_added",
    "Gain over a new threshold alone",
    "Utility after a change of model, less that after the same change of threshold alone",
    SIGNED,
)


class Remedy(NamedTuple):
    cohort: Scored
    rule: Rule


def run(
    ledger: Ledger, subject: Subject, *, utility: Utility, alerts: Alerts, remedies: Remedies
) -> None:
    target, frozen = subject.scored, subject.rule
    local = splits.local_sample(target.design, target.admissions, remedies.local_admissions)
    tried = _new_thresholds(subject, local, utility, remedies) | _new_models(
        subject, local, utility
    )
    # Many thresholds too, on the halves, so that new limits need only a new verdict.
    on_grid = grid(frozen.levels(target.where(local)), GRID_POINTS)

    for analysis, mask in _unused(target, local):
        rows, unchanged, won = ledger.under(analysis=analysis), target.where(mask), {}
        judged = {name: tried[name] for name in POLICIES if name in tried}
        measures = measures_at(subject.place)
        if analysis in HALVES:
            judged |= {at_threshold(frozen.at(x)): Remedy(target, frozen.at(x)) for x in on_grid}
            measures = tuple(own for own in measures if own.per)
        views, stays = [], []
        for name, (cohort, rule) in judged.items():
            part = unchanged if cohort is target else cohort.where(mask)
            views.append(own := rule.rows(rows.on(part), name))
            stays.append(rule.stays(part, alerts))
            rule.describe(own)
            won[name] = add_utility(own, part, rule, utility)
            if name in POLICIES[1:]:
                own.add(GAIN, won[name] - won["frozen"], versus="frozen")
            for other in [own for own in THRESHOLD_ALONE.get(name, ()) if own in won][:1]:
                own.add(ADDED, won[name] - won[other], versus=other)
        measure(views, stays, unchanged.weights, measures)


def at_threshold(rule: Rule) -> str:
    return f"{AT_THRESHOLD}{rule.stated:g}"


def _new_thresholds(
    subject: Subject, local: np.ndarray, costs: Utility, settings: Remedies
) -> dict[str, Remedy]:
    frozen, sample, budget = subject.rule, subject.scored.where(local), settings.alert_budget
    found = {"frozen": frozen, "repicked": frozen.picked(sample, costs)}
    if not subject.place.is_source:
        source = subject.source.development
        found["event_rate"] = _for_event_rate(frozen, source, sample, costs)
        best = frozen.picked(source, costs)
        if np.isfinite(best.threshold) and best.threshold != frozen.threshold:
            found["source_threshold"] = best
        budget = budget or _alert_rate(frozen, source)
    if budget:
        found["budget"] = _within(budget, frozen, sample)
    return {name: Remedy(subject.scored, rule) for name, rule in found.items()}


def _new_models(subject: Subject, local: np.ndarray, costs: Utility) -> dict[str, Remedy]:
    found = {}
    if reduced := subject.ablation(WITHOUT_OPERATIONAL):
        found["without_operational"] = Remedy(reduced.scored, reduced.rule)
    for policy in ("reestimated", "updated"):
        if (score := subject.kept(UPDATES, policy)) is not None:
            cohort = subject.scored.by_hour(score)
            found[policy] = Remedy(cohort, subject.rule.picked(cohort.where(local), costs))
    return found


def _unused(target: Scored, local: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The admissions outside the local sample: all, then each half."""
    confirms, rng = np.zeros(len(local), bool), stream(target.design.seed, "confirm")
    confirms[~local] = splits.hold_out(target.admissions.filter(~local), 0.5, rng)
    return zip(("remedy", *HALVES), (~local, ~local & ~confirms, confirms), strict=True)


def _for_event_rate(rule: Rule, source: Scored, local: Scored, costs: Utility) -> Rule:
    """Re-pick at the source, weighted to the one number taken from the local sample."""
    if local.event.sum() < FEWEST_TO_PICK or source.event.all():
        return rule.at(np.nan)
    here, there = local.event.mean(), source.event.mean()
    others = (1 - here) / here * there / (1 - there)
    return rule.picked(source, costs, np.where(source.event, 1, others))


def _within(budget: float, rule: Rule, local: Scored) -> Rule:
    """At the lowest threshold that keeps to the budget. It reads no label."""
    if not local.has_scores:
        return rule.at(np.nan)
    tried = [rule.at(threshold) for threshold in rule.candidates(local, BUDGET_CANDIDATES)]
    return tried[bisect_left(tried, True, key=lambda own: _alert_rate(own, local) <= budget)]


def _alert_rate(rule: Rule, cohort: Scored) -> float:
    return HOURS_IN_100_DAYS * len(rule.sounded(cohort).time) / max(len(cohort.hour), 1)


REMEDIES = Question(
    "remedies",
    run,
    depth=Depth.FULL,
    when=lambda scorer, place: place.is_judged,
    needs=Need.RULE | Need.SOURCE,
    after=(UPDATES,),
)
