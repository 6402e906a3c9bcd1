"""One column's cells as times, in whole microseconds so that arithmetic on them is exact."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import polars as pl

from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular.cells import (
    Column,
    blanked,
    missing_values,
    numbers,
    text,
    without_missing,
)
from crossward.sources.tabular.spellings import (
    DIGITS_ONLY,
    OFFSET,
    ZONE,
    day_month_order,
    format_of,
    tidied,
)

__all__ = ["DAY", "HOUR", "SECOND", "Kind", "Times", "day_month_order", "times"]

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
MOST_SECONDS = 1e11  # some 3,000 years
EXCEL_1970 = 25569  # a spreadsheet's number for 1970-01-01
UNIX_MILLISECONDS = (6e11, 8e12)  # 1989 to 2223
DAYS_ZERO = [date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1)]  # given to a bare time

PLAIN_NUMBER = r"^[-+−]?[\d.,]*\d(?i:e[-+]?\d+)?$"
DURATION = (
    r"^(?:(-?[0-9]+) days?,? ?\+?)?(?:([0-9]+):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?)?$"
)
DAY_AND_MONTH = r"^([0-9]{1,2})[-/]([0-9]{1,2})[-/]\d\d"
NOT_A_TIME = (
    "not a time. Write it like 2026-03-04 15:30, or set the site's `time_format`. "
    "If it stands for a blank, list it under `missing`."
)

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
        return _from_instants(column, values.dtype.time_zone, notation)
    if values.dtype in (pl.Datetime, pl.Date):
        wall = values.cast(pl.Datetime("us"))
        return _placed(column, wall, None, notation, whole_days=values.dtype == pl.Date)
    column = without_missing(column, notation)
    if values.dtype.is_numeric():
        sample = replace(column, values=column.values.drop_nulls().head(100))
        if _are_counts(text(sample).drop_nulls(), notation):
            return _from_numbers(column, notation)
    words = text(column)
    words = blanked(words, words == "None")
    if words.null_count() == len(words):
        return Times(None, words.cast(pl.Int64))
    first = words.drop_nulls().head(100)
    if _are_counts(first, notation):
        return _from_numbers(column, notation)
    if _mostly(first, DURATION):
        return Times("elapsed times", _durations(column, words))
    return _from_words(column, words, notation, order)


def _mostly(words: pl.Series, pattern: str) -> bool:
    return 2 * words.str.contains(pattern).sum() > len(words)


def _are_counts(sample: pl.Series, notation: Notation) -> bool:
    """Plain numbers count time, unless they spell a date, as 20260304153000 does."""
    clock = r"(?:\d{4}(?:\d\d(?:\.\d+)?)?)" + ("" if notation.time_unit else "?")
    if not _mostly(sample, PLAIN_NUMBER) or _mostly(
        sample, rf"^(\d+\.\d+\.\d+|{DIGITS_ONLY}{clock})$"
    ):
        return False
    return not (notation.time_format and _declared(sample, notation.time_format)[0].count())


def _from_instants(column: Column, zone: str, notation: Notation) -> Times:
    values = column.values
    for shown in (zone, "UTC"):
        wall = values.dt.convert_time_zone(shown).dt.replace_time_zone(None)
        values = blanked(values, _placeholders(column, wall, notation))
    wall = values.dt.convert_time_zone(notation.timezone or zone).dt.replace_time_zone(None)
    return Times("times with a zone", values.dt.epoch("us"), wall.dt.epoch("us"))


def _from_numbers(column: Column, notation: Notation) -> Times:
    count, unit = numbers(column, notation), notation.time_unit
    if unit is None and count.count() and count.is_between(EXCEL_1970, 3 * EXCEL_1970).all():
        column.refuse(
            count.is_not_null(),
            "which looks like a spreadsheet's date. Set the site's `time_unit` to excel, or hours.",
        )
    per_count = SECONDS_IN[unit or "hours"]
    if unit in ("unix", "milliseconds"):
        for finer in (1, 1e3, 1e6):  # since 1970 in milliseconds, microseconds or nanoseconds
            if count.count() and (count / finer).is_between(*UNIX_MILLISECONDS).all():
                unit, per_count = "unix", 0.001 / finer
    seconds = (count - (EXCEL_1970 if unit == "excel" else 0)) * per_count
    column.refuse(
        seconds.abs() > MOST_SECONDS,
        "too large. Set the site's `time_unit`, or write it as a date. "
        "If it stands for a blank, list it under `missing`.",
    )
    steps = 1000 if per_count < 1 else 1  # in a second; finer is the noise of a rounded fraction
    at = (seconds * steps).round().cast(pl.Int64) * (SECOND // steps)
    if unit not in ("excel", "unix"):
        return Times("elapsed times" if at.count() else None, at)
    utc = pl.zeros(len(at), pl.Int64, eager=True) if unit == "unix" else None
    whole_days = unit == "excel" and bool((count % 1 == 0).all())
    return _placed(column, at.cast(pl.Datetime("us")), utc, notation, whole_days=whole_days)


def _durations(column: Column, words: pl.Series) -> pl.Series:
    column.refuse(~words.str.contains(DURATION), "not a duration like the others, such as 26:30.")
    parts = words.str.extract_groups(DURATION).struct.unnest().cast(pl.Float64).fill_null(0)
    days, hours, minutes, rest = parts.get_columns()
    seconds = days * 86400 + hours * 3600 + minutes * 60 + rest
    column.refuse(seconds.abs() > MOST_SECONDS, "too long for a duration. Correct it.")
    if len(words) > 1 and (seconds < 86400).all() and not words.str.contains("day").any():
        column.refuse(words.is_not_null(), "a time of day. Export the date with it.")
    return blanked((seconds * SECOND).round().cast(pl.Int64), words.is_null())


def _from_words(column: Column, words: pl.Series, notation: Notation, order: str | None) -> Times:
    wall = pl.repeat(None, len(words), dtype=pl.Datetime("us"), eager=True)
    zones, forms, order = words.clear(len(words)), [], notation.dates or order
    if form := notation.time_format:
        wall, zones = _declared(words, form)
        words, forms = blanked(words, wall.is_not_null()), [form] if wall.count() else []
        if found := re.match("%-?([dm]).?%-?[dm]", form):
            order = "day_first" if found[1] == "d" else "month_first"
    words = tidied(words)
    zoned = words.str.contains(rf":\d\d(?:\.\d+)?(?: [AaPp]M)? ?{ZONE}$")
    if zoned.any():
        zones = zones.fill_null(blanked(words.str.extract(f"({ZONE})$"), ~zoned))
        words = words.str.replace(f" ?{ZONE}$", "").zip_with(zoned, words)
    # Parse in the format of the first cell left, until none is left.
    while (left := wall.is_null() & words.is_not_null()).any():
        first = left.arg_true()[0]
        form = format_of(words[first])
        if "{0}" in form:
            order = order or _order(column, words)
            form = form.format(*(("%m", "%d") if order == "month_first" else ("%d", "%m")))
        if form:
            wall = wall.fill_null(_parsed(blanked(words, ~left), form))
            forms.append(form)
        if wall[first] is None:
            column.refuse(left, NOT_A_TIME)
    whole_days = not any(re.search("%-?[HIklTRXsc+]", form) for form in forms)
    offsets = _offsets(column, zones, wall, notation) if zones.count() else None
    return _placed(column, wall, offsets, notation, whole_days=whole_days)


def _parsed(words: pl.Series, form: str) -> pl.Series:
    def read(words: pl.Series) -> pl.Series:
        wall = words.str.to_datetime(form, time_unit="us", strict=False, cache=False)
        # A four-digit year's format also accepts two digits, as the first century.
        return blanked(wall, wall.dt.year() < 1000)

    wall, day_end = read(words), r"([T ])24:00((?::00(?:\.0+)?)?)$"
    if wall.count() < words.count() and (late := words.str.contains(day_end)).any():
        midnight = blanked(words, ~late).str.replace(day_end, "${1}00:00${2}")
        wall = wall.fill_null(read(midnight).dt.offset_by("1d"))
    return wall


def _declared(words: pl.Series, declared: str) -> tuple[pl.Series, pl.Series]:
    """The times that `time_format` reads, and their zones."""
    form, zones = declared.replace(".%f", "%.f"), words.clear(len(words))
    if found := re.fullmatch("(.*?) ?%[:#]?[zZ]", form):
        form, zones = found[1], words.str.extract(f"({ZONE})$")
        words = words.str.replace(f" ?{ZONE}$", "")
    if re.search("%-?[HI]", form) and not re.search("%-?M", form):
        form, words = f"{form} %M", words + " 00"  # the parser wants minutes with its hours
    try:
        wall = _parsed(words, form).dt.replace_time_zone(None)
    except pl.exceptions.PolarsError:
        raise InputError(
            f'`time_format` {declared!r} cannot be used. Write it like "%d/%m/%Y %H:%M".'
        ) from None
    return wall, blanked(zones, wall.is_null())


def _order(column: Column, words: pl.Series) -> str | None:
    if not (order := day_month_order(words)):
        parts = words.str.extract_groups(DAY_AND_MONTH).struct.unnest().cast(pl.Int32)
        column.refuse(
            parts[:, 0] != parts[:, 1],
            "which can be read two ways. Set the site's `dates` to day_first or month_first.",
        )
    return order


def _offsets(column: Column, zones: pl.Series, wall: pl.Series, notation: Notation) -> pl.Series:
    """A name such as CST means different things in different places, so `timezone` settles it."""
    known: dict[str | None, int | None] = {notation.timezone: None}
    known[notation.timezone and notation.timezone.upper()] = None  # as Oracle writes it
    for year in wall.dt.year().drop_nulls().clip(1, 9999).unique() if notation.timezone else ():
        for month in (1, 7):
            moment = datetime(year, month, 15, tzinfo=ZoneInfo(notation.timezone or "UTC"))
            known[moment.tzname()] = (moment.utcoffset() or timedelta()) // timedelta(
                microseconds=1
            )
    for zone in zones.drop_nulls().unique():
        if re.fullmatch(OFFSET, zone, re.ASCII):
            found = re.search(r"(\d\d??):?(\d\d)?$", zone)
            hours, minutes = map(int, found.groups("0")) if found else (0, 0)
            if hours <= 14 and minutes < 60:
                known[zone] = (-1 if "-" in zone else 1) * (hours * 60 + minutes) * 60 * SECOND
    known.pop(None, None)
    column.refuse(
        ~zones.is_in(pl.Series(list(known), dtype=pl.String).implode()),
        "whose zone is not the site's. Set the site's `timezone`, or write an offset like -05:00.",
    )
    return zones.replace_strict(known, default=None, return_dtype=pl.Int64)


def _placeholders(column: Column, wall: pl.Series, notation: Notation) -> pl.Series:
    """Which times are declared missing. A date stands for its whole day, however it is spelled."""
    found = pl.repeat(False, len(wall), eager=True)
    for value in missing_values(column, notation):
        with suppress(ValueError):
            moment = datetime.fromisoformat(value if "-" in value else "").replace(tzinfo=None)
            found |= (wall == moment) if ":" in value else (wall.dt.date() == moment.date())
    return found


def _placed(
    column: Column,
    wall: pl.Series,
    offset: pl.Series | None,
    notation: Notation,
    *,
    whole_days: bool,
) -> Times:
    """Turn wall-clock times into instants, by their own offsets or else the site's zone."""
    wall = blanked(wall, _placeholders(column, wall, notation))
    local, zone = wall.dt.epoch("us"), notation.timezone
    if not local.count():
        return Times(None, local)
    if wall.dt.date().is_in(DAYS_ZERO).all() and local.min() != local.max():
        column.refuse(local.is_not_null(), "a time of day. Export the date with it.")
    if offset is None and zone is None:
        return Times("times without a zone", local, whole_days=whole_days)
    if offset is None:
        offset = local.clear(len(local))
    at, unzoned = local - offset, offset.is_null() & local.is_not_null()
    if zone is None:
        column.refuse(
            unzoned, "with no zone, where others have one. Set the site's `timezone`, or add it."
        )
        return Times("times with a zone", at, local)
    try:
        early, late = (
            wall.dt.replace_time_zone(zone, ambiguous=which, non_existent="null")
            for which in ("earliest", "latest")
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"Unknown `timezone` {zone}. Name one like Asia/Tokyo.") from None
    column.refuse(
        unzoned & late.is_null(),
        f"which the clocks skipped in {zone}. Check the site's `timezone`.",
    )
    at, repeated = at.fill_null(late.dt.epoch("us")), unzoned & (early != late)
    shown = at.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(zone)
    local = shown.dt.replace_time_zone(None).dt.epoch("us")
    return Times("times with a zone", at, local, repeated, whole_days)
