"""Exports that parse, but cannot be right, are refused with the file, the cause and the fix."""

from contextlib import nullcontext
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from crossward.errors import InputError
from sources import honest
from sources.exports import (
    COLUMNS,
    START,
    assert_same,
    cautions,
    counted,
    hospital,
    read,
    read_export,
    saved,
)

STAYS, ROWS = hospital()
AT, ONSET, NUMBER = pl.col("at"), pl.col("onset_at"), pl.int_range(pl.len())


@pytest.mark.parametrize("hour", [0, 5, 12])
@pytest.mark.parametrize(("column", "one_in"), [("onset_at", 2), ("out_at", 1), ("in_at", 2)])
def test_times_piled_on_one_time_of_day(tmp_path, column, one_in, hour):
    dated = pl.col(column).dt.truncate("1d") + pl.duration(hours=hour)
    stays = STAYS.with_columns(pl.when(NUMBER % one_in == 0).then(dated).otherwise(column))
    with pytest.raises(InputError, match=rf"stays\.csv, row \d+: {column} .* at {hour:02}:00"):
        read_export(tmp_path, ROWS, stays, listed=True)
    read_export(tmp_path, ROWS, stays, listed=True, trusted=column)


def test_measurements_piled_on_midnight(tmp_path):
    rows = ROWS.with_columns(pl.when(NUMBER % 8 == 0).then(AT.dt.truncate("1d")).otherwise(AT))
    with pytest.raises(InputError, match=r"rows\.csv, row \d+: at is at 00:00 in"):
        read_export(tmp_path, rows, STAYS, columns={"channels": {"HR": "pulse"}}, scores=[])


def test_onsets_that_follow_the_working_day_are_no_pile(tmp_path):
    rng, count = np.random.default_rng(0), 3000
    day = pl.lit(START) + pl.duration(days=NUMBER % 20)
    stays = pl.DataFrame({"csn": range(count), "risk": 1, "hour": rng.integers(0, 24, count)})
    peak = pl.Series(rng.normal(30, 2, count).round())
    stays = stays.with_columns(
        at=day + pl.duration(hours="hour"), onset_at=day + pl.duration(hours=peak)
    )
    assert read_export(tmp_path, stays["csn", "at", "risk"], stays).admissions.height == count


def test_sound_exports_are_not_refused(tmp_path):
    for seed in range(15):
        stays, rows = hospital(seed, count=20 + 6 * seed, days=20 + 10 * seed)
        data = read_export(tmp_path, rows, stays, listed=seed % 2)
        assert (data.admissions.height, cautions(data)) == (stays.height, "")


def elapsed(per_hour, onsets_per_hour=None):
    def since(name, factor):
        return (pl.col(name) - pl.col("in_at")).dt.total_minutes() / 60 * factor

    rows = ROWS.join(STAYS, "csn").select("csn", "risk", at=since("at", per_hour))
    return rows, STAYS.with_columns(onset_at=since("onset_at", onsets_per_hour or per_hour))


@pytest.mark.parametrize(("unit", "per_hour"), [("minutes", 60), ("days", 1 / 24)])
def test_a_time_unit_that_makes_stays_absurd(tmp_path, unit, per_hour):
    with pytest.raises(InputError, match=r"rows\.csv: read as hours.*`time_unit`"):
        read_export(tmp_path, *elapsed(per_hour))
    clean = read_export(tmp_path, *elapsed(1))
    assert_same(read_export(tmp_path, *elapsed(per_hour), time_unit=unit), clean)


def test_onsets_in_another_unit_than_the_rows(tmp_path):
    with pytest.raises(InputError, match=r"onsets\.csv, row .*own `time_unit`"):
        read_export(tmp_path, *elapsed(1, 60))
    outcomes = {"path": "onsets.csv", "time_unit": "minutes"}
    data = read_export(tmp_path, *elapsed(1, 60), outcomes=outcomes)
    assert_same(data, read_export(tmp_path, *elapsed(1)))


@pytest.mark.parametrize(("code", "scale"), [(999999, 1), (-99, 1), (999, 10), (-1, 0.05)])
def test_a_score_far_outside_the_rest(tmp_path, code, scale):
    def export(blank):
        return ROWS.with_columns(
            risk=pl.when(NUMBER % 50 == 7).then(blank).otherwise(pl.col("risk") * scale)
        )

    with pytest.raises(InputError, match=rf"rows\.csv, row 9: .*`missing: {{risk: {code}}}`"):
        read_export(tmp_path, export(code), STAYS)
    declared = read_export(tmp_path, export(code), STAYS, missing={"risk": code})
    assert_same(declared, read_export(tmp_path, export(None), STAYS))


