"""One invented hospital, kept in the ways that hospitals keep data, always reads the same."""

from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward import api
from crossward.config.channels import dictionary
from crossward.config.inputs import Columns, Outcome, Site
from crossward.errors import InputError
from crossward.sources.site import read_site
from sources.exports import (
    COLUMNS,
    SPAN,
    assert_same,
    cautions,
    counted,
    hospital,
    read,
    read_export,
    read_text,
    saved,
)

FACTS = COLUMNS | SPAN | {"patient": "mrn", "sex": "sex", "unit": "dept"}
FACTS |= {"channels": {"HR": "pulse", "Temp": "temp"}}
LONG = {"long": {"code": "variable", "value": "value"}}
TIMES = ["in_at", "out_at", "onset_at"]
FAHRENHEIT = pl.col("temp") * 1.8 + 32


def melted(rows):
    return rows.unpivot(index=[name for name in ("csn", "mrn", "at") if name in rows])


def wide(stays, rows):
    return {"rows": rows.join(stays, "csn")}, {}, {}


def long(stays, rows):
    return {"rows": melted(rows), "stays": stays}, {"admissions": "stays.csv"}, LONG


def split(stays, rows):
    tables = {"rows": rows["csn", "at", "pulse"], "scores": rows["csn", "at", "risk"]}
    tables["labs"] = rows.select(visit="csn", taken="at", temp="temp")
    tables |= {"stays": stays.drop("onset_at", "dept"), "adt": stays["csn", "in_at", "dept"]}
    tables["onsets"] = stays["csn", "onset_at"].drop_nulls()
    site = {"path": ["rows.csv", {"path": "labs.csv", "admission": "visit", "time": "taken"}]}
    site |= {"predictions": "scores.csv", "admissions": "stays.csv", "outcomes": "onsets.csv"}
    return tables, site | {"transfers": {"path": "adt.csv", "time": "in_at"}}, {}


def overlapping_months(stays, rows):
    rows = rows.join(stays, "csn").sort("at")
    return (
        {"rows": rows.head(2000), "later": rows.tail(-1900)},
        {"path": ["rows.csv", "later.csv"]},
        {},
    )


def by_patient(stays, rows):
    tables = {"rows": rows.join(stays["csn", "mrn"], "csn").drop("csn")}
    tables |= {"stays": stays.drop("onset_at", "sex"), "people": stays["mrn", "sex"].unique()}
    tables["onsets"] = stays["mrn", "onset_at"].drop_nulls()
    site = {"admissions": "stays.csv", "patients": "people.csv"}
    return tables, site | {"outcomes": {"path": "onsets.csv", "admission": "mrn"}}, {}


def minutes_from_a_date(stays, rows):
    since = (pl.col("at") - pl.col("in_at")).dt.total_minutes()
    rows = rows.join(stays["csn", "in_at"], "csn").with_columns(at=since).drop("in_at")
    site = {"path": {"path": "rows.csv", "time_unit": "minutes"}, "admissions": "stays.csv"}
    return {"rows": rows, "stays": stays}, site, {}


def two_zones(stays, rows):
    tables = {"rows": rows.with_columns(pl.col("at") - pl.duration(hours=9)), "stays": stays}
    site = {"path": {"path": "rows.csv", "timezone": "UTC"}, "admissions": "stays.csv"}
    return tables, site | {"timezone": "Asia/Tokyo"}, {}


def date_and_time(stays, rows):
    rows = rows.with_columns(day=pl.col("at").dt.date(), at=pl.col("at").dt.strftime("%-H%M"))
    onset = pl.col("onset_at")
    stays = stays.with_columns(onset_day=onset.dt.date(), onset_at=onset.dt.strftime("%H:%M"))
    columns = {"time": ["day", "at"], "onset": ["onset_day", "onset_at"]}
    return {"rows": rows, "stays": stays}, {"admissions": "stays.csv"}, columns


def two_codes(stays, rows):
    odd = pl.col("pulse") % 2 == 1
    rows = rows.with_columns(oral=pl.when(odd).then(FAHRENHEIT), temp=pl.when(~odd).then("temp"))
    channels = {"HR": "pulse", "Temp": ["temp", {"column": "oral", "unit": "F"}]}
    tables = {"rows": melted(rows).drop_nulls(), "stays": stays}
    return tables, {"admissions": "stays.csv"}, LONG | {"channels": channels}


def units_by_row(stays, rows):
    unit = pl.when(variable="temp").then(pl.lit("degF")).when(variable="pulse").then(pl.lit("/min"))
    rows = melted(rows.with_columns(temp=FAHRENHEIT)).with_columns(unit=unit)
    long = LONG["long"] | {"unit": "unit", "units": {"degF": "F"}}
    return {"rows": rows, "stays": stays}, {"admissions": "stays.csv"}, {"long": long}


