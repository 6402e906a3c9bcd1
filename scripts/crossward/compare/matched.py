"""Two models on a level: the second is set to the first's alert rate, then to its sensitivity."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import polars as pl

from crossward.compare.contrasts import between
from crossward.ledger import Ledger, Note
from crossward.questions.matching import AT_EQUAL_RATE, AT_EQUAL_SENSITIVITY
from crossward.questions.measures import SENSITIVITY


def match(
    ledger: Ledger,
    table: pl.DataFrame,
    models: list[str],
    curve: Callable[[str, int], np.ndarray | None],
) -> None:
    """For one cohort's rows. `curve` gives what was kept of a model on so many admissions."""
    frozen = table.filter(
        analysis="burden", policy="frozen", subgroup="all", metric=SENSITIVITY.name
    )
    rows = {row["model"]: row for row in frozen.drop("draws").to_dicts()}
    for first, second in combinations([rows[name] for name in models if name in rows], 2):
        fewer = min(first, second, key=lambda row: row["admissions"])  # the test part, if either is
        ours, theirs = (curve(row["model"], fewer["admissions"]) for row in (first, second))
        if ours is None or theirs is None:
            continue
        counts = {key: fewer[key] for key in ("admissions", "events")}
        view = between(ledger, first, second, second["model"]).under(analysis="matched", **counts)
        (rate, warned), (rates, warns) = ours[0], theirs[1:].transpose(1, 0, 2)
        for metric, draws, lacking in (
            (AT_EQUAL_RATE, warned - reached(rates, warns, rate, level_off=True), "undefined"),
            (
                AT_EQUAL_SENSITIVITY,
                rate - reached(warns, rates, warned),
                "the other never warns as many",
            ),
        ):
            view.add(metric, draws, note=Note(lacking) if np.isnan(draws[0]) else None)


def reached(
    along: np.ndarray, other: np.ndarray, goal: np.ndarray, *, level_off: bool = False
) -> np.ndarray:
    """In each draw, `other` where `along` first reaches the goal, between two thresholds.

    A point between them is what using each for a share of the patients would give. Where the goal
    is out of reach, it is NaN, or with `level_off` the most that `other` ever is.
    """
    draws, there = np.arange(len(goal)), along >= goal
    after = there.argmax(axis=0)
    before = np.maximum(after - 1, 0)
    step = along[after, draws] - along[before, draws]
    share = (goal - along[before, draws]) / np.where(step > 0, step, np.inf)
    found = other[before, draws] + share * (other[after, draws] - other[before, draws])
    return np.where(there.any(axis=0), found, other.max(axis=0) if level_off else np.nan)