def test_a_long_tail_of_scores_is_no_code(tmp_path):
    odds = np.random.default_rng(0).lognormal(0, 2, ROWS.height)
    data = read_export(tmp_path, ROWS.with_columns(risk=odds), STAYS, after_onset="challenge")
    assert data.scores["score"].max() == odds.max()


def test_a_patients_id_for_a_stays(tmp_path):
    stays, rows = hospital(days=60)
    rows = rows.join(stays, "csn").with_columns(csn="mrn")["csn", "at", "risk"]
    with pytest.raises(InputError, match="csn looks like a patient's id"):
        read_export(tmp_path, rows, stays.with_columns(csn="mrn"))


def test_ids_that_nearly_match(tmp_path):
    stays = STAYS.with_columns(
        pl.when(csn="100000").then(pl.col("out_at")).otherwise(ONSET).alias("onset_at")
    )

    def respelled(word):
        return read_export(
            tmp_path, ROWS, stays.with_columns(pl.col("csn").replace("100000", word))
        )

    assert_same(respelled("1e+05"), respelled("100000"))
    for word in ("1E+05", "0100000", "100 000"):
        with pytest.raises(InputError, match=f"such as '{word[:2]}.*' and '100000'"):
            respelled(word)


def test_stays_that_end_before_they_begin(tmp_path):
    def export(count):
        backward = pl.when(count > NUMBER).then(pl.col("in_at") - pl.duration(hours=2))
        stays = STAYS.with_columns(out_at=backward.otherwise("out_at"))
        return read_export(tmp_path, ROWS, stays, listed=True)

    assert counted(export(1), "end before they begin") == (1, len(ROWS.filter(csn="99990")))
    with pytest.raises(InputError, match=r"stays\.csv, row 2: out_at .* 20 of 80 stays"):
        export(20)


@pytest.mark.parametrize("year", [1900, 9999])
def test_a_placeholder_date(tmp_path, year):
    stays = STAYS.with_columns(ONSET.fill_null(datetime(year, 1, 1)))
    with pytest.raises(InputError, match=rf'onsets\.csv, row .*`missing: \["{year}-01-01'):
        read_export(tmp_path, ROWS, stays)
    declared = read_export(tmp_path, ROWS, stays, missing=[f"{year}-01-01 00:00:00"])
    assert_same(declared, read_export(tmp_path, ROWS, STAYS))


def test_an_event_without_an_id(tmp_path):
    stays = STAYS.drop_nulls("onset_at").with_columns(pl.when(NUMBER > 0).then("csn"))
    with pytest.raises(InputError, match=r"onsets\.csv, row 2: csn is blank"):
        read_export(tmp_path, ROWS, stays)


@pytest.mark.parametrize("key", ["until", "since"])
def test_onsets_that_cover_less_time_than_the_rows(tmp_path, key):
    stays, rows = hospital(count=200, days=120)
    day = START + timedelta(days=60)
    short = stays.with_columns(
        pl.when(ONSET.lt(day) if key == "until" else ONSET.gt(day)).then(ONSET)
    )
    with pytest.raises(InputError, match=rf"onsets\.csv: onset_at has no event .*`{key}: 2026-0"):
        read_export(tmp_path, rows, short)
    period = {key: day.date() - timedelta(days=key == "until")}
    cut, whole = (read_export(tmp_path, rows, own, **period) for own in (short, stays))
    assert 80 < cut.admissions.height < 120
    assert_same(cut, whole)


@pytest.mark.parametrize(("every", "said"), [(1, ""), (4, "up to 4 hours earlier")])
def test_sparse_labels_say_how_uncertain_onsets_are(tmp_path, every, said):
    stays = STAYS.filter((ONSET - pl.col("in_at") > pl.duration(hours=6)).fill_null(True))
    rows = ROWS.join(stays, "csn", maintain_order="left")
    labels = rows.filter(NUMBER.over("csn") % every == 0)
    positive = (AT + pl.duration(hours=6)).ge(ONSET).fill_null(False)
    saved(tmp_path, rows=rows["csn", "at", "risk"], labels=labels.select("csn", "at", y=positive))
    columns = COLUMNS | {"onset": "onset", "label": {"column": "y", "lead": 6}}
    found = cautions(read(tmp_path, "rows.csv", outcomes="labels.csv", columns=columns))
    assert said in found and bool(found) == bool(said)


