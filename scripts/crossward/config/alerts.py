"""How scores become alerts, what alerts are worth, and what a fix may spend."""

from typing import Self

from pydantic import Field, model_validator

from crossward.config.base import Section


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


class Remedies(Section):
    """What a target may spend on a fix."""

    local_admissions: int = Field(2000, ge=50)
    """The size of the local sample; never more than a third of the target."""
    alert_budget: float | None = Field(None, gt=0)
    """Alerts per 100 patient-days for the budget remedy. By default, the rate at the source."""
