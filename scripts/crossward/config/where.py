"""Filters that pick a table's rows."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from crossward.config.base import Names, Section, as_list


def _spelled(given: Any) -> Any:
    return [None if value is None else str(value) for value in as_list(given)]


Values = Annotated[list[str | None], BeforeValidator(_spelled)]  # null stands for a blank cell


class Match(Section):
    """A test of a cell, in place of a list of values. Every key must hold; case is ignored."""

    min: float | None = None
    """The least number."""
    max: float | None = None
    """The greatest number."""
    prefix: Names = Field([])
    """The text starts with one of these."""
    contains: Names = Field([])
    """The text holds one of these, as in `[cillin, vancomycin]`."""
    pattern: str | None = None
    """The text holds a match of this regular expression."""
    other_than: Values = Field([])
    """The cell is none of these values; `null` stands for a blank."""


def _values_or_match(given: Any) -> Any:
    if isinstance(given, dict):
        return Match(**given)
    return given if isinstance(given, Match) else _spelled(given)


Where = dict[str, Annotated[list[str | None] | Match, BeforeValidator(_values_or_match)]]


def exclusive(first: Where, second: Where) -> bool:
    """Whether no row can pass both."""
    others = {name.casefold(): wanted for name, wanted in second.items()}
    return any(
        _exclusive(wanted, others[name.casefold()])
        for name, wanted in first.items()
        if name.casefold() in others
    )


def _exclusive(first: list[str | None] | Match, second: list[str | None] | Match) -> bool:
    if not isinstance(first, Match):
        return not any(_may_pass(value, second) for value in _plain(first))
    if not isinstance(second, Match):
        return _exclusive(second, first)
    ends = (first.max, second.min), (second.max, first.min)
    starts = [(a.casefold(), b.casefold()) for a in first.prefix for b in second.prefix]
    return any(top is not None and foot is not None and top < foot for top, foot in ends) or (
        bool(starts) and not any(a.startswith(b) or b.startswith(a) for a, b in starts)
    )


def _may_pass(value: str, wanted: list[str | None] | Match) -> bool:
    """A `pattern` is not tried, so it may pass anything."""
    if not isinstance(wanted, Match):
        return value in _plain(wanted)
    number = float(value) if value.isdecimal() else math.nan
    return not (
        value in _plain(wanted.other_than)
        or (wanted.min is not None and number < wanted.min)
        or (wanted.max is not None and number > wanted.max)
        or (wanted.prefix and not any(value.startswith(own.casefold()) for own in wanted.prefix))
        or (wanted.contains and not any(own.casefold() in value for own in wanted.contains))
    )


def _plain(values: list[str | None]) -> set[str]:
    return {(value or "").strip().casefold().removesuffix(".0") for value in values}
