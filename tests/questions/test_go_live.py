"""The range of thresholds that meets the limits."""

import polars as pl
import pytest

from crossward import api
from crossward.compare.go_live import decided
from wards import audit, frame, invented

LIMITS = {"min_sensitivity": 0.5, "max_false_alarm_share": 0.5}


@pytest.fixture(scope="module")
def stays():
    return invented(7, 1500, rate=0.15)


@pytest.fixture(scope="module")
def table(stays):
    return audit(frame(stays), {"threshold": 4}, resamples=200).filter(pl.col("x").is_null())


def test_a_loop_finds_that_each_confirmed_range_meets_the_limits(stays, table):
    def meets(threshold):
        warned = [bool(s.in_time(s.sounded(threshold))) for s in stays if s.onset]
        false = [bool(s.sounded(threshold)) for s in stays if not s.onset]
        return sum(warned) / len(warned) >= 0.5 >= sum(false) / len(false)

    (verdict,) = api.verdicts(table, **LIMITS)
    good = [threshold for threshold in range(12) if meets(threshold)]
    assert verdict["verdict"] == "not met" and len(good) > 1
    found = [own["thresholds"]["confirmed"] for own in (verdict, *verdict["units"])]
    assert found[0][0] == good[0] and {end for ends in found for end in ends or ()} <= set(good)
    assert len(found) == 4


def test_the_halves_share_no_admission_and_the_second_must_confirm(table):
    rows = table.filter(policy="threshold=6", metric="sensitivity", subgroup="all")
    assert rows.filter(pl.col("analysis").str.starts_with("go_live"))["admissions"].sum() == 1500
    spoilt = (pl.col("analysis") == "go_live_confirmation") & (pl.col("metric") == "sensitivity")
    changed = table.with_columns(low=pl.when(spoilt).then(0.1).otherwise("low"))
    found = api.verdicts(changed, **LIMITS)[0]["thresholds"]
    assert found["chosen"] and found["confirmed"] is None


def test_with_no_limits_or_impossible_ones_there_is_no_range(table):
    assert api.verdicts(table)[0]["thresholds"] is None
    assert api.verdicts(table, min_utility=0.99)[0]["thresholds"] == {
        "chosen": None,
        "confirmed": None,
    }


def test_too_little_data_says_how_many_events_and_weeks_are_lacking():
    stays = invented(1, 60)
    (verdict,) = api.verdicts(audit(frame(stays)))
    events = sum(stay.onset is not None for stay in stays)
    days = (max(s.admitted for s in stays).date() - min(s.admitted for s in stays).date()).days + 1
    more = verdict["silent_running"]
    assert more["events"] == 30 - events > 0
    assert more["weeks"] - 1 < more["events"] / (7 * events / days) <= more["weeks"]


def test_the_chance_of_a_decision_grows_with_the_data_and_the_margin():
    assert decided([1], 0.01) < 0.01 < decided([1], 2) < decided([1], 8) < decided([1.5], 8) < 1
    assert decided([1], 8) == pytest.approx(decided([-1], 8))
