"""The models to audit."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema, WithJsonSchema

from crossward.config.base import Section
from crossward.config.inputs import Outcome
from crossward.config.learners import Learner

CLOCK = "clock"  # the baseline that every alerts study has: hours since the stay began
FITTED = ("logistic", "boosted", "sklearn")
SAMPLING = {"negatives", "max_rows"}
NEEDS = {"rule": "rule", "given": "column", "sklearn": "estimator", "saved": "path"}
ANYTHING = {
    "anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "array", "object", "null")]
}
ONLY_FOR = {
    "features": FITTED,
    "fit": FITTED,
    "estimator": ("sklearn",),
    "params": ("sklearn",),
    "path": ("saved",),
    "rule": ("rule",),
    "column": ("given",),
    "probability": ("given",),
    "direction": ("given",),
    "valid_for": ("given",),
}


class OwnAlerts(Section):
    """A model's own alert rule. A key that is left out is as in the top-level `alerts`."""

    consecutive: int | None = Field(None, ge=1, le=100)
    """How many scores in a row must reach the threshold."""
    mute: float | None = Field(None, ge=0, le=8760)
    """The hours for which an alert mutes the next."""
    tiers: dict[str, float] | None = None
    """Further thresholds, by name."""


class Origin(Section):
    """What was read from a model's own file when the config was loaded."""

    digest: str
    channels: list[str] = Field([])
    facts: list[str] = Field([])  # the other keys of `columns` that it reads
    outcome: Outcome | None = None
    probability: bool = False


class Model(Section):
    """What gives each hour a score."""

    kind: Literal["logistic", "boosted", "sklearn", "saved", "rule", "given"]
    """Fitted at the source (the first three), `saved` by another run, a `rule`, or `given`."""
    features: str = "full"
    """Fitted: the family that it reads."""
    fit: Learner = Learner()
    """Fitted: its hyperparameters."""
    estimator: str | None = None
    """Sklearn: a classifier's import path, or `file.py:name` for one in your own file."""
    params: dict[str, Annotated[Any, WithJsonSchema(ANYTHING)]] = Field({})
    """Sklearn: the arguments that it is made with."""
    path: str | None = None
    """Saved: a policy file from another run. It brings its own threshold and alert rule."""
    rule: Literal["clock", "sirs", "qsofa", "news"] | None = None
    """Rule: which one."""
    column: str | None = None
    """Given: the column that holds the scores."""
    direction: Literal["higher", "lower"] = "higher"
    """Given: which scores are riskier. With `lower`, one at or below `threshold` alerts."""
    valid_for: float | None = Field(None, gt=0, le=720)
    """Given: the hours for which a score stands, until the next. By default, only its own hour."""
    probability: bool = False
    """Given: whether a score is the probability of onset within the horizon."""
    threshold: float | None = None
    """A score at or above this is an alert. Without it, one is picked at the source."""
    tiers: dict[str, float] = Field({})
    """Further thresholds by name, as in `{rapid_response: 10}`."""
    alerts: OwnAlerts = OwnAlerts()
    """Its own `consecutive` and `mute`."""
    baseline: bool | None = None
    """Only for comparison: no remedies, case mix or ablations. By default, rules are."""
    label: str | None = None
    """What the report calls it."""
    origin: SkipJsonSchema[Origin | None] = None

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        for key, kinds in ONLY_FOR.items():
            if self.kind not in kinds and getattr(self, key) != Model.model_fields[key].default:
                raise ValueError(f"a {self.kind} model takes no `{key}`; remove it")
        needed = NEEDS.get(self.kind)
        if needed and getattr(self, needed) is None:
            raise ValueError(f"a {self.kind} model needs `{needed}`")
        if self.kind == "sklearn" and self.fit.model_dump(exclude_defaults=True).keys() - SAMPLING:
            raise ValueError("its `fit` takes only `negatives` and `max_rows`; use `params`")
        if self.is_probability and not 0 <= (self.threshold or 0) <= 1:
            raise ValueError("its scores are probabilities, so `threshold` must be from 0 to 1")
        if self.probability and self.direction == "lower":
            raise ValueError("a higher probability is riskier; remove `direction` or `probability`")
        return self

    @property
    def sign(self) -> int:
        return -1 if self.direction == "lower" else 1

    @property
    def fitted(self) -> bool:
        return self.kind in FITTED

    @property
    def is_probability(self) -> bool:
        return self.fitted or self.probability or bool(self.origin and self.origin.probability)

    @property
    def chose_nothing(self) -> bool:
        """Scores and threshold both came from outside, so all of the source can be evaluated."""
        return not self.fitted and self.threshold is not None

    @property
    def is_baseline(self) -> bool:
        return self.kind == "rule" if self.baseline is None else self.baseline

    @property
    def learner(self) -> Learner:
        return self.fit.model_copy(update={"kind": self.kind})
