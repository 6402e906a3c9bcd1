"""Does the threshold still work, and what would re-picking it gain?"""

from dataclasses import dataclass

import numpy as np

from crossward import cohorts
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored
from crossward.config.alerts import Sweep, Utility
from crossward.schemas import TOO_LITTLE
from crossward.stats import utility as stats
from crossward.stats.resampling import stream

FEWEST_TO_PICK = 5  # events; a threshold is not picked on fewer


def picked(cohort: Scored, costs: Utility, weight: np.ndarray | None = None) -> float:
    """The best threshold on this cohort, under admission weights; NaN with too little data."""
    if cohort.event.sum() < FEWEST_TO_PICK or not cohort.has_scores:
        return np.nan
    gain = stats.gains(cohort.to_onset, costs)
    return stats.best_threshold(
        cohort.score, gain if weight is None else gain * weight[cohort.stay]
    )


def frozen(crossing: Crossing, given: float | None, costs: Utility) -> float:
    """The threshold that travels with the model."""
    return picked(crossing.development, costs) if given is None else given


def at(ledger: Ledger, policy: str, threshold: float) -> Ledger:
    """Rows under a policy, which are empty if it has no threshold."""
    reason = f"{TOO_LITTLE} to pick a threshold" if np.isnan(threshold) else None
    return ledger.under(policy=policy).withholding(reason)


def state(ledger: Ledger, threshold: float) -> None:
    ledger.fact("threshold", threshold, if_none="no threshold beats silence")


def utility(cohort: Scored, threshold: float, costs: Utility) -> np.ndarray:
    if np.isnan(threshold):
        return np.full(cohort.weights.shape[1], np.nan)
    gain = stats.gains(cohort.to_onset, costs)
    return stats.utility(cohort.score >= threshold, gain, cohort.stay, cohort.weights)


def operating_point(ledger: Ledger, crossing: Crossing, threshold: float, costs: Utility) -> None:
    ledger = at(ledger, "frozen", threshold)
    for cohort in crossing.evaluated:
        state(ledger.on(cohort), threshold)
        ledger.on(cohort).add("utility", utility(cohort, threshold, costs))
        early = cohort.early()
        ledger.on(early).add("utility_early", utility(early, threshold, costs))
    if crossing.chose_nothing:
        test = crossing.test
        ledger.on(test).add("utility", utility(test, threshold, costs), analysis="held_out")


def by_unit(ledger: Ledger, crossing: Crossing, threshold: float, costs: Utility) -> None:
    """For the clock, which each unit's verdict is measured against."""
    for cohort in crossing.evaluated:
        for name, mask in next(cohort.partitions(), {}).items():
            if name.startswith("unit="):
                part = cohort.where(mask)
                ledger.on(part).add("utility", utility(part, threshold, costs), subgroup=name)


@dataclass(frozen=True)
class Accounts:
    """A cohort's utility at the frozen threshold, and by fold at every candidate."""

    cohort: Scored
    frozen: stats.Account
    folds: list[stats.Account]

    def at_frozen(self, event_rate: np.ndarray | None = None) -> np.ndarray:
        return self.frozen.utility(event_rate)[0]

    def repicked(self, event_rate: np.ndarray | None = None) -> np.ndarray:
        return stats.held_out_utility(self.folds, event_rate)


def accounts(cohort: Scored, threshold: float, costs: Utility, sweep: Sweep, seed: int) -> Accounts:
    def account(part: Scored, thresholds: np.ndarray) -> stats.Account:
        gain = stats.gains(part.to_onset, costs)
        return stats.account(thresholds, part.score, gain, part.stay, part.event, part.weights)

    candidates = stats.candidates(cohort.score, sweep.thresholds)
    fold = cohorts.folds(cohort.admissions, sweep.folds, stream(seed, "repick"))
    folds = [account(cohort.where(fold == index), candidates) for index in range(sweep.folds)]
    return Accounts(cohort, account(cohort, np.array([threshold])), folds)


def repicking(ledger: Ledger, side: Accounts, threshold: float, costs: Utility) -> None:
    """Held-out re-picking. At the source this is the control, and should gain nothing."""
    local = picked(side.cohort, costs)
    ledger = at(ledger.on(side.cohort), "repicked", local)
    state(ledger, local)
    repicked = side.repicked()
    ledger.add("utility", repicked)
    at(ledger, "repicked", threshold).add(
        "utility_gain", repicked - side.at_frozen(), versus="frozen"
    )
