"""One column's cells, however they are spelled."""

import random
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest

from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular.cells import flags, numbers, text
from crossward.sources.tabular.times import HOUR, times
from sources.sheets import holding

MOMENTS = [datetime(2026, 9, 13, 0) + timedelta(hours=7 * step, days=step) for step in range(30)]
FORMS = """%d-%b-%y %I.%M.%S.000000000 %p
%d-%b-%Y %H.%M.%S
%d.%m.%y %H:%M:%S,000000
%d.%m.%Y %H.%M
%d.%m.%Y, %H:%M Uhr
%d. %B %Y %H:%M
%Y-%m-%d-%H.%M.%S.000000
%Y-%m-%d_%H-%M-%S
%Y%m%d%H%M%S
%Y%m%d%H%M
%Y%m%d%H%M%S.0000
%Y%m%d %H%M
%Y%m%d_%H%M%S
%Y%m%d %H:%M:%S
%Y-%m-%dT%H
%Y-%m-%dT%H%M
%Y-%b-%d %H:%M
%Y年%m月%d日 %H:%M
%b %e %Y %l:%M%p
%b %e %Y %l:%M:%S:000%p
%b-%d-%Y %H:%M
%a %b %e %H:%M:%S %Y
%A, %B %d, %Y at %I:%M\u202f%p
%A %dth of %B %Y, %I %p
%d %b, %Y %H:%M
%d%b%y:%H:%M
%m/%d/%Y %H%M
%m/%d/%Y  %I:%M %P
%d/%m/%Y %Hh%M
%d/%m/%Y - %H:%M
%H:%M %d/%m/%Y
%I:%M %p, %m/%d/%Y""".splitlines()
ZONED = """%Y%m%d%H%M%S-0500
%Y%m%d%H%M%S.000-0500
%Y%m%d%H%M-0500
%Y%m%dT%H%M%S-05
%d-%b-%y %I.%M.%S.000000 %p -05:00
%a, %d %b %Y %H:%M:%S -0500
%a %b %d %Y %H:%M:%S GMT-0500 (Central Daylight Time)
%Y-%m-%dT%H:%M-05:00[America/Chicago]
%Y-%m-%d %H:%M UTC-5""".splitlines()
NAMED = [
    "%a %b %d %H:%M:%S CDT %Y",
    "%Y-%m-%d %H:%M:%S.000 America/Chicago",
    "%d-%b-%y %I.%M.%S %p AMERICA/CHICAGO",
]


def spelled(form):
    return holding(pl.Series(MOMENTS).dt.to_string(form).to_list())


def shown(instants):
    return instants.cast(pl.Datetime("us")).to_list()


@pytest.mark.parametrize("form", FORMS)
def test_a_spelling(form):
    found = times(spelled(form), Notation())
    assert (shown(found.at), found.whole_days) == (MOMENTS, False)


@pytest.mark.parametrize("form", ZONED + NAMED)
def test_a_spelling_with_a_zone(form):
    if form in NAMED:
        with pytest.raises(InputError, match="`timezone`"):
            times(spelled(form), Notation())
    found = times(spelled(form), Notation(timezone="America/Chicago" if form in NAMED else None))
    assert shown(found.local) == shown(found.at - 5 * HOUR) == MOMENTS


@pytest.mark.parametrize(
    "form", ["%d%m%Y %H%M", "%d%m%Y%H%M", "%y-%m-%d %H:%M", "%Y%m%d%H", "%Y/%j %I %p"]
)
def test_a_declared_format(form):
    found = times(spelled(form), Notation(time_format=form))
    assert (shown(found.at), found.whole_days) == (MOMENTS, False)
    assert shown(times(spelled("%FT%T"), Notation(time_format=form)).at) == MOMENTS


def test_a_declared_format_as_python_writes_it():
    notation = Notation(time_format="%H:%M:%S.%f %d|%m|%Y %z")
    found = times(holding(["08:00:00.25 04|03|2026 +0530"]), notation)
    assert shown(found.at) == [datetime(2026, 3, 4, 2, 30, 0, 250_000)]


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64])
def test_digits_stored_as_a_number(dtype):
    stamps = [int(moment.strftime("%Y%m%d%H%M%S")) for moment in MOMENTS]
    assert shown(times(holding(stamps, dtype), Notation()).at) == MOMENTS
    assert times(holding([20260304, 20260305], dtype), Notation()).whole_days


