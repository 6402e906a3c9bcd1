"""How scores become alerts, what alerts are worth, and what a fix may spend."""

from typing import Any, Self

from pydantic import Field, model_validator

from crossward.config.base import Section


class Utility(Section):
    """What an alert is worth at each hour. With no times set, the defaults follow the horizon."""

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

    @classmethod
    def following(cls, horizon: float, given: dict[str, Any]) -> dict[str, Any]:
        """The Challenge's shape, stretched from its 6 hours, unless a time is `given`."""
        if given.keys() & {"early", "optimal", "late"}:
            return given
        usual, stretch = cls(), horizon / 6
        times = {key: stretch * getattr(usual, key) for key in ("early", "optimal", "late")}
        # A case then has more hours to earn in, so a false one must cost more, or alerting on
        # everyone would win. Past a day, the length of the stay limits those hours.
        return times | {"false_alarm": min(stretch, 4) * usual.false_alarm} | given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.early < self.optimal < self.late:
            raise ValueError("early, optimal and late must be in that order")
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
