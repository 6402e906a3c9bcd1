"""What a committee will accept."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from crossward.config.base import Section


@dataclass(frozen=True)
class Bound:
    """The metric that a limit is on, and whether that is to be at least the limit, or at most."""

    metric: str
    at_least: bool = False
    analysis: str = "burden"


class Limits(Section):
    """What the committee will accept. None is set unless you set it."""

    min_sensitivity: Annotated[float | None, Bound("sensitivity", True)] = Field(None, ge=0, le=1)
    """The least share of events warned in time."""
    min_utility: Annotated[float | None, Bound("utility", True, "performance")] = Field(None, le=1)
    """The least utility."""
    min_warned_before_treatment: Annotated[float | None, Bound("warned_before_treatment", True)] = (
        Field(None, ge=0, le=1)
    )
    """The least share of events warned in time and before `columns.treated`."""
    min_alert_ppv: Annotated[float | None, Bound("alert_ppv", True)] = Field(None, ge=0, le=1)
    """The least share of alerts that an onset follows within `alerts.window`."""
    max_alerts_per_100_days: Annotated[float | None, Bound("alerts_per_100_days")] = Field(
        None, ge=0
    )
    """The most alerts per 100 patient-days."""
    max_false_alarm_share: Annotated[float | None, Bound("false_alarm_share")] = Field(
        None, ge=0, le=1
    )
    """The largest share of admissions without an event that are alerted."""
    max_alerted_per_case: Annotated[float | None, Bound("alerted_per_case")] = Field(None, ge=1)
    """The most admissions alerted for each case warned in time."""

    @classmethod
    def metrics(cls) -> list[str]:
        """All that a limit can be set on."""
        marks = (mark for field in cls.model_fields.values() for mark in field.metadata)
        return [mark.metric for mark in marks if isinstance(mark, Bound)]

    def each(self) -> Iterator[tuple[str, Bound, float]]:
        """Those that are set."""
        for name, field in type(self).model_fields.items():
            if (limit := getattr(self, name)) is not None:
                yield name, next(own for own in field.metadata if isinstance(own, Bound)), limit
