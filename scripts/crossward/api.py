"""Crossward in a notebook, on the same code as the workflow's rules. See docs/python.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from crossward import inline
from crossward.applying import applied
from crossward.compare import verdict
from crossward.config.limits import Limits
from crossward.load import validated
from crossward.plan import Plan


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
    keys = {"sites": {"new": {"path": "new"} | site}}
    return applied(policy, keys, frame=pl.DataFrame(frame), threshold=threshold, where="apply()")
