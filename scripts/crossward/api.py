"""Crossward in a notebook, on the same code as the workflow's rules. See docs/python.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from crossward import inline
from crossward.compare import verdict
from crossward.config.limits import Limits
from crossward.errors import InputError
from crossward.load import validated
from crossward.models.policy import Policy
from crossward.plan import Plan
from crossward.sources.check import refuse_wrong_units
from crossward.sources.site import read_site


def audit(frames: Any, *, curves: bool = False, **config: Any) -> pl.DataFrame:
    """The estimates, with no small count suppressed.

    `frames` is a data frame, or a map from site names to data frames. The other arguments are the
    config's keys. With `curves`, the curves come too, as the rows that have an `x`.
    """
    frames = frames if isinstance(frames, Mapping) else {"site": frames}
    given = config.pop("sites", {})
    sites = {name: {"path": name} | given.get(name, {}) for name in frames}
    plan = Plan(validated({"name": "notebook", "sites": sites} | config, "audit()"))
    store = inline.scored(plan, {name: pl.DataFrame(frame) for name, frame in frames.items()})
    table = inline.estimates(plan, store)
    return table if curves else table.filter(pl.col("x").is_null()).drop("x")


def verdicts(estimates: pl.DataFrame, **limits: float) -> list[dict[str, Any]]:
    """The entries of `verdicts.json`. The other arguments are the config's `limits`."""
    return verdict.verdicts(estimates, Limits(**limits), {})


def apply(
    policy: str | Path, frame: Any, *, threshold: float | None = None, **site: Any
) -> pl.DataFrame:
    """Each hour's score and alert under a saved policy. The other arguments are a site's keys."""
    saved = Policy.model_validate_json(Path(policy).read_bytes())
    if threshold is not None:
        saved = saved.model_copy(update={"threshold": threshold})
    recipe = saved.recipe
    config = validated(
        {
            "name": "notebook",
            "sites": {"new": {"path": "new"} | site},
            "models": {"clock": {"kind": "rule", "rule": "clock"}},
        },
        "apply()",
    )
    own = config.sites["new"]
    if unmapped := [name for name in recipe.channels if name not in own.columns.channels]:
        raise InputError(
            f"The model reads {', '.join(unmapped)}. Map each under `columns.channels`; "
            "give an empty column for one that is never recorded."
        )
    mapped = {key for key, column in own.columns if column} | (
        {"age"} if own.columns.born else set()
    )
    if unmapped := [key for key in recipe.needed() if key not in mapped]:
        raise InputError(
            f"The model's scores depend on {' and '.join(f'`{key}`' for key in unmapped)}. "
            "Map each under `columns`, as for the audit; give an empty column where it is unknown."
        )
    data, summary = read_site(
        "new",
        own,
        config.outcome,
        scores=[recipe.column] if recipe.column else [],
        channels={name: config.all_channels[name] for name in own.columns.channels}
        | recipe.channels,
        frame=pl.DataFrame(frame),
        labelled=False,
    )
    refuse_wrong_units(summary, list(recipe.channels))
    return saved.apply(data)
