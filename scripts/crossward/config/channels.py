"""The channel dictionary: what each measurement is, and which values are possible."""

from functools import cache

import yaml

from crossward.config.base import Section
from crossward.paths import RESOURCES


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


@cache
def dictionary() -> dict[str, Channel]:
    entries = yaml.load((RESOURCES / "channels.yaml").read_bytes(), yaml.CSafeLoader)
    return {name: Channel(**entry) for name, entry in entries.items()}
