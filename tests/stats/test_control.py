"""The CUSUM against plain loops, and its limit against simulated years."""

import math

import numpy as np
import pytest

from crossward.stats import control
from crossward.stats.changes import Chart, changes
from crossward.stats.outages import Feed, outages


@pytest.mark.parametrize("odds_ratio", [2, 0.5])
def test_the_risk_adjusted_cusum_equals_a_plain_loop(odds_ratio):
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 8, 3000)
    event = rng.random(3000) < risk * np.repeat([1, 2, 0.4], 1000)
    level, expected = 0, []
    for happened, p in zip(event, risk, strict=True):
        changed = odds_ratio * p / (1 - p + odds_ratio * p)
        level = max(0, level + math.log(changed / p if happened else (1 - changed) / (1 - p)))
        expected.append(level)
    assert max(expected) > 10
    found = control.cusum(control.risk_adjusted(event, risk, odds_ratio))
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("drift", "doubt"), [(-0.5, 0), (-0.5, 0.1), (-0.1, 0.05)])
def test_steady_years_pass_the_limit_as_often_as_asked(drift, doubt):
    rng = np.random.default_rng(1)
    years = rng.normal(rng.normal(drift, doubt, (3000, 1)), np.sqrt(-2 * drift), (3000, 365))
    limit = control.limit(drift, doubt, 0.05)
    assert np.mean([control.cusum(year).max() >= limit for year in years]) == pytest.approx(
        0.05, abs=0.015
    )


def signals_of(shift_on, seed=0):
    rng = np.random.default_rng(seed)
    day = np.sort(rng.integers(362, size=20_000))
    value = rng.normal(size=len(day)) + shift_on(day)
    chart = Chart("score", "scores", day, value, 3, (0.25, -0.25), 100, chance=0.003)
    return changes([chart], 91, 365, [])[0]


def test_a_step_is_one_dated_and_lasting_signal():
    (found,) = signals_of(lambda day: 0.5 * (day >= 200))
    assert found.lasting and found.earliest <= 200 <= found.latest < found.raised < 210


def test_a_passing_change_is_not_lasting():
    (found,) = signals_of(lambda day: 0.8 * ((day >= 200) & (day < 206)))
    assert not found.lasting and (found.start, found.end) == (200, 206)


def test_a_second_change_is_found_against_the_time_since_the_first():
    found = signals_of(lambda day: 0.5 * (day >= 150) + 0.5 * (day >= 280))
    assert [own.start for own in found] == pytest.approx([150, 280], abs=2)


def test_a_weekday_pattern_is_no_signal():
    assert not any(signals_of(lambda day: 2.0 * (day % 7 >= 5), seed) for seed in range(10))
    weekdays = np.tile([900, 900, 900, 900, 900, 0, 0], 52)
    assert not outages([Feed("Lactate", None, weekdays, 5)], 91, 0.002)


def test_feeds_that_fail_together_are_one_outage_and_a_later_one_is_another():
    count = np.full(365, 900)
    count[150:164] = count[300:] = 0
    found = outages([Feed(name, None, count, 50) for name in ("a score", "HR")], 91, 0.002)
    assert [(own.start, own.end, own.lasting) for own in found] == [
        (150, 164, False),
        (300, None, True),
    ]


def test_a_few_thin_days_are_no_outage_but_two_thin_weeks_are():
    count = np.full(365, 9000)
    count[150:164], count[-5:] = 2000, [5500, 4500, 3500, 2500, 1500]
    (found,) = outages([Feed("a score", None, count, 50)], 91, 0.002)
    assert (found.start, found.end, found.left) == (150, 164, pytest.approx(2 / 9))
