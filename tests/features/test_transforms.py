"""Each transform against a plain loop, and the bedside scores against their charts."""

from itertools import pairwise
from statistics import fmean

import numpy as np
import polars as pl
import pytest

from crossward.config.channels import dictionary
from crossward.config.families import RULES, Family, built_in
from crossward.features.build import at_common_precision, build
from crossward.sources.units import converted


def column(site, **feature):
    return build(*site, Family(provenance="context", features=[feature]), "f").to_series()


def histories(hours, channel):
    """For each row, the stay's recorded values up to it."""
    for stay in hours.partition_by("admission", maintain_order=True):
        values = stay[channel].to_list()
        yield from (values[: row + 1] for row in range(len(values)))


def carried(recorded):
    """The latest value at each hour, from the first measurement on."""
    values = []
    for value in recorded:
        if value is not None or values:
            values.append(values[-1] if value is None else value)
    return values


def assert_close(got, expected):
    np.testing.assert_allclose(got.to_numpy(), np.array(expected, float), rtol=1e-5, atol=1e-5)


COURSES = {
    "mean": lambda v, h: fmean(v[-h:]),
    "lowest": lambda v, h: min(v[-h:]),
    "highest": lambda v, h: max(v[-h:]),
    "deviation": lambda v, h: v[-1] - fmean(v[-h:]),
    "trend": lambda v, h: (v[-1] - v[-1 - h]) / h if len(v) > h else None,
    "variability": lambda v, h: fmean([abs(b - a) for a, b in pairwise(v)][-h:]) if v[1:] else None,
}


@pytest.mark.parametrize("hours", [1, 4, 7, 24, 168])
@pytest.mark.parametrize("transform", COURSES)
def test_windows(site, transform, hours):
    values = map(carried, histories(site[0], "HR"))
    expected = [COURSES[transform](v, hours) if v else None for v in values]
    assert_close(column(site, transform=transform, channels="HR", hours=hours), expected)


def test_last_value_ratio_and_deviation_from_the_whole_stay(site):
    rates, pressures = ([*map(carried, histories(site[0], name))] for name in ("HR", "SBP"))
    assert_close(
        column(site, transform="last", channels="HR"), [v[-1] if v else None for v in rates]
    )
    assert_close(
        column(site, transform="deviation", channels="HR"),
        [v[-1] - fmean(v) if v else None for v in rates],
    )
    assert_close(
        column(site, transform="ratio", channels=["HR", "SBP"]),
        [a[-1] / b[-1] if a and b else None for a, b in zip(rates, pressures, strict=True)],
    )


@pytest.mark.parametrize("channels", [["Temp"], ["Temp", "WBC", "pH"]])
@pytest.mark.parametrize(
    ("transform", "hours", "oracle"),
    [
        ("since", None, lambda taken: next((i for i, t in enumerate(taken[::-1]) if any(t)), None)),
        ("count", None, lambda taken: sum(map(any, taken))),
        ("count", 6, lambda taken: sum(map(any, taken[-6:]))),
        ("frequency", 4, lambda taken: np.mean(taken[-4:])),
    ],
)
def test_charting(site, channels, transform, hours, oracle):
    expected = [
        oracle([[value is not None for value in hour] for hour in zip(*history, strict=True)])
        for history in zip(*(histories(site[0], name) for name in channels), strict=True)
    ]
    got = column(site, transform=transform, channels=channels, hours=hours, pooled=True)
    assert_close(got, expected)


def test_facts(site):
    joined = site[0].join(site[1], on="admission", maintain_order="left")
    for name in ("hour", "age", "hours_in_hospital"):
        assert_close(column(site, transform=name), joined[name].to_list())
    male = [{"male": 1, "female": 0}.get(sex) for sex in joined["sex"]]
    assert column(site, transform="male").to_list() == male


