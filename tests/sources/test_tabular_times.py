import time
from datetime import datetime, timedelta

import polars as pl
import pytest

from crossward.errors import InputError
from sources.exports import counted, read, read_text, scores_by_hour

MOMENTS = [datetime(2026, 3, 13, 22), datetime(2026, 3, 14, 0), datetime(2026, 3, 14, 13, 30)]


def stay(*times, onset=""):
    rows = [f'a,"{at}",{score},"{onset}"' for score, at in enumerate(times, 1)]
    return "\n".join(["admission,time,risk,onset", *rows])


def scored_hours(data):
    return [hour for hour, score in scores_by_hour(data).items() if score is not None]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M:%S.0000000",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%m/%d/%Y, %I:%M:%S %p",
        "%d.%m.%Y %H:%M",
        "%d-%b-%y %H:%M",
        "%d%b%Y:%H:%M:%S",
        "%d %B %Y %H:%M",
        "%B %d, %Y %I:%M%p",
        "%Y%m%dT%H%M%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S -0500",
    ],
)
def test_spellings_of_a_time(tmp_path, form):
    data = read_text(tmp_path, stay(*(moment.strftime(form) for moment in MOMENTS)))
    assert scored_hours(data) == [0, 2, 16]
    assert data.admissions["admitted"][0] == MOMENTS[0]


@pytest.mark.parametrize(
    ("times", "settings"),
    [
        (["2026-03-13 22:00", "2026-03-14", "14/3/2026 1:30 pm"], {}),
        ([0, 2, 15.5], {}),
        ([0, 120, 930], {"time_unit": "minutes"}),
        (["0 days 00:00:00", "0 days 02:00:00", "0 days 15:30:00"], {}),
        ([46094 + 22 / 24, 46095, 46095.5625], {"time_unit": "excel"}),
        ([1773439200, 1773446400, 1773495000], {"time_unit": "unix"}),
    ],
)
def test_other_kinds_of_time(tmp_path, times, settings):
    assert scored_hours(read_text(tmp_path, stay(*times), **settings)) == [0, 2, 16]


def test_durations_in_parquet(tmp_path):
    times = [timedelta(hours=3), timedelta(hours=4, seconds=1)]
    frame = pl.DataFrame({"admission": 1.0, "time": times, "risk": [1, 2], "onset": None})
    frame.write_parquet(tmp_path / "a.parquet")
    data = read(tmp_path, "a.parquet")
    assert scores_by_hour(data) == {3: 1, 4: None, 5: 2}
    assert data.admissions["id"].to_list() == ["1"]


@pytest.mark.parametrize("machine_zone", ["UTC", "Asia/Kolkata", "America/New_York"])
def test_the_clocks_going_forward(tmp_path, monkeypatch, machine_zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", machine_zone)
        time.tzset()
        offsets = read_text(tmp_path, stay("2026-03-08T01:00-05:00", "2026-03-08T04:00-04:00"))
        named = read_text(
            tmp_path, stay("2026-03-08 01:00", "2026-03-08 04:00"), timezone="America/New_York"
        )
    time.tzset()
    for data in (offsets, named):
        assert scored_hours(data) == [0, 2]
        assert data.admissions["admitted"][0] == datetime(2026, 3, 8, 1)


def test_the_hour_that_comes_twice_is_never_moved_earlier(tmp_path):
    content = stay(*(f"2026-11-01 0{hour}:00" for hour in (0, 1, 1, 2)))
    with pytest.raises(InputError, match="`timezone`"):
        read_text(tmp_path, content)
    data = read_text(tmp_path, content, timezone="America/New_York")
    assert scores_by_hour(data) == {0: 1, 1: None, 2: 3, 3: 4}
    assert counted(data, "comes twice") == (0, 2)


def test_ambiguous_dates_name_their_setting(tmp_path):
    content = stay("03/04/2026 08:00", "03/04/2026 09:00")
    with pytest.raises(InputError, match=r"row 2: time is '03/04/2026 08:00'.*`dates`"):
        read_text(tmp_path, content)
    for order, month in [("day_first", 4), ("month_first", 3)]:
        assert read_text(tmp_path, content, dates=order).admissions["admitted"][0].month == month


def test_one_column_settles_the_dates_of_its_file(tmp_path):
    data = read_text(
        tmp_path, stay("12/04/2026 08:00", "13/04/2026 09:00", onset="12/04/2026 10:00")
    )
    assert data.admissions["onset"][0] == 2


def test_hours_since_a_timestamped_admission(tmp_path):
    content = "admission,time,risk,onset,in\na,2,1,2026-03-14 12:30,2026-03-14 08:00"
    data = read_text(tmp_path, content, columns={"admitted": "in"})
    assert data.admissions.select("onset", "admitted").row(0) == (4.5, datetime(2026, 3, 14, 8))
    assert scores_by_hour(data) == {1: None, 2: 1, 3: None, 4: None}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (stay("2026-03-14 08:00Z", "2026-03-14 09:00"), "row 3.*no zone"),
        (stay("2026-03-14 08:00Z", onset="2026-03-14 09:00"), "onset holds times without a zone"),
        (stay("2026-03-14 08:00", onset="9"), "onset holds elapsed times"),
        (stay("2026-03-14 08:00", onset="2026-03-15"), "no time of day"),
        (stay("2026-03-14 08:00", "2026-02-30 08:00"), "row 3.*not a time"),
        (stay("13/04/2026 08:00", "04/14/2026 08:00"), "row 3.*not a time"),
        (stay("2026-03-14 08:00", "2027-03-14 09:00"), "admission a .*2027-03-14.*the year"),
        (stay("2026-03-14 08:00", onset="1900-01-01 00:00"), "onset is .1900-01-01.*`missing"),
        (stay("46094.25", "46094.5"), "`time_unit` to excel"),
        (stay("08:00", "09:00"), "a time of day"),
        (stay(*range(0, 30_000, 1000)), "lasts over 1,000 days"),
    ],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, content)


def test_onset_dates_stored_as_midnight(tmp_path):
    rows = [f"{day},2026-03-10 08:00,1,2026-03-{day} 00:00" for day in range(11, 22)]
    with pytest.raises(InputError, match="no time of day"):
        read_text(tmp_path, "\n".join(["admission,time,risk,onset", *rows]))