def test_the_end_of_a_day_is_the_start_of_the_next():
    found = times(holding(["2026-03-31 2400", "2026-03-31T24:00:00"]), Notation())
    assert shown(found.at) == [datetime(2026, 4, 1)] * 2


def test_milliseconds():
    found = times(holding(["1800000000", "3600250"]), Notation(time_unit="milliseconds"))
    assert (found.kind, found.at.to_list()) == ("elapsed times", [500 * HOUR, HOUR + 250_000])


@pytest.mark.parametrize(
    ("unit", "scale"), [("milliseconds", 3), ("unix", 0), ("unix", 3), ("unix", 6), ("unix", 9)]
)
def test_counts_since_1970(unit, scale):
    counts = [int(moment.replace(tzinfo=UTC).timestamp()) * 10**scale for moment in MOMENTS]
    found = times(holding(counts), Notation(time_unit=unit))
    assert (found.kind, shown(found.at)) == ("times with a zone", MOMENTS)


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-09-13 00:00", "1900-01-01 00:00:00.000", "9999-12-31 23:59:59"],
        ["13-SEP-2026 00:00", "01-JAN-1900 00:00", "12/31/9999"],
        ["2026-09-13 00:00", "0000-00-00 00:00:00", "unknown"],
        [MOMENTS[0], datetime(1900, 1, 1), datetime(9999, 12, 31, 23, 59)],
        [moment.replace(tzinfo=UTC) for moment in (MOMENTS[0], *[datetime(1900, 1, 1)] * 2)],
    ],
)
def test_times_declared_missing(cells):
    notation = Notation(missing=[date(1900, 1, 1), "9999-12-31", "0000-00-00", "Unknown"])
    assert shown(times(holding(cells), notation).at) == [MOMENTS[0], None, None]


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [
        (["2", "999999.0", "-99.9"], None),
        (["2,0", "999999,00", "-99,9"], None),
        ([2, 999999, 999999], pl.Int32),
        ([2, 999999, -99.9], pl.Float32),
    ],
)
def test_numbers_declared_missing(cells, dtype):
    column = holding(cells, dtype)
    for missing in ([999999, -99.9, "n/k"], {"Cell": [999999, -99.9]}):
        assert numbers(column, Notation(missing=missing)).to_list() == [2, None, None]
    assert numbers(column, Notation(missing={"other": 999999}))[1] == 999999


def test_a_time_of_day_on_a_made_up_date():
    with pytest.raises(InputError, match="a time of day"):
        times(holding(["1899-12-30 08:00", "1899-12-30 09:00"]), Notation())


def mangled(draw, cell):
    pieces = [*"0123456789:/-.,+ TZe%#−٣²\0", "PM", "days", "24:00", "9" * 20, "Sept", "EST"]
    for _ in range(draw.choice([0, 1, 1, 2, 4])):
        place = draw.randrange(len(cell) + 1)
        cell = cell[:place] + draw.choice([*pieces, ""]) + cell[place + draw.randrange(3) :]
    return cell


@pytest.mark.parametrize("seed", range(4))
def test_any_cell_ends_in_a_value_or_a_refusal(seed):
    draw = random.Random(seed)
    starts = [spelled(form).values[3] for form in [*FORMS, *ZONED, *NAMED, "%F %T", "%F"]]
    starts += ["1,234.5", "<0.01", "1e308", "46094.25", "26:30", "2 days 01:00:00", "yes", ""] * 3
    settings = {
        "timezone": ["America/Chicago"],
        "dates": ["day_first"],
        "time_unit": ["unix", "excel", "milliseconds", "days"],
        "time_format": ["%d%m%Y %H%M", "%Q", "%H:%M", "%z", "%s", "%+", "%F %z %T", "%"],
        "decimal": ["comma", "point"],
        "missing": [["1900-01-01", "nan", "-1", ""]],
    }
    outcomes = set()
    for _ in range(100):
        start = draw.choice(starts)
        column = holding([mangled(draw, start) for _ in range(draw.randint(1, 3))])
        chosen = draw.sample(sorted(settings), draw.randrange(3))
        notation = Notation(**{key: draw.choice(settings[key]) for key in chosen})
        for parse, options in [(times, [notation]), (numbers, [notation]), (flags, []), (text, [])]:
            try:
                found = parse(column, *options)
            except InputError as refusal:
                assert str(refusal).startswith(("a.csv, row ", "`time_format`"))
                outcomes.add("refusal")
            else:
                assert len(found.at if parse is times else found) == len(column.values)
                outcomes.add(parse)
    assert {"refusal", times, numbers} <= outcomes