def with_another_region(stays, rows):
    other = pl.col("csn") + "0"
    stays = pl.concat([stays.with_columns(site=1), stays.with_columns(other, site=2)])
    tables = {"rows": pl.concat([rows, rows.with_columns(other)]), "stays": stays}
    tables["sites"] = pl.DataFrame({"site": [1, 2], "region": ["North", "South"]})
    site = {"admissions": "stays.csv", "lookups": {"path": "sites.csv", "key": "site"}}
    return tables, site | {"where": {"region": {"prefix": "no"}}}, {}


def form_with_a_first_page(stays, rows):
    pages = [stays.with_columns(form=pl.lit("intake")), rows.with_columns(form=pl.lit("vitals"))]
    return {"rows": pl.concat(pages, how="diagonal")}, {"where": {"form": "vitals"}}, {}


LAYOUTS = [long, split, overlapping_months, by_patient, minutes_from_a_date, two_zones]
LAYOUTS += [date_and_time, two_codes, units_by_row, with_another_region, form_with_a_first_page]


def written(folder, layout, seed):
    tables, site, columns = layout(*hospital(seed))
    shuffled = {
        name: rows.sample(fraction=1, shuffle=True, seed=seed) for name, rows in tables.items()
    }
    saved(folder, **shuffled)
    return {"path": "rows.csv", "columns": FACTS | columns} | site


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_the_same(tmp_path, layout, seed):
    expected, data = (read(tmp_path, **written(tmp_path, way, seed)) for way in (wide, layout))
    assert expected.admissions.height == 80 and expected.admissions["onset"].count() > 20
    for table in ("admissions", "hours", "scores", "transfers"):
        assert_frame_equal(getattr(data, table), getattr(expected, table))


@pytest.mark.slow
def test_every_layout_gives_the_same_estimates(tmp_path):
    def estimates(layout):
        site = written(tmp_path, layout, 3)
        return api.audit(
            pl.read_csv(tmp_path / "rows.csv", infer_schema=False),
            data=str(tmp_path),
            sites={"site": site},
            models={"vendor": {"kind": "given", "column": "risk", "threshold": 6}},
            resamples=20,
        )

    expected = estimates(wide)
    for layout in LAYOUTS:
        assert_frame_equal(estimates(layout), expected)


def spoiled(frame, rng):
    """Some cells blank, some rows gone and some twice; now and then, all of a column or table."""
    name, share = rng.choice(frame.columns), rng.choice([0, 0.05, 0.5, 1], p=[0.4, 0.3, 0.2, 0.1])
    kept = pl.Series(rng.random(frame.height) >= share)
    frame = frame.with_columns(pl.when(kept).then(pl.col(str(name))))
    size = round(frame.height * rng.choice([0, 0.1, 1, 2], p=[0.05, 0.15, 0.3, 0.5]))
    return frame[rng.integers(0, frame.height, size)]


@pytest.mark.parametrize("layout", [wide, *LAYOUTS])
def test_a_spoiled_export_is_read_or_refused(tmp_path, layout, seeds=range(5)):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        tables, site, columns = layout(*hospital(seed, count=rng.choice([1, 4, 12])))
        saved(tmp_path, **{name: spoiled(rows, rng) for name, rows in tables.items()})
        unmapped = rng.choice(["admitted", "discharged", "unit", "sex"], 2).tolist()
        site = {"path": "rows.csv", "columns": FACTS | columns | dict.fromkeys(unmapped)} | site
        site |= {"after_onset": "challenge"} if seed % 3 == 0 else {}
        site |= {"follow_up": 10} if seed % 4 == 0 else {}
        with suppress(InputError):
            read(tmp_path, **site)  # which asserts that the tables agree


def test_a_unit_that_is_not_known(tmp_path):
    site = written(tmp_path, units_by_row, 0)
    site["columns"]["long"]["units"] = {}
    with pytest.raises(InputError, match=r"rows\.csv, row \d+: unit is 'degF'.*`long.units`"):
        read(tmp_path, **site)


def test_where_on_the_admissions_picks_the_stays(tmp_path):
    stays, rows = hospital()
    picked = {"path": "stays.csv", "where": {"dept": "ICU"}}
    data = read_export(tmp_path, rows, stays, listed=True, admissions=picked)
    ours = stays.filter(dept="ICU").sort("csn")
    assert data.admissions["id"].equals(ours["csn"])
    assert data.admissions["onset"].count() == ours["onset_at"].count()


def test_a_patients_events_find_their_stays_by_the_rows_alone(tmp_path):
    stays, rows = hospital()
    saved(tmp_path, events=stays["mrn", "onset_at"].drop_nulls())
    rows, columns = rows.join(stays["csn", "mrn"], "csn"), {"patient": "mrn"}
    data = read_export(tmp_path, rows, stays, columns=columns, outcomes="events.csv")
    assert_frame_equal(
        data.admissions, read_export(tmp_path, rows, stays, columns=columns).admissions
    )


