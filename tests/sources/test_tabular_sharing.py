"""Tables that list more stays than a site has: those of other sites, periods or wards."""

import polars as pl
import pytest

from crossward.config.channels import dictionary
from crossward.config.inputs import Columns, Outcome, Site, introduced
from crossward.errors import InputError
from crossward.sources.site import read_site
from sources.exports import COLUMNS, SPAN, assert_same, cautions, hospital, read_export, saved

STAYS, ROWS = hospital(count=120)
CSN = pl.col("csn")
NORTH = CSN.cast(int) % 6 < 2
EVENTS = STAYS.drop_nulls("onset_at")["csn", "onset_at"]
SHARED = {
    "outcomes": {"outcomes": "events.csv"},
    "admissions": {"admissions": "all.csv", "columns": SPAN},
    "both": {"outcomes": "events.csv", "admissions": "all.csv", "columns": SPAN},
    "predictions": {"outcomes": "events.csv", "predictions": "scores.csv"},
    "patients": {"outcomes": "events.csv", "patients": "people.csv"},
}


def north_of_two(folder, rows, tables, *, one_file=False, south=None):
    south = rows.filter(~NORTH) if south is None else south
    parts = {"north": rows.filter(NORTH), "south": south}
    both = pl.concat(own.with_columns(hospital=pl.lit(name)) for name, own in parts.items())
    saved(folder, both=both, events=EVENTS, all=STAYS, scores=ROWS, people=STAYS[["mrn"]], **parts)
    sites = {
        name: Site(**{"path": "both.csv", "where": {"hospital": name}} | tables)
        if one_file
        else Site(path=f"{name}.csv", **tables)
        for name in parts
    }
    sites = {name: site.resolved(str(folder), Columns(**COLUMNS)) for name, site in sites.items()}
    site = introduced(sites)["north"]
    return read_site("north", site, Outcome(), scores=["risk"], channels=dictionary())[0]


@pytest.mark.parametrize("one_file", [False, True])
@pytest.mark.parametrize("shared", SHARED)
def test_each_site_has_only_its_own_stays(tmp_path, shared, one_file):
    tables, rows = SHARED[shared], ROWS.join(STAYS["csn", "mrn"], "csn")
    columns = {"patient": "mrn"} if shared == "patients" else {}
    data = north_of_two(tmp_path, rows, {"columns": columns} | tables, one_file=one_file)
    listed = "admissions" in tables
    alone = read_export(
        tmp_path, rows.filter(NORTH), STAYS.filter(NORTH), listed=listed, columns=columns
    )
    assert_same(data, alone)
    assert cautions(data) == ""


@pytest.mark.parametrize("one_file", [False, True])
def test_events_with_no_row_at_either_site(tmp_path, one_file):
    def without(count, **site):
        rows = ROWS.filter(~CSN.is_in(EVENTS.filter(NORTH)["csn"].head(count).implode()))
        return north_of_two(tmp_path, rows, SHARED["outcomes"] | site, one_file=one_file)

    for data in (without(1), without(6, trusted="csn")):
        assert data.admissions["onset"].count() == EVENTS.filter(NORTH).height
        assert "count as missed here" in cautions(data)
    with pytest.raises(InputError, match=r"events\.csv: 6 events.*`where`"):
        without(6)


@pytest.mark.parametrize("one_file", [False, True])
def test_ids_that_repeat_cannot_share_outcomes(tmp_path, one_file):
    with pytest.raises(InputError, match=r"events\.csv serves several sites.*40 ids in common"):
        north_of_two(tmp_path, ROWS, SHARED["outcomes"], one_file=one_file, south=ROWS)


def test_another_sites_ids_are_no_misspelling(tmp_path):
    padded = "0" + ROWS.filter(NORTH)["csn"]
    south = ROWS.filter(NORTH).with_columns(csn=padded)
    events = pl.concat([EVENTS.filter(NORTH), south.head(1).select("csn", onset_at="at")])
    saved(tmp_path, padded=events.with_columns(CSN.replace(padded[0], padded[-1])))
    data = north_of_two(tmp_path, ROWS, {"outcomes": "padded.csv"}, south=south)
    assert data.admissions["onset"].count() == EVENTS.filter(NORTH).height


def test_a_list_of_far_more_stays_than_have_rows(tmp_path):
    rows = ROWS.filter(CSN.cast(int) % 5 == 0)
    with pytest.raises(InputError, match=r"stays\.csv: 96 of 120 stays have no row.*`where`"):
        read_export(tmp_path, rows, STAYS, listed=True)
    assert read_export(tmp_path, rows, STAYS, listed=True, trusted="csn").admissions.height == 120


@pytest.mark.parametrize("dated", [False, True])
def test_a_list_of_a_longer_period(tmp_path, dated):
    times = pl.col("in_at", "out_at", "onset_at")
    earlier = [
        STAYS.with_columns(CSN + str(n), times - pl.duration(days=40 * n)) for n in range(1, 5)
    ]
    site = {"admissions": "stays.csv", "columns": SPAN if dated else {}}
    longer = read_export(tmp_path, ROWS, pl.concat([STAYS, *earlier]), **site)
    assert_same(longer, read_export(tmp_path, ROWS, STAYS, **site))