@pytest.mark.parametrize(
    ("score", "channel", "points"),
    [
        ("news", "Resp", {8: 3, 9: 1, 11: 1, 12: 0, 20: 0, 21: 2, 24: 2, 25: 3}),
        ("news", "O2Sat", {91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0}),
        ("news", "FiO2", {0.21: 0, 0.24: 2}),
        ("news", "Temp", {35: 3, 35.1: 1, 36: 1, 36.1: 0, 38: 0, 38.1: 1, 39: 1, 39.1: 2}),
        ("news", "SBP", {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3}),
        ("news", "HR", {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3}),
        ("sirs", "Temp", {35.9: 1, 36: 0, 38: 0, 38.1: 1}),
        ("sirs", "HR", {90: 0, 91: 1}),
        ("sirs", "Resp", {20: 0, 21: 1}),
        ("sirs", "PaCO2", {31: 1, 32: 0}),
        ("sirs", "WBC", {3.9: 1, 4: 0, 12: 0, 12.1: 1}),
        ("qsofa", "Resp", {21: 0, 22: 1}),
        ("qsofa", "SBP", {100: 1, 101: 0}),
        ("sofa", "Platelets", {150: 0, 149: 1, 99: 2, 49: 3, 19: 4}),
        ("sofa", "Bilirubin_total", {1.1: 0, 1.2: 1, 2: 2, 6: 3, 12: 4}),
        ("sofa", "Creatinine", {1.1: 0, 1.2: 1, 2: 2, 3.5: 3, 5: 4}),
        ("sofa", "MAP", {69: 1, 70: 0}),
    ],
)
def test_bedside_bands(site, score, channel, points):
    values = pl.Series([*map(float, points)], dtype=pl.Float32)
    hours = pl.DataFrame({"admission": 0, "hour": range(len(points)), channel: values})
    assert column((hours, site[1]), transform=score).to_list() == list(points.values())


@pytest.mark.parametrize(
    ("channel", "unit", "decimals", "limits", "last"),
    [
        ("Creatinine", "umol/L", 1, [110, 171, 300], 440),
        ("Bilirubin_total", "umol/L", 1, [20, 33, 102], 204),
        ("Creatinine", "mg/dL", 3, [1.2, 2, 3.5], 4.9995),
        ("Bilirubin_total", "mg/dL", 3, [1.2, 2, 6], 11.9995),
    ],
)
def test_sofa_follows_its_table_in_either_unit(site, channel, unit, decimals, limits, last):
    charted = [step / 10**decimals for step in range(1, 15_000)]
    values = converted(
        pl.Series(charted, dtype=pl.Float32), *dictionary()[channel].conversion(unit)
    )
    hours = pl.DataFrame({"admission": 0, "hour": range(len(charted)), channel: values})
    points = [sum(value >= limit for limit in limits) + (value > last) for value in charted]
    assert column((hours, site[1]), transform="sofa").to_list() == points


def test_a_score_adds_its_criteria_and_can_be_averaged(site):
    signs = {"HR": [80, 120, None], "Resp": [30, 30, 12], "PaCO2": [25, 25, 40]}
    hours = pl.DataFrame({"admission": 0, "hour": [1, 2, 3], **signs})
    assert build(hours, site[1], RULES["sirs"], "sirs").to_series().to_list() == [1, 2, 1]
    assert column((hours, site[1]), transform="sirs", hours=2).to_list() == [1, 1.5, 1.5]


@pytest.mark.parametrize("rows", [0, 1, 200])
def test_an_absent_channel_is_one_never_measured(site, rows):
    hours, admissions = site[0].head(rows), site[1]
    blank = hours.with_columns(pl.lit(None, pl.Float32).alias(name) for name in dictionary())
    families = built_in(dictionary())
    for name in families["full"].of:
        absent = build(hours.select("admission", "hour"), admissions, families[name], name)
        assert len(absent) == rows
        assert absent.equals(build(blank, admissions, families[name], name))


def test_common_precision():
    hours = pl.DataFrame({"HR": [80.4, 80.6, None], "Temp": [36.94, 36.9, 37.06]}).cast(pl.Float32)
    hours, admissions = at_common_precision(hours, pl.DataFrame({"age": [64.9]}), dictionary())
    expected = pl.DataFrame({"HR": [80, 81, None], "Temp": [36.9, 36.9, 37.1]}).cast(pl.Float32)
    assert hours.equals(expected)
    assert admissions["age"].to_list() == [64]
