"""A threshold with the model that it belongs to, saved as JSON and applied to new data."""

from typing import Any, Literal

import numpy as np
import polars as pl
from pydantic import Field

from crossward.alerting import Rule, Timeline
from crossward.config.base import Section
from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.features.build import build
from crossward.models.fitted import Fitted
from crossward.schemas import SCORE, SiteData
from crossward.stats.logistic import probability


class Recipe(Section):
    """How an hour gets its score: a given `column`, `stages`, a rule's feature, or the clock."""

    column: str | None = None
    channels: dict[str, Channel] = Field({})
    families: dict[str, Family] = Field({})
    stages: list[dict[str, Any]] = Field([])  # fitted models, whose log-odds add up

    def scores(self, data: SiteData) -> np.ndarray:
        if self.column:
            return data.hours[SCORE + self.column].to_numpy()
        parts = [build(data.hours, data.admissions, own, n) for n, own in self.families.items()]
        features = pl.DataFrame(
            [column for part in parts or [data.hours[["hour"]]] for column in part]
        )
        if not self.stages:
            return features.to_series().cast(pl.Float64).to_numpy()
        models = map(Fitted.from_dict, self.stages)
        added = [model.log_odds(features[model.columns].to_numpy(order="c")) for model in models]
        return probability(np.sum(added, axis=0))


class Policy(Section):
    """What a ward would switch on."""

    format: Literal[1] = 1
    model: str
    cohort: str
    policy: str
    threshold: float
    mute: int
    recipe: Recipe

    @classmethod
    def of(cls, rule: Rule, recipe: Recipe, **names: Any) -> "Policy":
        return cls(threshold=rule.threshold, mute=rule.mute, recipe=recipe, **names)

    @property
    def rule(self) -> Rule:
        return Rule(self.threshold, self.mute)

    def apply(self, data: SiteData) -> pl.DataFrame:
        """Each hour's score, and whether an alert sounds."""
        score = self.recipe.scores(data)
        admission, hour = (data.hours[name].to_numpy() for name in ("admission", "hour"))
        alert = np.zeros(len(score), bool)
        alert[self.rule.sounded(Timeline(admission, hour, score))] = True
        columns = {"id": data.admissions["id"][admission], "hour": hour, "score": score}
        return pl.DataFrame(columns | {"alert": alert}).fill_nan(None)