def every_quarter_hour(rows):
    return pl.concat(rows.with_columns(AT + pl.duration(minutes=15 * n)) for n in range(4)).sort(
        "csn", "at"
    )


@pytest.mark.parametrize("late", [0, 7])
@pytest.mark.parametrize("apart", [False, True])
def test_repeats_of_an_hourly_score_with_one_odd_cell(tmp_path, apart, late):
    stays = STAYS.with_columns(pl.col("in_at") - pl.duration(minutes=late))
    repeats = every_quarter_hour(ROWS).with_columns(pl.col("risk") + 0.01 * (NUMBER == 9))
    clean = read_export(tmp_path, ROWS, stays, listed=True)
    saved(tmp_path, scores=repeats["csn", "at", "risk"])
    site = {"predictions": "scores.csv"} if apart else {}
    data = read_export(tmp_path, ROWS if apart else repeats, stays, listed=True, **site)
    assert data.scores.height == clean.scores.height + 1
    assert data.hours.height == clean.hours.height
    assert (data.hours["score:risk"] != clean.hours["score:risk"]).sum() <= 1


@pytest.mark.parametrize("chance", [1, 0.1])
def test_fresh_scores_that_tie_are_all_kept(tmp_path, chance):
    rng, rows = np.random.default_rng(0), every_quarter_hour(ROWS)["csn", "at"]
    risk = np.cumsum(rng.integers(0, 2, rows.height) * (rng.random(rows.height) < chance)) % 4
    data = read_export(tmp_path, rows.with_columns(risk=risk), STAYS, after_onset="challenge")
    assert data.scores.height == rows.height


def test_only_the_stays_that_repeat_lose_their_repeats(tmp_path):
    repeats = pl.col("csn").cast(int) % 2 == 0
    rows = every_quarter_hour(ROWS)
    fresh = np.random.default_rng(0).integers(0, 9, rows.height)
    rows = rows.with_columns(risk=pl.when(repeats).then("risk").otherwise(fresh))
    data = read_export(tmp_path, rows, STAYS, after_onset="challenge")
    assert data.scores.height == len(ROWS.filter(repeats)) + len(rows.filter(~repeats))


@pytest.mark.parametrize("kind", honest.HONEST)
def test_what_is_odd_but_right_is_read(kind):
    for seed, count in enumerate([25, 100, 100, 400]):
        honest.read(honest.export(kind, seed, count))


@pytest.mark.parametrize("kind", honest.PLANTED)
def test_a_planted_fault_is_refused(kind):
    for seed in range(7 if kind == "sentinel" else 2):
        with pytest.raises(InputError, match=honest.PLANTED[kind]):
            honest.read(honest.export(kind, seed, 200))


def test_ids_in_parts_are_no_twins(tmp_path):
    names = pl.col("csn").replace({"99990": "1-11", "99991": "11-1"})
    stays = STAYS.with_columns(names).with_columns(
        onset_at=pl.when(csn="1-11").then("out_at").when(csn="11-1").then(None).otherwise(ONSET)
    )
    data = read_export(tmp_path, ROWS.with_columns(names).filter(pl.col("csn") != "1-11"), stays)
    assert data.admissions.height == STAYS.height


def test_a_hospitals_number_is_no_word_for_an_event(tmp_path):
    saved(tmp_path, listed=STAYS.with_columns(hospital=1))
    outcomes = {"path": "listed.csv", "where": {"hospital": 1}}
    assert_same(*(read_export(tmp_path, ROWS, STAYS, **o) for o in ({}, {"outcomes": outcomes})))


@pytest.mark.parametrize("days", [1000, 1001])
def test_the_longest_stay_scored_daily(tmp_path, days):
    at = [START + timedelta(days=day, minutes=stay) for stay in (0, 9) for day in range(days + 1)]
    rows = pl.DataFrame({"at": at}).with_columns(csn=AT.dt.minute(), risk=1, onset_at=None)
    saved(tmp_path, rows=rows)
    with pytest.raises(InputError, match="lasts over 1,000 days") if days > 1000 else nullcontext():
        assert read(tmp_path, "rows.csv", columns=COLUMNS).hours["hour"].max() == 24_000
