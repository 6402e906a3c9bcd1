"""Do the alerts of the frozen rule do more good than harm?"""

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Utility
from crossward.ledger import Ledger
from crossward.metrics import UTILITY, rate
from crossward.scorers import Depth

EARLY = rate(
    "utility_early",
    "Utility, first 48 hours",
    "Utility in the first 48 hours of each stay",
    paired=True,
    early=True,
)


def run(ledger: Ledger, subject: Subject, *, utility: Utility) -> None:
    cohort, rule, scorer = subject.scored, subject.rule, subject.scorer
    at_the_rule(ledger, cohort, rule, utility)

    def add(part: Scored, **keys: object) -> None:
        rows = rule.rows(ledger, "frozen").under(**keys).on(part)
        rows.add(UTILITY, rule.utility(part, utility))

    if subject.also_held_out:
        add(subject.test, analysis="held_out", paired=True)
    # Each unit has a verdict, which measures it against the clock in that unit.
    is_clock = scorer.depth == Depth.HEADLINE and not scorer.ablation
    for column, partition in cohort.partitions():
        if scorer.depth == Depth.FULL or (is_clock and column == "unit"):
            for name, mask in partition.items():
                add(cohort.where(mask), subgroup=name, paired=column == "unit")


def at_the_rule(ledger: Ledger, cohort: Scored, rule: Rule, costs: Utility) -> None:
    ledger = rule.rows(ledger, "frozen")
    rule.describe(ledger.on(cohort))
    for metric, part in ((UTILITY, cohort), (EARLY, cohort.early())):
        ledger.on(part).add(metric, rule.utility(part, costs), paired=True)


AT_THE_RULE = Question("utility", run, depth=Depth.HEADLINE, needs=Need.RULE, shares="alerts")
