"""How a model is watched over time."""

from datetime import date
from typing import Literal

from pydantic import field_validator

from crossward.config.base import Section

SHORTEST_BASELINE = 28  # days


class Monitor(Section):
    """Control charts and signals. They run by themselves wherever times are dates."""

    every: Literal["week", "month", "quarter", "never"] = "month"
    """The period that the charts show. Signals are looked for daily; `never` turns both off."""
    baseline: int | date = 91
    """The time that later days are compared with: so many days from the start, or its last date."""

    @field_validator("baseline")
    @classmethod
    def _long_enough(cls, given: int | date) -> int | date:
        if isinstance(given, int) and given < SHORTEST_BASELINE:
            raise ValueError(f"it counts days; give at least {SHORTEST_BASELINE}, or a date")
        return given
