"""A simulated hospital."""

from pydantic import Field, field_validator

from crossward.config.base import Names, Section, nearest
from crossward.config.channels import dictionary


class Simulation(Section):
    """A seeded, invented hospital. Each setting after `channels` plants one shift alone."""

    admissions: int = Field(2000, ge=1, le=1_000_000)
    """How many."""
    seed: int = Field(0, ge=0)
    """Hospitals with different seeds have different patients."""
    channels: Names | None = None
    """The channels to keep, for speed; by default all 34. It changes no value and no score."""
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

    @field_validator("channels")
    @classmethod
    def _known_channels(cls, names: list[str] | None) -> list[str] | None:
        for name in names or ():
            if name not in dictionary():
                raise ValueError(f"unknown channel {name!r}; {nearest(name, list(dictionary()))}")
        return names
