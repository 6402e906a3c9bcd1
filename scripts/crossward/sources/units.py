"""A channel's unit and its possible range."""

import polars as pl

from crossward.config.channels import Channel
from crossward.errors import InputError

LARGEST = 3e38  # that Float32 holds


def conversion(site: str, name: str, channel: Channel, unit: str | None) -> tuple[float, float]:
    """The offset and factor from a site's declared unit to the channel's own."""
    if found := channel.conversion(unit):
        return found
    known = ", ".join(repr(known) for known in [channel.unit, *channel.converts])
    raise InputError(
        f"Site {site}: {name} cannot be converted from {unit!r}. Declare one of {known}, "
        f"or add the unit under `channels.{name}.converts`."
    )


def converted(values: pl.Series, offset: float, factor: float) -> pl.Series:
    if (offset, factor) == (0, 1):
        return values
    return ((values.cast(pl.Float64) + offset) * factor).cast(values.dtype)


def outside(values: pl.Series, channel: Channel) -> tuple[pl.Series, pl.Series]:
    """Which values are below, and which above, the possible range, at the values' precision."""
    low, high = pl.Series(channel.possible or (-LARGEST, LARGEST)).cast(values.dtype)
    return values < low, values > high


def impossible(values: pl.Series, channel: Channel) -> pl.Series:
    below, above = outside(values, channel)
    return below | above
