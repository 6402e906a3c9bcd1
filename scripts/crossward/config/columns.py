"""Which of the user's columns holds what."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from crossward.config.base import Names, Section, as_list


def _named_after_themselves(given: Any) -> Any:
    return given if isinstance(given, dict) else {str(name): name for name in as_list(given or [])}


def _column_alone(given: Any) -> Any:
    return {"column": given} if isinstance(given, str | int) else given


def _columns_alone(given: Any) -> Any:
    return list(map(_column_alone, given)) if isinstance(given, list) else _column_alone(given)


class Coded(Section):
    """A fact that long data gives as a row, in place of a column: `{code: MEDS_DEATH}`."""

    code: Names
    """The rows' code. The fact is the row's time, its value, or the code's part after `//`."""


Joined = str | Annotated[list[str], Field(min_length=1)]  # several columns, read as one
Fact = Joined | Coded


class Label(Section):
    """An hourly label, in place of an onset time."""

    column: str
    """Its column: 0 or 1, true or false, yes or no."""
    lead: float = Field(ge=0, le=720)
    """The label turns on this many hours before onset."""

    @model_validator(mode="before")
    @classmethod
    def _needs_a_lead(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise ValueError(
                f"say how many hours before onset the label turns on: {{column: {given}, lead: 6}}"
            )
        return given


class ChannelColumn(Section):
    """Where a channel is, and in which unit. A bare name stands for `column`."""

    column: str
    """Its column, or its code in long data."""
    unit: str | None = None
    """The unit that the site records it in, where that is not the channel's own."""


class Long(Section):
    """Long data has one value a row. Channels and scores are then mapped to codes."""

    code: str
    """The column that says what was measured."""
    value: str
    """The column of numbers."""
    unit: str | None = None
    """The column of each row's unit. A unit declared for a channel's code overrides it."""
    units: dict[str, str] = Field({})
    """What that column's values mean, where they are not a channel's units: `{bpm: /min}`."""


Renames = Annotated[dict[str, str | None], BeforeValidator(_named_after_themselves)]
Channels = Annotated[
    dict[
        str, Annotated[ChannelColumn | list[ChannelColumn] | None, BeforeValidator(_columns_alone)]
    ],
    BeforeValidator(_named_after_themselves),
]


class Columns(Section):
    """The user's column names. Letter case, spaces and underscores do not matter."""

    admission: Joined = "admission"
    """The id of a stay. It is text, and belongs to its site. A list of columns makes one id."""
    time: Joined = "time"
    """When a row was scored or measured: a timestamp, `[date, time]`, or time since the start."""
    onset: Fact | None = "onset"
    """When the outcome began. A blank cell means no event. `null`: the site has no outcomes."""
    label: Label | None = None
    """An hourly label and its lead, in place of `onset`."""
    treated: Fact | None = None
    """When staff first acted. The earliest time counts, and blank means never."""
    admitted: Fact | None = None
    """When the stay began. Without it, a stay begins at its first row."""
    discharged: Fact | None = None
    """When the stay ended. Without it, a stay ends at its last row, or at a later onset."""
    hospital_admitted: str | None = None
    """When the patient came to hospital, where that precedes the stay."""
    patient: str | None = None
    """The id of a patient, so that splits and resamples keep each patient whole."""
    unit: str | dict[str, str] | None = None
    """The ward or unit; or a 0/1 column for each, as in `{MICU: Unit1, SICU: Unit2}`."""
    age: Fact | None = None
    """Age in years."""
    born: Fact | None = None
    """The date or year of birth, in place of `age`."""
    sex: Fact | None = None
    """Sex. `F`, `M`, `female` and `male` are understood; a site's `sex_codes` gives others."""
    subgroups: Renames = Field({})
    """Columns to break results down by: a list, or a map from our name to the column."""
    covariates: Renames = Field({})
    """Numeric or yes/no facts of an admission, for case mix: a list or a map."""
    scores: Renames = Field({})
    """A map from a given model's `column` to this site's name for it."""
    channels: Channels = Field({})
    """Measurements: a list, or a map from a channel to its column and unit, or to several."""
    long: Long | None = None
    """The code and value columns of the tables that hold long data."""

    @model_validator(mode="after")
    def _one_outcome(self) -> "Columns":
        if self.label and self.onset not in ("onset", None):
            raise ValueError("map either `onset` or `label`, not both")
        if self.age and self.born:
            raise ValueError("map either `age` or `born`, not both")
        return self

    @property
    def has_outcomes(self) -> bool:
        return bool(self.onset or self.label)

    def sources(self, channel: str) -> list[ChannelColumn]:
        """The columns or codes that feed a channel."""
        return as_list(self.channels[channel] or [])

    def overridden(self, by: "Columns") -> "Columns":
        """These columns under a site's own. Maps merge by key, and `null` unmaps."""
        merged = dict(self) | {key: getattr(by, key) for key in by.model_fields_set}
        if by.label:
            merged["onset"] = by.onset
        elif "onset" in by.model_fields_set:
            merged["label"] = None
        for one, other in (("age", "born"), ("born", "age")):
            if getattr(by, one):
                merged[other] = None
        for key in ("subgroups", "covariates", "scores", "channels"):
            both = getattr(self, key) | getattr(by, key)
            merged[key] = {name: column for name, column in both.items() if column}
        return Columns(**merged)
