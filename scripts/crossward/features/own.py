"""A user's own feature: a function of one stay's hours, held to the rule of no look ahead."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from crossward import own_code
from crossward.config.families import Feature
from crossward.errors import InputError
from crossward.features.stays import Stays

CUT_EVERYWHERE = 20  # stays that are cut at each hour; every other stay is cut at one
ROUNDING = 1e-5


def column(stays: Stays, feature: Feature) -> tuple[str, pl.Expr]:
    """It is given one stay at a time, with no id and no outcome, so it can read no other."""
    reference = str(feature.function)
    name = PurePath(reference).name
    hours = stays.hours.select("admission", "hour", **{n: stays.recorded(n) for n in feature.reads})
    each = hours.partition_by("admission", include_key=False)
    rng = np.random.default_rng(0)
    thorough = set(rng.permutation(len(each))[:CUT_EVERYWHERE])
    values = [np.empty(0)]
    with own_code.blamed(f"The feature {name}"):
        function = own_code.find(reference)
        for index, stay in enumerate(each):
            values.append(whole := _values(function, stay, name))
            cuts = np.arange(1, len(stay))
            for cut in cuts if index in thorough else rng.permutation(cuts)[:1]:
                _refuse_lookahead(name, stay, whole, _values(function, stay.head(int(cut)), name))
    joined = pl.Series(np.concatenate(values))
    return f"own:{name}:{'+'.join(feature.reads)}", pl.when(joined.is_finite()).then(joined)


def _values(function: Callable[[pl.DataFrame], Any], stay: pl.DataFrame, name: str) -> np.ndarray:
    given = function(stay.clone())
    given = stay.with_columns(_own=given)["_own"] if isinstance(given, pl.Expr) else given
    values = np.array(given.cast(pl.Float64) if isinstance(given, pl.Series) else given, float)
    if values.shape != (len(stay),):
        raise InputError(
            f"The feature {name} must return one number for each hour of the stay that it is "
            f"given. For {len(stay)} hours it returned the shape {values.shape}."
        )
    return values


def _refuse_lookahead(name: str, stay: pl.DataFrame, whole: np.ndarray, early: np.ndarray) -> None:
    same = np.isclose(early, whole[: len(early)], rtol=ROUNDING, atol=1e-9, equal_nan=True)
    if not same.all():
        hour, last = stay["hour"][int(same.argmin())], stay["hour"][len(early) - 1]
        raise InputError(
            f"The feature {name} looks ahead: its value at hour {hour} of a stay differs once the "
            f"hours after {last} are taken away. A value may read only its own and earlier hours. "
            "Look for a backward fill, a centred window, a summary of the whole stay, or chance."
        )
