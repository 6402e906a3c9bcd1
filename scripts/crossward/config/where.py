"""Filters that pick a table's rows."""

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
