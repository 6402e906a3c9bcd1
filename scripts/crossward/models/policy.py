"""A threshold with the model that it belongs to, saved as JSON and applied to new data."""

import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, ValidationError, model_validator

from crossward.alerting import Rule
from crossward.cohorts import given
from crossward.config.base import Section
from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.config.inputs import Outcome
from crossward.errors import InputError
from crossward.features.build import build
from crossward.models.fitted import Fitted, Linear, Trees
from crossward.schemas import SiteData
from crossward.stats.alerts import Timeline
from crossward.stats.logistic import probability

FACTS = {"age": "age", "male": "sex", "hours_in_hospital": "hospital_admitted"}  # and their keys


class Recipe(Section):
    """How an hour gets its score: a given `column`, `stages`, a rule's feature, or the clock."""

    column: str | None = None
    valid_for: float | None = None
    channels: dict[str, Channel] = Field({})
    families: dict[str, Family] = Field({})
    stages: list[dict[str, Any]] = Field([])  # fitted models, whose log-odds add up
    counts_from_admission: bool = False  # the audit mapped `admitted`

    @model_validator(mode="after")
    def _runs_no_code(self) -> Self:
        """A file may come from anyone."""
        if any(own.function for family in self.families.values() for own in family.features):
            raise ValueError("it names a function to run, which a policy never does")
        if any(stage.get("kind") not in (Linear.kind, Trees.kind) for stage in self.stages):
            raise ValueError("it holds a model that is neither coefficients nor trees")
        return self

    @property
    def scoring(self) -> str:
        """All that the scores depend on, as text."""
        return json.dumps(self.model_dump(exclude={"counts_from_admission"}), sort_keys=True)

    def needed(self) -> list[str]:
        """The keys of `columns`, other than channels, that the scores depend on."""
        used = {name.partition(":")[2] for own in self._models for name in own.used()}
        facts = [key for feature, key in FACTS.items() if feature in used]
        return facts + ["admitted"] * (self.counts_from_admission and not self.column)

    def timeline(self, data: SiteData, sign: int) -> Timeline:
        hours = data.hours.select("admission", "hour", stay="admission")
        if self.column:
            return given.timeline(hours, data.scores.drop("column"), sign, self.valid_for)
        score = self.scores(data.hours, data.admissions)
        return Timeline.hourly(hours["stay"].to_numpy(), hours["hour"].to_numpy(), score)

    def scores(self, hours: pl.DataFrame, admissions: pl.DataFrame) -> np.ndarray:
        """Row for row with `hours`, where the scores are not given."""
        parts = [build(hours, admissions, own, name) for name, own in self.families.items()]
        features = pl.DataFrame([column for part in parts or [hours[["hour"]]] for column in part])
        if not self.stages:
            return features.to_series().cast(pl.Float64).to_numpy()
        added = [own.log_odds(features[own.columns].to_numpy(order="c")) for own in self._models]
        return probability(np.sum(added, axis=0))

    @cached_property
    def _models(self) -> list[Fitted]:
        return [Fitted.from_dict(stage) for stage in self.stages]


class Policy(Section):
    """What a ward would switch on. Format 1 has none of the keys that have a default."""

    format: Literal[1, 2] = 2
    model: str
    cohort: str
    policy: str
    threshold: float
    mute: float
    consecutive: int = 1
    tiers: dict[str, float] = Field({})
    direction: Literal["higher", "lower"] = "higher"
    outcome: Outcome | None = None  # that the run was of
    recipe: Recipe

    @classmethod
    def read(cls, path: str | Path) -> "Policy":
        try:
            policy = cls.model_validate_json(Path(path).read_bytes())
            policy.recipe.needed()  # opens its models
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        except (ValueError, TypeError, IndexError) as error:
            why = (
                error.errors()[0]["msg"] if isinstance(error, ValidationError) else "it is damaged"
            )
            raise InputError(
                f"{path} is not a policy that Crossward can read: "
                f"{why.removeprefix('Value error, ')}. A run saves them under private/policies/."
            ) from None
        return policy

    @classmethod
    def of(cls, rule: Rule, recipe: Recipe, **names: Any) -> "Policy":
        return cls(
            threshold=rule.stated,
            mute=rule.mute,
            consecutive=rule.consecutive,
            tiers={name: rule.sign * level for name, level in rule.tiers.items()},
            direction="lower" if rule.sign < 0 else "higher",
            recipe=recipe,
            **names,
        )

    @property
    def rule(self) -> Rule:
        sign = -1 if self.direction == "lower" else 1
        tiers = {name: sign * level for name, level in self.tiers.items()}
        return Rule(sign * self.threshold, self.consecutive, self.mute, tiers, sign)

    def apply(self, data: SiteData) -> pl.DataFrame:
        """Each hour's riskiest score, whether an alert sounds in it, and when."""
        if self.recipe.column:
            onsets = data.admissions.select("admission", "onset").clear()
            data = replace(data, hours=given.own_hours(data.hours, data.scores, onsets))
        rule, size = self.rule, len(data.hours)
        timeline = self.recipe.timeline(data, rule.sign)
        columns = {
            "id": data.admissions["id"].gather(data.hours["admission"]),
            "hour": data.hours["hour"],
            "score": rule.sign * timeline.by_hour(timeline.score, size),
        }
        for policy, own in rule.by_policy.items():
            sounded = own.sounded(timeline)
            time = sounded.by_hour(sounded.time, size)
            if policy == "frozen":
                columns |= {"alert": ~np.isnan(time), "alert_time": time}
            else:
                columns[policy] = ~np.isnan(time)
        return pl.DataFrame(columns).fill_nan(None)
