"""What each transform computes. Windows run over the latest values, hour by hour."""

from collections.abc import Iterator

import polars as pl

from crossward.config.families import CAN_POOL, FACTS, Feature
from crossward.features import own
from crossward.features.bedside import SCORES
from crossward.features.stays import Stays


def columns(stays: Stays, feature: Feature) -> Iterator[tuple[str, pl.Expr]]:
    """The name and the values of each of a feature's columns."""
    transform, channels, hours = feature.transform, feature.channels, feature.hours
    if transform is None:
        yield own.column(stays, feature)
        return
    stem = f"{transform}_{hours}h" if hours else transform
    if transform in FACTS:
        yield stem, _fact(stays, transform)
    elif transform in SCORES:
        points = SCORES[transform](stays.last)
        yield stem, _course(stays, "mean", points, hours) if hours else points
    elif transform == "ratio":
        above, below = map(stays.last, channels)
        yield f"{stem}:{'/'.join(channels)}", pl.when(below != 0).then(above / below)
    elif transform in CAN_POOL:
        for group in [channels] if feature.pooled else [[name] for name in channels]:
            yield f"{stem}:{'+'.join(group)}", _charting(stays, transform, group, hours)
    else:
        for name in channels:
            yield f"{stem}:{name}", _course(stays, transform, stays.last(name), hours)


def _fact(stays: Stays, transform: str) -> pl.Expr:
    if transform == "hour":
        return pl.col("hour")
    if transform == "male":
        sex = stays.fact("sex")
        return pl.when(sex.is_in(["female", "male"])).then(sex == "male")
    return stays.fact(transform)


def _charting(stays: Stays, transform: str, channels: list[str], hours: int | None) -> pl.Expr:
    """Reads when the channels were measured, and never what was found."""
    taken = pl.sum_horizontal(stays.recorded(name).is_not_null() for name in channels)
    if transform == "since":
        return stays.since(taken > 0)
    if transform == "count":
        return stays.count(taken > 0, hours)
    return stays.count(taken, hours) / (stays.span(hours) * len(channels))


def _course(stays: Stays, transform: str, last: pl.Expr, hours: int | None) -> pl.Expr:
    match transform:
        case "last":
            return last
        case "mean":
            known = stays.count(last.is_not_null(), hours)
            return pl.when(known > 0).then(stays.total(last.cast(pl.Float64), hours) / known)
        case "deviation":
            return last - _course(stays, "mean", last, hours)
        case "lowest":
            return stays.window(last, hours, pl.min_horizontal)
        case "highest":
            return stays.window(last, hours, pl.max_horizontal)
        case "variability":
            return _course(stays, "mean", stays.keep((last - stays.earlier(last, 1)).abs()), hours)
        case "trend" if hours:
            return (last - stays.earlier(last, hours)).cast(pl.Float64) / hours
    raise ValueError(f"unknown transform {transform!r}")
