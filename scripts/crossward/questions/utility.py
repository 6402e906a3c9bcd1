"""Do the alerts of the frozen rule do more good than harm?"""

import numpy as np

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.groups import UNIT, partitions
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Utility
from crossward.ledger import Ledger
from crossward.metrics import OVER_ALWAYS, PERCENT, UTILITY, rate
from crossward.scorers import Depth
from crossward.stats import utility as stats

NEARLY_ALL = 0.9
EARLY = rate(
    "utility_early",
    "Utility, first 48 hours",
    "Utility in the first 48 hours of each stay",
    paired=True,
    early=True,
)
ALWAYS = rate("utility_always", "Utility of always alerting", "An alert for everyone in every hour")
ALERTING = rate(
    "alerting_hours_share",
    "Hours at the threshold",
    "Scored hours in which the rule holds",
    PERCENT,
)


def run(ledger: Ledger, subject: Subject, *, utility: Utility) -> None:
    (rule, cohort), scorer = subject.rule.levelled(subject.scored), subject.scorer
    at_the_rule(ledger, cohort, rule, utility)
    ledger = rule.rows(ledger, "frozen")
    if subject.also_held_out:
        rows = ledger.under(analysis="held_out", paired=True).on(subject.test)
        rows.add(UTILITY, subject.rule.utility(subject.test, utility))
    if scorer.ablation:
        return
    holds, scored = rule.holds(cohort), np.count_nonzero(~np.isnan(cohort.score))
    ledger.on(cohort).add(ALWAYS, always(cohort, utility))
    alerted = len(np.unique(cohort.stay[holds]))
    ledger.on(cohort).fact(ALERTING, holds.sum() / scored if scored else np.nan, behind=alerted)
    for column, groups in partitions(subject.scored).items():
        # Each unit has a verdict, which measures it against the clock in that unit.
        if scorer.depth == Depth.FULL or (scorer.depth == Depth.HEADLINE and column == UNIT):
            for group in groups:
                rows = group.rows(ledger).under(paired=column == UNIT)
                add_utility(rows, group.of(cohort), rule, utility)


def at_the_rule(ledger: Ledger, cohort: Scored, rule: Rule, costs: Utility) -> None:
    ledger, early = rule.rows(ledger, "frozen").under(paired=True), cohort.early()
    rule.describe(ledger.on(cohort))
    add_utility(ledger.on(cohort), cohort, rule, costs)
    ledger.on(early).add(EARLY, rule.utility(early, costs))


def add_utility(ledger: Ledger, cohort: Scored, rule: Rule, costs: Utility) -> np.ndarray:
    ledger.add(UTILITY, won := rule.utility(cohort, costs))
    ledger.add(OVER_ALWAYS, won - always(cohort, costs))
    return won


def always(cohort: Scored, costs: Utility) -> np.ndarray:
    """In every hour; or in every scored hour, if that wins more and nearly everyone has a score."""

    def best() -> np.ndarray:
        hours, others = [np.ones(len(cohort.hour), bool)], cohort.ever_scored[~cohort.event]
        if others.sum() >= NEARLY_ALL * len(others):
            hours.append(~np.isnan(cohort.score))
        won = [
            stats.utility(own, cohort.gains(costs), cohort.stay, cohort.weights) for own in hours
        ]
        return np.max(won, axis=0)

    return cohort.remember(("always", costs), best)


AT_THE_RULE = Question("utility", run, depth=Depth.HEADLINE, needs=Need.RULE, shares="alerts")
