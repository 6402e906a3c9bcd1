"""How scores become alerts, what alerts are worth, and what a committee will accept."""

from typing import Self

from pydantic import Field, model_validator

from crossward.config.base import Names, Section

SIX_VITALS = ["HR", "O2Sat", "Temp", "SBP", "MAP", "Resp"]


class Utility(Section):
    """What an alert is worth at each hour. The defaults are the Challenge's."""

    early: float = -12
    """Hours from onset at which an alert starts to earn."""
    optimal: float = -6
    """Hours from onset at which it earns most."""
    late: float = 3
    """Hours from onset after which nothing counts."""
    reward: float = Field(1, gt=0)
    """What an alert earns at `optimal`."""
    missed: float = Field(-2, le=0)
    """What silence costs at `late`."""
    false_alarm: float = Field(-0.05, le=0)
    """What an hour of false alarm costs."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.early < self.optimal < self.late:
            raise ValueError("early, optimal and late must be in that order")
        return self


class Alerts(Section):
    """How alerts reach the bedside."""

    mute: int = Field(0, ge=0, le=8760)
    """After an alert sounds, the next this many hours are silent. Utility ignores muting."""
    window: float = Field(12, gt=0)
    """An alert within this many hours before onset is in time."""


class Sweep(Section):
    """How a threshold is re-picked locally."""

    thresholds: int = Field(200, ge=2, le=5000)
    """The most candidates tried in each resample. The frozen threshold is picked from all."""
    folds: int = Field(5, ge=2, le=20)
    """Each fold is scored at the threshold picked on the others."""


class CaseMix(Section):
    """The reweighting of a target to its source's patients."""

    means: Names = SIX_VITALS
    """Channels whose mean over the first six hours is an early covariate."""
    counts: Names = Field(["WBC", "Lactate", "Creatinine", "BUN", "Platelets"])
    """Channels whose count over the first six hours is one."""
    resamples: int = Field(200, ge=20, le=2000)
    """The propensity model is refitted in each."""
    trim: float = Field(0.01, ge=0, lt=0.5)
    """Odds are cut back to this quantile, at both ends."""
    max_auc: float = Field(0.99, gt=0.5, le=1)
    """Guard: the cohorts must overlap, with a propensity AUC under this."""
    min_effective: float = Field(0.05, ge=0, lt=1)
    """Guard: the effective sample must be over this share of the target."""


class Remedies(Section):
    """What a target may spend on a fix."""

    local_admissions: int = Field(2000, ge=50)
    """The size of the local sample; never more than a third of the target."""
    alert_budget: float | None = Field(None, gt=0)
    """Alerts per 100 patient-days for the budget remedy. By default, the rate at the source."""


class Limits(Section):
    """What the committee will accept. None is set unless you set it."""

    min_sensitivity: float | None = Field(None, ge=0, le=1)
    """The least share of events warned in time."""
    min_utility: float | None = Field(None, le=1)
    """The least utility."""
    max_alerts_per_100_days: float | None = Field(None, ge=0)
    """The most alerts per 100 patient-days."""
    max_false_alarm_share: float | None = Field(None, ge=0, le=1)
    """The largest share of admissions without an event that are alerted."""
    max_alerted_per_case: float | None = Field(None, ge=1)
    """The most admissions alerted for each case warned in time."""
