"""Feature families: named sets of features that share a provenance."""

from typing import Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from crossward.config.base import Names, Section
from crossward.config.channels import Channel

Provenance = Literal["physiological", "operational", "context"]
Transform = Literal[
    "last", "mean", "lowest", "highest", "variability", "trend", "deviation", "ratio",
    "sirs", "qsofa", "news", "sofa",
    "since", "count", "frequency",
    "hour", "age", "male", "hours_in_hospital",
]  # fmt: skip

BEDSIDE: dict[Transform, list[str]] = {  # the channels that each bedside score reads
    "sirs": ["Temp", "HR", "Resp", "PaCO2", "WBC"],
    "qsofa": ["Resp", "SBP"],
    "news": ["Resp", "O2Sat", "FiO2", "Temp", "SBP", "HR"],
    "sofa": ["Platelets", "Bilirubin_total", "MAP", "Creatinine"],
}
FACTS = {"hour", "age", "male", "hours_in_hospital"}
NEED_HOURS = {"mean", "lowest", "highest", "variability", "trend", "frequency"}
TAKE_HOURS = NEED_HOURS | {"deviation", "count", *BEDSIDE}
CAN_POOL = {"since", "count", "frequency"}

RATIOS = [["HR", "SBP"], ["BUN", "Creatinine"], ["O2Sat", "FiO2"]]
ON_SUSPICION = ["Lactate"]  # ordered out of concern, more than with the rest of its panel


class Feature(Section):
    """A transform, applied to each of some channels; or a function of your own."""

    transform: Transform | None = None
    """What to compute; docs/models.md defines each."""
    function: str | None = Field(None, exclude_if=lambda value: value is None)
    """In place of `transform`: `file.py:name`, a function of a stay's `hour` and `channels`."""
    digest: SkipJsonSchema[str | None] = Field(None, exclude_if=lambda value: value is None)
    channels: Names = Field(default_factory=list)
    """The channels to apply it to. Bedside scores and admission facts take none."""
    hours: int | None = Field(None, ge=1, le=168)
    """How far it looks back."""
    pooled: bool = False
    """One column for all the channels together (`since`, `count` and `frequency`)."""

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        name = self.transform
        if bool(name) == bool(self.function):
            raise ValueError("give either `transform` or `function`")
        if self.function:
            if self.hours or self.pooled:
                raise ValueError("a `function` takes only `channels`")
            return self
        if name in BEDSIDE or name in FACTS:
            if self.channels:
                raise ValueError(f"{name!r} takes no channels; remove them")
        elif not self.channels:
            raise ValueError(f"{name!r} needs `channels`")
        if name == "ratio" and len(self.channels) != 2:
            raise ValueError("'ratio' needs two channels: the numerator, then the denominator")
        if self.hours is None and name in NEED_HOURS:
            raise ValueError(f"{name!r} needs `hours`")
        if self.hours is not None and name not in TAKE_HOURS:
            raise ValueError(f"{name!r} takes no `hours`; remove it")
        if self.pooled and name not in CAN_POOL:
            raise ValueError(f"{name!r} cannot be pooled; remove `pooled`")
        return self

    @property
    def reads(self) -> list[str]:
        return BEDSIDE.get(self.transform, self.channels) if self.transform else self.channels


class Family(Section):
    """Features with one provenance, or a union of other families."""

    provenance: Provenance | None = None
    """`physiological` (the patient), `operational` (what staff do) or `context`."""
    features: list[Feature] = Field(default_factory=list)
    """What it holds."""
    of: Names = Field(default_factory=list)
    """The families that it joins, in place of `provenance` and `features`."""
    label: str | None = None
    """What the report calls it."""

    @model_validator(mode="after")
    def _check_leaf_or_union(self) -> Self:
        leaf = [bool(self.provenance), bool(self.features)]
        if any(leaf) if self.of else not all(leaf):
            raise ValueError("give either `provenance` and `features`, or `of` alone")
        return self

    @property
    def reads(self) -> list[str]:
        """The channels that its own features read; none for a union."""
        return list(dict.fromkeys(name for feature in self.features for name in feature.reads))


class Saved(Family):
    """The scores of a saved model, which are stored as a bedside rule's are."""

    path: str
    digest: str
    channels: list[str]

    @model_validator(mode="after")
    def _check_leaf_or_union(self) -> Self:
        return self

    @property
    def reads(self) -> list[str]:
        return self.channels


RULES = {
    name: Family(provenance="physiological", features=[Feature(transform=name)], label=label)
    for name, label in {"sirs": "SIRS", "qsofa": "qSOFA", "news": "NEWS"}.items()
}


def built_in(channels: dict[str, Channel]) -> dict[str, Family]:
    """The default families over these channels, and their union `full`."""
    panels: dict[str, list[str]] = {}
    for name, channel in channels.items():
        panels.setdefault(channel.panel, []).append(name)
    vitals, alone = panels.pop("vitals", []), panels.pop("other", [])
    # Sites differ in what a panel holds, so orders are followed by panel rather than by test.
    orders = [*panels.values(), *([name] for name in alone)]
    scores = [name for name in BEDSIDE if set(BEDSIDE[name]) & set(channels)]

    def each(transform: Transform, names: list[str], hours: int | None = None) -> list[Feature]:
        return [Feature(transform=transform, channels=names, hours=hours)] if names else []

    def pooled(transform: Transform, sets: list[list[str]], hours: int | None) -> list[Feature]:
        return [
            Feature(transform=transform, channels=names, hours=hours, pooled=True)
            for names in sets
            if names
        ]

    leaves: dict[str, tuple[str, Provenance, list[Feature]]] = {
        "values": ("Latest values", "physiological", each("last", list(channels))),
        "dynamics": (
            "Recent course of the vital signs",
            "physiological",
            each("mean", vitals, 6)
            + each("highest", vitals, 12)
            + each("variability", vitals, 8)
            + each("deviation", vitals),
        ),
        "bedside": (
            "Bedside scores and ratios",
            "physiological",
            [Feature(transform=name, hours=hours) for name in scores for hours in (None, 8)]
            + [Feature(transform="ratio", channels=p) for p in RATIOS if set(p) <= set(channels)],
        ),
        "recency": (
            "Time since each measurement",
            "operational",
            each("since", vitals + [name for name in ON_SUSPICION if name in channels])
            + pooled("since", orders, None),
        ),
        "ordering": (
            "How often measurements are taken",
            "operational",
            each("frequency", vitals, 12)
            + pooled("frequency", [vitals], 3)
            + pooled("count", orders, 6)
            + pooled("count", orders, 24),
        ),
        "clock": ("Hours since the stay began", "context", [Feature(transform="hour")]),
        "admission": (
            "Age, sex and time in hospital",
            "context",
            [Feature(transform=name) for name in ("age", "male", "hours_in_hospital")],
        ),
    }
    families = {
        name: Family(label=label, provenance=provenance, features=features)
        for name, (label, provenance, features) in leaves.items()
        if features
    }
    return {**families, "full": Family(label="All features", of=list(families))}
