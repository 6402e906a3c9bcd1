"""A model that another run exported. Its scores are stored as a family with one column."""

import hashlib
from typing import Any

import polars as pl

from crossward.config.channels import dictionary
from crossward.config.families import Family, Saved
from crossward.config.models import Model, Origin
from crossward.config.study import Config
from crossward.errors import InputError
from crossward.features.build import build as build_features
from crossward.models.policy import Policy


def build(hours: pl.DataFrame, admissions: pl.DataFrame, family: Family, name: str) -> pl.DataFrame:
    """Any family's columns."""
    if not isinstance(family, Saved):
        return build_features(hours, admissions, family, name)
    return pl.DataFrame(
        {f"{name}:score": Policy.read(family.path).recipe.scores(hours, admissions)}
    )


def adopted(config: Config) -> dict[str, Any]:
    """The config's `models` and `channels`, with what saved models' files say filled in."""
    models, channels = dict(config.models), dict(config.channels)
    for name, model in config.models.items():
        if model.kind != "saved":
            continue
        policy = Policy.read(str(model.path))
        if policy.recipe.column or not policy.recipe.families:
            raise InputError(
                f"models.{name}: {model.path} holds only a threshold, and no model. "
                "Audit the scores as `kind: given`."
            )
        for channel, theirs in policy.recipe.channels.items():
            if channel not in channels and channel not in dictionary():
                channels[channel] = theirs
            elif (
                channel in config.all_channels and config.all_channels[channel].unit != theirs.unit
            ):
                raise InputError(
                    f"models.{name}: it reads {channel} in {theirs.unit!r}, but `channels` stores "
                    f"it in {config.all_channels[channel].unit!r}. Store it in the model's unit."
                )
        if (
            policy.recipe.channels
            and not policy.recipe.channels.keys() & config.all_channels.keys()
        ):
            raise InputError(
                f"models.{name}: map what it reads under `columns.channels`: "
                f"{', '.join(policy.recipe.channels)}."
            )
        models[name] = _with_its_rule(model, policy, config.alerts.model_fields_set)
    return {"models": models, "channels": channels}


def _with_its_rule(model: Model, policy: Policy, shared: set[str]) -> Model:
    """What the config sets wins over the file."""
    keys = {"consecutive", "mute", "tiers"} - shared
    rule = policy.model_dump(include=keys) | model.alerts.model_dump(exclude_none=True)
    origin = Origin(
        digest=hashlib.sha256(policy.recipe.scoring.encode()).hexdigest()[:16],
        channels=list(policy.recipe.channels),
        facts=policy.recipe.needed(),
        outcome=policy.outcome,
        probability=bool(policy.recipe.stages),
    )
    threshold = policy.threshold if model.threshold is None else model.threshold
    alerts = type(model.alerts)(**rule)
    return model.model_copy(update={"origin": origin, "threshold": threshold, "alerts": alerts})
