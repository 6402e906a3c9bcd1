"""One column's cells as times, in whole microseconds so that arithmetic on them is exact."""

import re
from dataclasses import dataclass
from typing import Literal

import polars as pl

from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular.cells import Column, blanked, numbers, text

SECOND = 10**6
HOUR = 3600 * SECOND
DAY = 24 * HOUR
SECONDS_IN = {
    "days": 86400,
    "hours": 3600,
    "minutes": 60,
    "seconds": 1,
    "milliseconds": 0.001,
    "excel": 86400,
    "unix": 1,
}
EXCEL_1970 = 25569  # a spreadsheet's number for 1970-01-01

PLAIN_NUMBER = r"^[-+−]?[\d.,]*\d(?i:e[-+]?\d+)?$"
DURATION = r"^(?:(-?\d+) days?,? ?\+?)?(?:(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)?$"
ZONE = r"(?:Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)"
ZONED = rf":\d\d(?:\.\d+)?(?: ?[AaPp][Mm])? ?{ZONE}$"
DAY_AND_MONTH = r"^(\d\d?)[-/](\d\d?)[-/]\d\d"
DATES = {  # {0} and {1} are the day and the month, in the file's order
    r"\d{4}([-/.])\d\d?\1\d\d?": r"%Y\1%m\1%d",
    r"\d\d?\.\d\d?\.\d{4}": "%d.%m.%Y",
    r"\d\d?\.\d\d?\.\d\d": "%d.%m.%y",
    r"\d\d?([-/])\d\d?\1\d{4}": r"{0}\1{1}\1%Y",
    r"\d\d?([-/])\d\d?\1\d\d": r"{0}\1{1}\1%y",
    r"\d\d?([- /]?)[A-Za-z]{3,9}\1\d{4}": r"%d\1%B\1%Y",
    r"\d\d?([- /]?)[A-Za-z]{3,9}\1\d\d": r"%d\1%B\1%y",
    r"[A-Za-z]{3,9} +\d\d?(,?) \d{4}": r"%B %d\1 %Y",
    r"\d{8}": "%Y%m%d",
}
CLOCKS = {
    "": "",
    r"(T|:|,? +)\d\d?:\d\d": r"\1%H:%M",
    r"(T|:|,? +)\d\d?:\d\d:\d\d(?:\.\d+)?": r"\1%H:%M:%S%.f",
    r"(,? +)\d\d?:\d\d( ?)[AaPp][Mm]": r"\1%I:%M\2%p",
    r"(,? +)\d\d?:\d\d:\d\d(?:\.\d+)?( ?)[AaPp][Mm]": r"\1%I:%M:%S%.f\2%p",
    r"(T| )\d{6}": r"\1%H%M%S",
}
NOT_A_TIME = "not a time. Write it like 2026-03-04 15:30, or leave it blank."

Kind = Literal["elapsed times", "times without a zone", "times with a zone"]


@dataclass(frozen=True)
class Times:
    kind: Kind | None  # None where every cell is blank
    at: pl.Series
    local: pl.Series | None = None  # what the wall clock showed, where that is not `at`
    repeated: pl.Series | None = None  # in the hour that comes twice as the clocks go back
    whole_days: bool = False


def times(column: Column, notation: Notation, *, order: str | None = None) -> Times:
    """`order` is the order of day and month in the rest of the file, where that shows it."""
    values = column.values
    if isinstance(values.dtype, pl.Duration):
        return Times("elapsed times", values.dt.total_microseconds())
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        local = values.dt.convert_time_zone(notation.timezone or values.dtype.time_zone)
        wall = local.dt.replace_time_zone(None).dt.epoch("us")
        return Times("times with a zone", values.dt.epoch("us"), wall)
    if values.dtype in (pl.Datetime, pl.Date):
        wall = values.cast(pl.Datetime("us"))
        return _placed(column, wall, None, notation, whole_days=values.dtype == pl.Date)
    if values.dtype.is_numeric() and values.count():
        return _from_numbers(column, notation)
    words = text(column)
    words = blanked(words, words == "None")
    if words.null_count() == len(words):
        return Times(None, words.cast(pl.Int64))
    sample = words.drop_nulls().head(100)
    if _mostly(sample, PLAIN_NUMBER) and not _mostly(sample, r"^\d+\.\d+\.\d+$"):
        return _from_numbers(column, notation)
    if _mostly(sample, DURATION):
        return Times("elapsed times", _durations(column, words))
    offset = None
    if (zoned := words.str.contains(ZONED)).any():
        zone = blanked(words.str.extract(f"({ZONE})$"), ~zoned)
        offset = zone.replace_strict(
            {name: _offset(name) for name in zone.drop_nulls().unique()}, return_dtype=pl.Int64
        )
        words = words.str.replace(f" ?{ZONE}$", "").zip_with(zoned, words)
    wall = _wall_clock(column, words, notation.dates or order)
    return _placed(
        column, wall, offset, notation, whole_days=not words.str.contains(r":|\d{6}$").any()
    )


def day_month_order(words: pl.Series) -> str | None:
    """The order that these dates must have, if any of them shows it."""
    if words.dtype != pl.String:
        return None
    words = words.str.strip_chars_start()
    if words.str.contains(r"^(1[3-9]|2\d|3[01])[-/]\d\d?[-/]").any():
        return "day_first"
    return "month_first" if words.str.contains(r"^\d\d?[-/](1[3-9]|2\d|3[01])[-/]").any() else None


