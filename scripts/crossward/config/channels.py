"""The channel dictionary: what each measurement is, and which values are possible."""

from functools import cache

import yaml
from pydantic import Field, field_validator

from crossward.config.base import Section
from crossward.paths import RESOURCES

SIX_VITALS = ["HR", "O2Sat", "Temp", "SBP", "MAP", "Resp"]


class Channel(Section):
    """A measurement. Those of the Challenge are built in."""

    label: str | None = None
    """What the report calls it."""
    unit: str = ""
    """The unit that values are stored in."""
    possible: tuple[float, float] | None = None
    """Values outside this range become missing, and are counted."""
    step: float | None = None
    """A precision that any site charts to; the site probe rounds to it."""
    panel: str = "other"
    """The group that it is ordered with. The panel `vitals` is charted at the bedside."""
    converts: dict[str, float | tuple[float, float]] = Field({})
    """Other units that a site may declare: a factor, or `[offset, factor]` for `(x + a) * b`."""

    @field_validator("possible")
    @classmethod
    def _low_then_high(cls, ends: tuple[float, float] | None) -> tuple[float, float] | None:
        if ends and ends[0] >= ends[1]:
            raise ValueError("give the lowest possible value, then the highest")
        return ends

    def conversion(self, unit: str | None) -> tuple[float, float] | None:
        """The offset and factor that turn `unit` into the stored unit; None if it is unknown."""
        known = {self.unit: 1.0, **self.converts}
        for name, rule in known.items():
            if unit is None or _spelling(name) == _spelling(unit):
                return rule if isinstance(rule, tuple) else (0.0, rule)
        return None


def _spelling(unit: str) -> str:
    plain = unit.casefold().replace("\N{GREEK SMALL LETTER MU}", "u").strip("° ")
    return {"percent": "%", "fahrenheit": "f", "celsius": "c"}.get(plain, plain)


@cache
def dictionary() -> dict[str, Channel]:
    entries = yaml.load((RESOURCES / "channels.yaml").read_bytes(), yaml.CSafeLoader)
    return {name: Channel(**entry) for name, entry in entries.items()}
