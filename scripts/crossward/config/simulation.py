"""A simulated hospital."""

from datetime import date
from typing import Self

from pydantic import Field, field_validator, model_validator

from crossward.config.base import Names, Section, nearest
from crossward.config.channels import dictionary


class Change(Section):
    """What changes at a simulated hospital, from a date on."""

    start: date
    """Its first day."""
    over: int = Field(0, ge=0)
    """The days that it takes to reach its full size: a drift. At 0 it is a step."""
    scores: float = Field(1, gt=0)
    """Multiplies the score `vendor`, up to a score of 1. Try 1.2."""
    outage: int = Field(0, ge=0)
    """The days for which `vendor` gives no score. Try 14."""
    event_rate: float = Field(1, ge=0)
    """Multiplies the chance of sepsis in new admissions. Try 2."""
    physiology: float = Field(1, ge=0)
    """Multiplies the effect of sepsis on the measured values of new admissions. Try 0.5."""


class Simulation(Section):
    """A seeded, invented hospital. Each setting after `days` plants one shift alone."""

    admissions: int = Field(2000, ge=1, le=1_000_000)
    """How many."""
    seed: int = Field(0, ge=0)
    """Hospitals with different seeds have different patients."""
    channels: Names | None = None
    """The channels to keep, for speed; by default all 34. It changes no value and no score."""
    start: date | None = None
    """The first day of admissions; by default there are no dates."""
    days: int = Field(365, ge=1, le=7300)
    """With `start`, the days over which the admissions come."""
    event_rate: float = Field(0.10, ge=0, le=1)
    """The expected share of septic admissions, before any change of `case_mix`."""
    case_mix: float = Field(0, ge=-3, le=3)
    """Admits older and more surgical patients, each as ill as their like elsewhere. Try 1."""
    precision: int = Field(0, ge=0, le=2)
    """Extra decimal places in ages and measurements. Try 1."""
    ordering: float = Field(1, ge=0, le=1)
    """How far tests and charting follow concern for the patient. At 0 they do not."""
    physiology: float = Field(1, ge=0, le=3)
    """Multiplies the effect of sepsis on measured values. Try 0.5."""
    score_shift: float = Field(0, ge=-10, le=10)
    """Added to the log-odds of the score `vendor`. Try 1."""
    change: Change | None = None
    """A change over time. It needs `start`."""

    @model_validator(mode="after")
    def _changes_have_a_calendar(self) -> Self:
        if self.change and not self.start:
            raise ValueError("`change` needs dates; give the hospital a `start`")
        return self

    @field_validator("channels")
    @classmethod
    def _known_channels(cls, names: list[str] | None) -> list[str] | None:
        for name in names or ():
            if name not in dictionary():
                raise ValueError(f"unknown channel {name!r}; {nearest(name, list(dictionary()))}")
        return names