@pytest.mark.parametrize("listed", [False, True])
def test_two_hospitals_that_use_the_same_ids(tmp_path, listed):
    north, south = hospital(0), hospital(1)
    stays, rows = (
        pl.concat([ours.with_columns(hospital=1), theirs.with_columns(hospital=2)])
        for ours, theirs in zip(north, south, strict=True)
    )
    saved(tmp_path, events=stays.drop_nulls("onset_at"))
    site = {"where": {"hospital": 1}} | ({} if listed else {"outcomes": "events.csv"})
    data = read_export(tmp_path, rows, stays, listed=listed, **site)
    assert_same(data, read_export(tmp_path, north[1], north[0], listed=listed))


def test_a_blood_pressure_pair(tmp_path):
    content = "admission,time,risk,onset,bp\na,1,1,,120/80 (93)\na,2,1,,110 / 70\na,3,1,,100"
    channels = dict.fromkeys(["SBP", "DBP", "MAP"], "bp")
    data = read_text(tmp_path, content, columns={"channels": channels})
    assert data.hours[list(channels)].rows() == [(120, 80, 93), (110, 70, None), (100, None, None)]


@pytest.mark.parametrize("role", ["transfers", "admissions", None])
def test_the_unit_at_each_time(tmp_path, role):
    moves = [("a", 0, "ED"), ("a", 1.5, "ICU"), ("a", 2, "icu"), ("a", 3, "ED"), ("a", 6, "OR")]
    moves += [("b", -1, "ED"), ("b", 0, "ICU"), ("c", 2, None)]
    adt = pl.DataFrame(moves, ["admission", "time", "dept"], orient="row", strict=False)
    rows = adt.with_columns(risk=1, onset=pl.when(admission="a").then(5))
    saved(tmp_path, adt=adt, rows=rows.drop("dept") if role else rows)
    site = {role: {"path": "adt.csv", "time": "time"}} if role else {}
    data = read(tmp_path, "rows.csv", columns={"unit": "dept"}, **site)
    assert data.transfers.rows() == [
        *[(0, 0, "ED"), (0, 1.5, "ICU"), (0, 3, "ED")],
        *[(1, 0, "ICU"), (2, 0, "unrecorded")],
    ]
    assert counted(data, "moved between units") == (1, 0)


def test_the_first_treatment(tmp_path):
    orders = [("a", 4, "Vancomycin 1 g"), ("a", -2, "CEFEPIME"), ("a", -5, "saline")]
    orders += [("b", 1, None), ("b", 2, "saline"), ("c", 7, "ampicillin")]
    saved(tmp_path, orders=pl.DataFrame(orders, ["admission", "given", "drug"], orient="row"))
    content = "admission,time,risk,onset,given\na,1,1,3,\nb,1,1,,2.5\nc,1,1,,"

    def treated(**site):
        data = read_text(tmp_path, content, columns={"treated": "given"}, **site)
        return data.admissions["treated"].to_list()

    assert treated() == [None, 2.5, None]
    for drug in [
        {"contains": ["vanc", "cef", "cillin"]},
        {"pattern": "^(vanc|cef)|cillin$"},
        {"other_than": ["Saline", None]},
    ]:
        assert treated(treatments={"path": "orders.csv", "where": {"drug": drug}}) == [-2, None, 7]
    saved(
        tmp_path, untimed=pl.DataFrame({"admission": ["a", "b"], "given": [1, None], "drug": "x"})
    )
    untimed = {"path": "untimed.csv", "where": {"drug": "x"}}
    data = read_text(tmp_path, content, columns={"treated": "given"}, treatments=untimed)
    assert "Some treatments have no time" in cautions(data)
    with pytest.raises(InputError, match="not a regular expression"):
        treated(treatments={"path": "orders.csv", "where": {"drug": {"pattern": "("}}})


def test_a_site_with_no_outcome(tmp_path):
    _, rows = hospital()
    site = Site(path="rows", outcomes="absent.csv").resolved(None, Columns(**COLUMNS))
    settings = {"scores": ["risk"], "channels": dictionary(), "labelled": False}
    data, _ = read_site("north", site, Outcome(), frame=rows, **settings)
    assert (data.admissions["onset"].count(), data.scores.height) == (0, rows.height)
    simulated = Site(simulate={"admissions": 200})
    data, _ = read_site("sim", simulated, Outcome(), **settings | {"scores": ["vendor"]})
    assert (data.admissions["onset"].count(), data.scores.height) == (0, data.hours.height)


def test_a_shareable_config_holds_no_folder_or_id():
    file = {"path": "x/a.csv", "where": {"csn": "SECRET"}, "missing": ["SECRET"]}
    roles = ["path", "outcomes", "admissions", "predictions", "patients", "transfers", "treatments"]
    site = Site(
        **{role: [file, "x/b.csv"] for role in roles} | {"outcomes": file},
        where={"mrn": {"prefix": "SECRET"}},
        lookups={"path": "x/c.csv", "key": "site"},
    ).resolved("/home/analyst", Columns())
    assert Site.model_validate_json(site.model_dump_json()) == site
    assert "SECRET" in str(site.shareable(open=True))
    assert "SECRET" not in str(site.shareable(open=False))
    assert "/" not in str(site.shareable(open=True))
