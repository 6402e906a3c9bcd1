"""The alert rule: how scores become alerts. Nothing else compares a score with a threshold."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crossward.cohorts.scored import Scored
from crossward.config.alerts import Utility
from crossward.ledger import TOO_LITTLE, Ledger, Note, Status
from crossward.metrics import THRESHOLD
from crossward.stats import alerts, utility

FEWEST_TO_PICK = 5  # events; a threshold is not picked on fewer
NO_THRESHOLD = Note(f"{TOO_LITTLE} to pick a threshold", Status.TOO_LITTLE)


class Timeline(NamedTuple):
    """All that a rule reads: scores in order of stay and time."""

    stay: np.ndarray
    hour: np.ndarray
    score: np.ndarray


@dataclass(frozen=True)
class Rule:
    threshold: float = np.nan  # NaN with too little data to pick one; infinite for no alerts
    mute: int = 0
    given: bool = False  # the threshold came from the config

    def at(self, threshold: float) -> "Rule":
        return replace(self, threshold=float(threshold), given=False)

    def levels(self, cohort: Scored | Timeline) -> np.ndarray:
        """For each hour, the highest threshold at which the rule would hold in it."""
        return cohort.score

    def holds(self, cohort: Scored | Timeline) -> np.ndarray:
        return self.levels(cohort) >= self.threshold

    def sounded(self, cohort: Scored | Timeline) -> np.ndarray:
        """The row numbers of the hours in which an alert is heard."""
        return alerts.sounded(self.holds(cohort), cohort.stay, cohort.hour, self.mute)

    def candidates(self, cohort: Scored, most: int) -> np.ndarray:
        return utility.candidates(self.levels(cohort), most)

    def picked(self, cohort: Scored, costs: Utility, weight: np.ndarray | None = None) -> "Rule":
        """This rule at the threshold that is best on a cohort, under admission weights."""
        if cohort.event.sum() < FEWEST_TO_PICK or not cohort.has_scores:
            return self.at(np.nan)
        gain = utility.gains(cohort.to_onset, costs) * (
            1 if weight is None else weight[cohort.stay]
        )
        return self.at(utility.best_threshold(self.levels(cohort), gain))

    def utility(self, cohort: Scored, costs: Utility) -> np.ndarray:
        if np.isnan(self.threshold):
            return np.full(cohort.weights.shape[1], np.nan)
        gain = utility.gains(cohort.to_onset, costs)
        return utility.utility(self.holds(cohort), gain, cohort.stay, cohort.weights)

    def stays(self, cohort: Scored, window: float) -> alerts.Stays:
        """What its alerts come to in each admission."""
        if cohort.design.counts_past_onset:
            lead = np.where(cohort.to_onset > 0, cohort.to_onset, np.nan)
        else:  # the hour of onset holds only earlier scores, although it is stamped later
            lead = cohort.to_onset.clip(0)
        return alerts.stays(self.sounded(cohort), cohort.stay, lead, cohort.event, window)

    def rows(self, ledger: Ledger, policy: str) -> Ledger:
        """Estimates under this rule, which are empty if it has no threshold."""
        reason = NO_THRESHOLD if np.isnan(self.threshold) else None
        return ledger.under(policy=policy).withholding(reason)

    def describe(self, ledger: Ledger) -> None:
        ledger.fact(THRESHOLD, self.threshold, if_none="no threshold beats silence")
