"""The alert rule: how scores become alerts. Nothing else compares a score with a threshold."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from crossward.cohorts.groups import Group
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts, Utility
from crossward.ledger import TIER, TOO_LITTLE, Ledger, Note, Status
from crossward.metrics import THRESHOLD
from crossward.stats import alerts, utility
from crossward.stats.alerts import Heard, Stays, Timeline

FEWEST_TO_PICK = 5  # events; a threshold is not picked on fewer
NO_THRESHOLD = Note(f"{TOO_LITTLE} to pick a threshold", Status.TOO_LITTLE)


@dataclass(frozen=True)
class Rule:
    """It holds once `consecutive` scores in a row reach the threshold, and sounds unless muted.

    Scores and thresholds here rise with risk. `sign` turns them back into the user's own.
    """

    threshold: float = np.nan  # NaN with too little data to pick one; infinite for no alerts
    consecutive: int = 1
    mute: float = 0
    tiers: dict[str, float] = field(default_factory=dict)
    sign: int = 1
    given: bool = False  # the threshold came from the config

    def at(self, threshold: float) -> "Rule":
        return replace(self, threshold=float(threshold), given=False)

    @property
    def stated(self) -> float:
        return self.sign * self.threshold

    @property
    def by_policy(self) -> dict[str, "Rule"]:
        """Itself, and a rule for each further tier. Each tier is muted by its own alerts alone."""
        return {"frozen": self} | {TIER + name: self.at(own) for name, own in self.tiers.items()}

    def levels(self, cohort: Scored) -> np.ndarray:
        """For each hour, the highest threshold at which the rule would hold in it."""
        return cohort.running(self.consecutive)[1]

    def holds(self, cohort: Scored) -> np.ndarray:
        return self.levels(cohort) >= self.threshold

    def levelled(self, cohort: Scored) -> tuple["Rule", Scored]:
        """A rule and hourly scores that hold in the same hours, however the cohort is then cut."""
        levels = self.levels(cohort)
        short_run = np.isnan(levels) & ~np.isnan(cohort.score)  # scored, but it cannot hold
        return replace(self, consecutive=1), cohort.by_hour(np.where(short_run, -np.inf, levels))

    def sounded(self, scores: Scored | Timeline) -> Timeline:
        """The scores at which an alert is heard."""
        if isinstance(scores, Scored):
            timeline, running = scores.timeline, scores.running(self.consecutive)[0]
        else:
            timeline, running = scores, scores.running(self.consecutive)
        return timeline.take(alerts.sounded(timeline, running >= self.threshold, self.mute))

    def heard(self, cohort: Scored) -> Heard:
        sounded = self.sounded(cohort)
        lead = alerts.ticks(cohort.onset[sounded.stay] - sounded.time) / alerts.TICKS
        if cohort.design.counts_past_onset:
            return Heard(sounded.stay, sounded.time, np.where(lead > 0, lead, np.nan))
        # The hour of onset holds only what came before it, although it is stamped later.
        return Heard(sounded.stay, sounded.time, lead.clip(0))

    def stays(self, cohort: Scored, timing: Alerts, heard: Heard | None = None) -> Stays:
        """What its alerts, or some of them, come to in each admission."""
        return alerts.stays(
            self.heard(cohort) if heard is None else heard,
            hours=cohort.lengths,
            onset=cohort.onset,
            treated=cohort.admissions["treated"].to_numpy(),
            window=timing.window,
            least_warning=timing.least_warning,
        )

    def by_group(self, cohort: Scored, timing: Alerts, groups: list[Group]) -> list[Stays]:
        heard, reduce = self.heard(cohort), partial(self.stays, cohort, timing)
        stay = reduce(heard)
        return [group.view(stay, heard, reduce) for group in groups]

    def candidates(self, cohort: Scored, most: int) -> np.ndarray:
        return utility.candidates(self.levels(cohort), most)

    def picked(self, cohort: Scored, costs: Utility, weight: np.ndarray | None = None) -> "Rule":
        """This rule at the threshold that is best on a cohort, under admission weights."""
        if cohort.event.sum() < FEWEST_TO_PICK or not cohort.has_scores:
            return self.at(np.nan)
        gain = cohort.gains(costs) * (1 if weight is None else weight[cohort.stay])
        return self.at(utility.best_threshold(self.levels(cohort), gain))

    def utility(self, cohort: Scored, costs: Utility) -> np.ndarray:
        if np.isnan(self.threshold):
            return np.full(cohort.weights.shape[1], np.nan)
        return utility.utility(self.holds(cohort), cohort.gains(costs), cohort.stay, cohort.weights)

    def rows(self, ledger: Ledger, policy: str) -> Ledger:
        """Estimates under this rule, which are empty if it has no threshold."""
        reason = NO_THRESHOLD if np.isnan(self.threshold) else None
        return ledger.under(policy=policy).withholding(reason)

    def describe(self, ledger: Ledger) -> None:
        ledger.fact(THRESHOLD, self.stated, if_none="no threshold beats silence")
