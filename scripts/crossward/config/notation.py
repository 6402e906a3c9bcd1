"""How a table writes its times, numbers and blanks."""

import codecs
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator

from crossward.config.base import Section, as_list

TimeUnit = Literal["days", "hours", "minutes", "seconds", "milliseconds", "excel", "unix"]


def _as_text(given: Any) -> Any:
    """YAML turns 999999 into a number, and 1900-01-01 into a date."""
    if isinstance(given, dict):
        return {column: _as_text(values) for column, values in given.items()}
    return [str(value) for value in as_list(given) if value is not None]


class Notation(Section):
    """How a table writes its times, numbers and blanks."""

    timezone: str | None = None
    """The zone of times without an offset, such as `America/Chicago`."""
    dates: Literal["day_first", "month_first"] | None = None
    """How to read `03/04/2026`, where the file does not settle it."""
    time_unit: TimeUnit | None = None
    """What times that are plain numbers count; hours by default. `excel` and `unix` are dates."""
    time_format: str | None = None
    """How times are spelled, where Crossward cannot tell, as in `"%d%m%Y %H%M"`."""
    decimal: Literal["point", "comma"] | None = None
    """How to read `1,234`, where the column does not settle it."""
    encoding: str = "utf-8"
    """The encoding of text files, such as `cp1252` or `utf-16`."""
    missing: Annotated[list[str] | dict[str, list[str]], BeforeValidator(_as_text)] = Field([])
    """Values that stand for a blank: `[999999, 1900-01-01]`, or by column, `{risk: -1}`."""

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        try:
            return zone and ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"unknown time zone {zone!r}; name one like Europe/Paris") from None

    @field_validator("time_format")
    @classmethod
    def _has_codes(cls, form: str | None) -> str | None:
        if form is not None and "%" not in form:
            raise ValueError(f'{form!r} has no % codes; write it like "%d/%m/%Y %H:%M"')
        return form

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}; name one like cp1252") from None
        return codecs.lookup(encoding).name
