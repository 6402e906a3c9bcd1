"""What do the alerts mean for staff and for patients, and for whom most?"""

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.groups import Group, partitions
from crossward.config.alerts import Alerts
from crossward.ledger import ENOUGH_EVENTS, Ledger
from crossward.questions.measures import FALSE_ALARMS, HEADLINE, SENSITIVITY, measure, measures_at
from crossward.scorers import Depth
from crossward.stats.alerts import Stays, share_against_the_rest
from crossward.stats.resampling import simultaneous


def run(ledger: Ledger, subject: Subject, *, alerts: Alerts) -> None:
    cohort, measures = subject.scored, measures_at(subject.place)
    ledger = ledger.under(analysis="burden")
    for policy, rule in subject.rule.by_policy.items():
        rows = rule.rows(ledger, policy)
        measure(
            [rows.on(cohort).under(paired=True)],
            [rule.stays(cohort, alerts)],
            cohort.weights,
            measures,
        )
        if policy != "frozen":
            rule.describe(rows.on(cohort))
    rule, full = subject.rule, subject.scorer.depth == Depth.FULL
    ledger = rule.rows(ledger, "frozen")
    for groups in partitions(cohort).values() if full else ():
        stays = rule.by_group(cohort, alerts, groups)
        for group, stay in zip(groups, stays, strict=True):
            measure([group.rows(ledger)], [stay], cohort.weights[group.mask], measures)
        _against_the_rest(ledger, groups, stays, cohort.weights)
    if full and cohort.has_scores and not cohort.ever_scored.all():
        part, beside = cohort.where(cohort.ever_scored), ledger.under(analysis="scored_only")
        measure([beside.on(part)], [rule.stays(part, alerts)], part.weights, HEADLINE)


def _against_the_rest(
    ledger: Ledger, groups: list[Group], stays: list[Stays], weights: np.ndarray
) -> None:
    """Intervals hold for a whole partition together, so that many groups raise no false flag."""
    for share in (SENSITIVITY, FALSE_ALARMS):
        assert share.per
        hits, among = np.zeros((2, len(groups), len(weights)), bool)
        for index, (group, stay) in enumerate(zip(groups, stays, strict=True)):
            hits[index, group.mask], among[index, group.mask] = share.value(stay), share.per(stay)
        differences, inside = share_against_the_rest(hits, among, weights), among.sum(axis=1)
        sizes, ends = np.minimum(inside, inside.sum() - inside), np.full((len(groups), 2), np.nan)
        if (assessed := sizes >= ENOUGH_EVENTS).any():
            ends[assessed] = simultaneous(differences[assessed])
        for group, draws, size, end in zip(groups, differences, sizes, ends, strict=True):
            rows = group.rows(ledger).under(versus="rest")
            rows.add(share.derived("difference"), draws, basis=size, ends=tuple(end))


BURDEN = Question(
    "burden",
    run,
    depth=Depth.HEADLINE,
    when=lambda scorer, place: not scorer.ablation,
    needs=Need.RULE,
    shares="alerts",
)
