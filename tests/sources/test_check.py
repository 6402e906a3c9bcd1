import numpy as np
import polars as pl
import pytest

from crossward.config.channels import Channel, dictionary
from crossward.config.inputs import Columns, Outcome, Site
from crossward.errors import InputError
from crossward.sources.check import compare, refuse_wrong_units
from crossward.sources.site import read_site
from sources.exports import counted, read_text, read_with_summary

ROWS = 2000
NOISE = np.random.default_rng(0).normal(size=ROWS)


def site(folder, name="north", units=None, **values):
    number = np.arange(ROWS)
    frame = pl.DataFrame({"admission": number // 20, "time": number % 20, "onset": None, **values})
    frame.write_csv(folder / "a.csv")
    mapped = {key: {"column": key, "unit": (units or {}).get(key)} for key in values}
    described = Site(path="a.csv").resolved(str(folder), Columns(channels=mapped))
    channels = dictionary() | {"urine": Channel(unit="mL")}
    return read_site(name, described, Outcome(), scores=[], channels=channels)


def findings(*summaries):
    compared = compare(pl.concat(summaries))
    return {(row["site"], row["channel"]): row["finding"] for row in compared.to_dicts()}


def test_the_summary_is_taken_before_cleaning(tmp_path):
    rate = np.round(80 + 10 * NOISE)
    rate[:3], rate[3:5], rate[1000:] = 0, 4321, np.nan
    data, summary = site(tmp_path, HR=rate)
    row = summary.row(0, named=True)
    assert [row[key] for key in ("recorded", "admissions", "below", "above")] == [0.5, 50, 3, 2]
    assert (row["precision"], row["p50"]) == (1, np.nanmedian(rate))
    assert row["finding"].startswith("A few values are below and above")
    assert "4321" not in str(row)
    assert data.hours["HR"].count() == 995
    assert counted(data, "made missing") == (0, 5)


def test_a_few_patients_values_are_not_shown(tmp_path):
    _, summary = site(tmp_path, HR=np.where(np.arange(ROWS) < 100, 80, np.nan))
    assert summary.select("^p\\d+$").row(0) == (None,) * 5


@pytest.mark.parametrize(
    ("channel", "unit", "recorded", "stored"), [("Temp", "°F", 98.6, 37), ("FiO2", "%", 100, 1)]
)
def test_another_unit_is_converted_if_declared_and_else_refused(
    tmp_path, channel, unit, recorded, stored
):
    data, summary = site(tmp_path, units={channel: unit}, **{channel: recorded})
    assert data.hours[channel].to_numpy() == pytest.approx(stored)
    assert summary["finding"].to_list() == [None]
    _, summary = site(tmp_path, **{channel: recorded})
    refuse_wrong_units(summary, ["HR"])
    with pytest.raises(InputError, match=f"Site north: most values of {channel} are above"):
        refuse_wrong_units(summary, ["HR", channel])
    with pytest.raises(InputError, match="cannot be converted from 'K'"):
        site(tmp_path, units={channel: "K"}, **{channel: recorded})


def test_sites_side_by_side(tmp_path):
    rare = np.where(np.arange(ROWS) % 50 == 0, 2.0, np.nan)
    common = {"HR": np.round(80 + 9 * NOISE), "Lactate": 2.0, "urine": 100 + NOISE}
    north = site(tmp_path, **common, Temp=np.round(37 + NOISE, 2), pH=7.4)[1]
    changed = {"Lactate": rare, "urine": 0.1 + NOISE / 1000, "Temp": np.round(37 + NOISE, 1)}
    found = findings(north, site(tmp_path, "south", **common | changed)[1])
    assert {key: text[:15] for key, text in found.items() if text} == {
        ("south", "pH"): "Never recorded.",
        ("south", "Lactate"): "Hardly recorded",
        ("south", "Temp"): "Recorded less f",
        ("south", "urine"): "On another scal",
        ("north", "urine"): "On another scal",
    }


def test_an_absent_channel_is_missing_but_a_near_miss_is_refused(tmp_path):
    content = "admission,time,risk,onset,HR,lactat\na,1,1,,80,2"
    data = read_text(tmp_path, content, columns={"channels": ["HR", "EtCO2"]})
    assert data.hours.select("HR", "EtCO2").row(0) == (80, None)
    with pytest.raises(InputError, match="Did you mean 'lactat'"):
        read_text(tmp_path, content, columns={"channels": ["HR", "Lactate"]})
    with pytest.raises(InputError, match="did you mean 'HR'"):
        read_text(tmp_path, content, columns={"channels": ["hr"]})


def test_an_hour_takes_its_last_possible_value(tmp_path):
    content = "admission;time;risk;onset;HR;Lactate\na;0,2;1;;90;\na;0,5;1;;70,5;<0,5\na;1;1;;0;"
    data = read_text(tmp_path, content, columns={"channels": ["HR", "Lactate"]})
    assert data.hours.select("hour", "HR", "Lactate").rows() == [(1, 70.5, 0.5)]
    assert counted(data, "passed over") == counted(data, "as a bound") == (0, 1)


def test_the_real_hospitals_quirks_are_found_and_not_refused(real_data):
    summaries = [
        read_with_summary(
            real_data / "physionet2019", f"training_set{name}", format="physionet", scores=[]
        )[1].with_columns(site=pl.lit(name))
        for name in "AB"
    ]
    found = findings(*summaries)
    assert "may be mixed" in found["B", "Calcium"]
    assert "below and above" in found["B", "FiO2"]
    assert found["A", "EtCO2"] == "Never recorded."
    assert all("Hardly" in found["B", channel] for channel in ("BaseExcess", "HCO3"))
    refuse_wrong_units(pl.concat(summaries), list(dictionary()))
