"""How scores become alerts, what alerts are worth, and what a fix may spend."""

from typing import Self

from pydantic import Field, model_validator

from crossward.config.base import Section


class Utility(Section):
    """What an alert is worth at each hour. At a horizon of 6, the defaults are the Challenge's."""

    early: float = -12
    """Hours from onset at which an alert starts to earn. By default, minus twice the horizon."""
    optimal: float = -6
    """Hours from onset at which it earns most. By default, minus the horizon."""
    late: float = 3
    """Hours from onset after which nothing counts. By default, half the horizon."""
    reward: float = Field(1, gt=0)
    """What an alert earns at `optimal`."""
    missed: float = Field(-2, le=0)
    """What silence costs at `late`."""
    false_alarm: float = Field(-0.05, le=0)
    """What an hour of false alarm costs."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.early < self.optimal < self.late:
            raise ValueError(
                f"early, optimal and late must be in that order, but are {self.early:g}, "
                f"{self.optimal:g} and {self.late:g}; those that you do not set follow the horizon"
            )
        return self


class Ringing(Section):
    """How a model's alerts reach the bedside."""

    consecutive: int = Field(1, ge=1, le=100)
    """The rule holds once this many scores in a row are at or above the threshold."""
    mute: float = Field(0, ge=0, le=8760)
    """After an alert, none sounds until over this many hours have passed. Utility ignores this."""
    tiers: dict[str, float] = Field({})
    """Further thresholds by name, as in `{rapid_response: 10}`. Each is muted on its own."""


class Alerts(Ringing):
    """How alerts reach the bedside, for all models, and which of them are in time."""

    window: float = Field(12, gt=0)
    """An alert within this many hours before onset is in time. By default, twice the horizon."""
    least_warning: float = Field(0, ge=0)
    """An alert less than this many hours before onset is too late to count as a warning."""

    @model_validator(mode="after")
    def _leaves_time(self) -> Self:
        if self.least_warning >= self.window:
            raise ValueError("`least_warning` must be less than `window`, or no alert is in time")
        return self


class Remedies(Section):
    """What a target may spend on a fix."""

    local_admissions: int = Field(2000, ge=50)
    """The size of the local sample; never more than a third of the target."""
    alert_budget: float | None = Field(None, gt=0)
    """Alerts per 100 patient-days for the budget remedy. By default, the rate at the source."""
