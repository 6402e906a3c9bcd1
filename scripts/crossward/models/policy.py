"""A threshold with the model that it belongs to, saved as JSON and applied to new data."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
from pydantic import Field

from crossward.alerting import Rule
from crossward.cohorts import given
from crossward.config.base import Section
from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.features.build import build
from crossward.models.fitted import Fitted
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

    def needed(self) -> list[str]:
        """The keys of `columns`, other than channels, that the scores depend on."""
        used = {name.partition(":")[2] for own in self._models for name in own.used()}
        facts = [key for feature, key in FACTS.items() if feature in used]
        return facts + ["admitted"] * (self.counts_from_admission and not self.column)

    def timeline(self, data: SiteData, sign: int) -> Timeline:
        hours = data.hours.select("admission", "hour", stay="admission")
        if self.column:
            return given.timeline(hours, data.scores.drop("column"), sign, self.valid_for)
        parts = [build(data.hours, data.admissions, own, n) for n, own in self.families.items()]
        features = pl.DataFrame([column for part in parts or [hours[["hour"]]] for column in part])
        score = features.to_series().cast(pl.Float64).to_numpy()
        if self.stages:
            added = [
                own.log_odds(features[own.columns].to_numpy(order="c")) for own in self._models
            ]
            score = probability(np.sum(added, axis=0))
        return Timeline.hourly(hours["stay"].to_numpy(), hours["hour"].to_numpy(), score)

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
    recipe: Recipe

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
