"""What would a threshold picked here gain? At the source this is the control, and gains nothing."""

import numpy as np
from pydantic import Field

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Utility
from crossward.config.base import Section
from crossward.ledger import Ledger
from crossward.metrics import GAIN, UTILITY
from crossward.scorers import Depth
from crossward.stats import utility as stats
from crossward.stats.resampling import stream


class Sweep(Section):
    """How a threshold is re-picked locally."""

    thresholds: int = Field(200, ge=2, le=5000)
    """The most candidates tried in each resample. The frozen threshold is picked from all."""
    folds: int = Field(5, ge=2, le=20)
    """Each fold is scored at the threshold picked on the others."""


def run(ledger: Ledger, subject: Subject, *, utility: Utility, sweep: Sweep) -> None:
    books = repick(ledger, subject.scored, subject.rule, utility, sweep)
    for name, array in books.arrays().items():  # the diagnosis restates them at other event rates
        ledger.keep(name, array)


def repick(ledger: Ledger, cohort: Scored, rule: Rule, costs: Utility, sweep: Sweep) -> stats.Books:
    books, local = books_of(cohort, rule, costs, sweep), rule.picked(cohort, costs)
    rows = local.rows(ledger.on(cohort), "repicked")
    local.describe(rows)
    repicked = books.repicked()
    rows.add(UTILITY, repicked, paired=True)
    rule.rows(rows, "repicked").add(GAIN, repicked - books.at_frozen(), versus="frozen")
    return books


def books_of(cohort: Scored, rule: Rule, costs: Utility, sweep: Sweep) -> stats.Books:
    rule, cohort = rule.levelled(cohort)

    def account(part: Scored, thresholds: np.ndarray) -> stats.Account:
        gain = part.gains(costs)
        return stats.account(thresholds, part.score, gain, part.stay, part.event, part.weights)

    candidates = rule.candidates(cohort, sweep.thresholds)
    fold = splits.folds(cohort.admissions, sweep.folds, stream(cohort.design.seed, "repick"))
    folds = [account(cohort.where(fold == index), candidates) for index in range(sweep.folds)]
    return stats.Books(account(cohort, np.array([rule.threshold])), folds)


REPICKING = Question("repicking", run, depth=Depth.BASELINE, needs=Need.RULE, shares="alerts")
