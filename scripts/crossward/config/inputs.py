"""Sites, their files and their columns."""

from typing import Literal

from pydantic import Field

from crossward.config.base import Section
from crossward.config.simulation import Simulation


class Outcome(Section):
    """The event that the model warns of."""

    name: str = "the outcome"
    """What the report calls it."""
    horizon: float = Field(6, gt=0, le=720)
    """An hour is positive if onset falls within this many hours."""
    after_onset: Literal["exclude", "challenge"] = "exclude"
    """`exclude` drops everything from onset on; `challenge` counts it as the Challenge does."""


class Columns(Section):
    """The user's column names."""


class Site(Section):
    """One source of admissions, usually a hospital."""

    format: Literal["table", "physionet", "simulated"] = "table"
    """How to read it."""
    path: str | None = None
    """Its file or folder, relative to `data`, else to the config file."""
    public: bool = False
    """Whether the data is public, so that small counts may be shown."""
    columns: Columns = Columns()
    """Overrides of the top-level `columns`."""
    simulate: Simulation | None = None
    """The hospital to simulate, in place of a file."""

    @property
    def channels(self) -> list[str] | None:
        """The channels that it holds; None for all of the dictionary's."""
        return None

    def resolved(self, folder: str | None, columns: Columns) -> "Site":
        """This site with its paths under `folder`, and the top-level columns merged in."""
        return self

    def files(self) -> list[str]:
        """Every file or folder that reading it opens."""
        return [self.path] if self.path else []