def _mostly(words: pl.Series, pattern: str) -> bool:
    return 2 * words.str.contains(pattern).sum() > len(words)


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (-1 if "-" in zone else 1) * (int(digits[:2]) * 60 + int(digits[2:])) * 60 * SECOND


def _from_numbers(column: Column, notation: Notation) -> Times:
    count = numbers(column, notation)
    if notation.time_unit is None and count.is_between(EXCEL_1970, 3 * EXCEL_1970).all():
        column.refuse(
            count.is_not_null(),
            "which looks like a spreadsheet's date. Set the site's `time_unit` to excel, or hours.",
        )
    count -= EXCEL_1970 if notation.time_unit == "excel" else 0
    seconds = (count * SECONDS_IN[notation.time_unit or "hours"]).round()
    column.refuse(
        seconds.abs() > 1e11, "too large. Set the site's `time_unit`, or write it as a date."
    )
    at = seconds.cast(pl.Int64) * SECOND
    if notation.time_unit not in ("excel", "unix"):
        return Times("elapsed times", at)
    utc = pl.zeros(len(at), pl.Int64, eager=True) if notation.time_unit == "unix" else None
    return _placed(column, at.cast(pl.Datetime("us")), utc, notation, whole_days=False)


def _durations(column: Column, words: pl.Series) -> pl.Series:
    column.refuse(~words.str.contains(DURATION), "not a duration like the others, such as 26:30.")
    parts = words.str.extract_groups(DURATION).struct.unnest().cast(pl.Float64).fill_null(0)
    days, hours, minutes, rest = parts.get_columns()
    seconds = days * 86400 + hours * 3600 + minutes * 60 + rest
    column.refuse(seconds.abs() > 1e11, "too long for a duration. Correct it.")
    if len(words) > 1 and seconds.max() < 86400 and not words.str.contains("day").any():  # type: ignore[operator]
        column.refuse(words.is_not_null(), "a time of day. Export the date with it.")
    return blanked((seconds * SECOND).round().cast(pl.Int64), words.is_null())


def _wall_clock(column: Column, words: pl.Series, order: str | None) -> pl.Series:
    """Parse in the format of the first cell left, until none is left."""
    wall = pl.repeat(None, len(words), dtype=pl.Datetime("us"), eager=True)
    while (left := wall.is_null() & words.is_not_null()).any():
        first = left.arg_true()[0]
        form = _format(words[first])
        if "{0}" in form:
            order = order or day_month_order(words)
            if order is None:
                parts = words.str.extract_groups(DAY_AND_MONTH).struct.unnest().cast(pl.Int32)
                column.refuse(
                    parts[:, 0] != parts[:, 1],
                    "which can be read two ways. "
                    "Set the site's `dates` to day_first or month_first.",
                )
            form = form.format(*(("%m", "%d") if order == "month_first" else ("%d", "%m")))
        if form:
            parsed = blanked(words, ~left).str.to_datetime(
                form, time_unit="us", strict=False, cache=False
            )
            # A four-digit year's format also accepts two digits, as the first century.
            wall = wall.fill_null(blanked(parsed, parsed.dt.year() < 1000))
        if wall[first] is None:
            column.refuse(left, NOT_A_TIME)
    return wall


def _format(word: str) -> str:
    for date, date_form in DATES.items():
        if day := re.match(date, word):
            for clock, clock_form in CLOCKS.items():
                if time := re.fullmatch(clock, word[day.end() :]):
                    form = day.expand(date_form) + time.expand(clock_form)
                    return form if re.search("[A-Za-z]{4}", word) else form.replace("%B", "%b")
    return ""


def _placed(
    column: Column,
    wall: pl.Series,
    offset: pl.Series | None,
    notation: Notation,
    *,
    whole_days: bool,
) -> Times:
    """Turn wall-clock times into instants, by their own offsets or else the site's zone."""
    local = wall.dt.epoch("us")
    if offset is None and notation.timezone is None:
        return Times("times without a zone", local, whole_days=whole_days)
    if offset is None:
        offset = local.clear(len(local))
    at, repeated = local - offset, None
    unzoned = offset.is_null() & local.is_not_null()
    if notation.timezone is None:
        column.refuse(
            unzoned, "with no zone, where others have one. Set the site's `timezone`, or add it."
        )
        return Times("times with a zone", at, local)
    try:
        early, late = (
            wall.dt.replace_time_zone(notation.timezone, ambiguous=which, non_existent="null")
            for which in ("earliest", "latest")
        )
    except pl.exceptions.PolarsError:
        raise InputError(
            f"Unknown `timezone` {notation.timezone}. Name one like Asia/Tokyo."
        ) from None
    column.refuse(
        unzoned & late.is_null(),
        f"which the clocks skipped in {notation.timezone}. Check the site's `timezone`.",
    )
    at, repeated = at.fill_null(late.dt.epoch("us")), unzoned & (early != late)
    shown = at.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(notation.timezone)
    local = shown.dt.replace_time_zone(None).dt.epoch("us")
    return Times("times with a zone", at, local, repeated, whole_days)
