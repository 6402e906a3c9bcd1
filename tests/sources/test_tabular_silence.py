"""Where a model gives no score it is silent, and what one model gives is nothing to another."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward import api
from crossward.errors import InputError
from sources.exports import COLUMNS, cautions, counted, hospital, read_export, saved

STAYS, ROWS = hospital()
CASES = STAYS["onset_at"].count()
AT, ONSET, ADMITTED = pl.col("at"), pl.col("onset_at"), pl.col("in_at")
UNSCORED = {
    "half the stays": pl.col("csn").cast(int) % 4 < 2,
    "the first day": pl.duration(hours=24) > (AT - ADMITTED),
    "the hours before onset": (pl.duration(hours=13) > (ONSET - AT)).fill_null(False),
}


def without(unscored, way):
    gone = ROWS.join(STAYS, "csn", maintain_order="left").select(unscored).to_series()
    return (
        ROWS.filter(~gone) if way == "dropped" else ROWS.with_columns(pl.when(~gone).then("risk"))
    )


def warned(data):
    """The cases with an alert in the 12 hours before onset."""
    hours = data.hours.join(data.admissions, "admission")
    alerts = hours.filter(pl.col("score:risk") >= 6, pl.col("onset") - pl.col("hour") <= 12)
    return set(alerts["id"])


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("way", ["blank", "dropped"])
@pytest.mark.parametrize("unscored", UNSCORED)
def test_every_case_stays_in_with_hours_to_be_missed_in(tmp_path, unscored, way, listed):
    rows = without(UNSCORED[unscored], way)
    data = read_export(tmp_path, rows, STAYS, listed=listed)
    cases = data.hours.group_by("admission").agg(pl.max("hour")).join(data.admissions, "admission")
    cases = cases.drop_nulls("onset")
    assert cases.height == CASES
    assert (cases["onset"] - cases["hour"] == 1).all()
    ahead = (ONSET - AT).dt.total_hours().is_between(1, 12)
    assert warned(data) == set(rows.join(STAYS, "csn").filter(pl.col("risk") >= 6, ahead)["csn"])
    if listed or way == "blank":
        whole = read_export(tmp_path, ROWS, STAYS, listed=listed)
        assert_frame_equal(data.admissions.drop("open"), whole.admissions.drop("open"))
        assert data.hours.filter(pl.col("hour") > 0).height == (whole.hours["hour"] > 0).sum()


@pytest.mark.parametrize("unscored", UNSCORED)
def test_utility_counts_the_misses(unscored):
    rows = without(UNSCORED[unscored], "blank").join(STAYS, "csn")
    won = best = 0
    for at, risk, onset in rows["at", "risk", "onset_at"].rows():
        ahead = (onset - at) / timedelta(hours=1) if onset else 99
        if ahead > 0:
            gain = max((12 - ahead) / 6, -0.05) if ahead >= 6 else 1 + (6 - ahead) / 9
            won, best = won + gain * ((risk or 0) >= 6), best + max(gain, 0)
    if unscored == "the hours before onset":
        rows = rows.filter(pl.col("risk").is_not_null() | (AT == ADMITTED))
    models = {"vendor": {"kind": "given", "column": "risk", "threshold": 6}}
    found = api.audit(rows, columns=COLUMNS, models=models, resamples=20)
    found = found.filter(model="vendor", metric="utility", policy="frozen", subgroup="all")
    assert found["estimate"][0] == pytest.approx(won / best)


@pytest.mark.parametrize("seed", range(8))
def test_blanking_scores_never_flatters(tmp_path, seed):
    (stays, rows), rng = hospital(seed, count=30), np.random.default_rng(seed)
    runs = np.repeat(rng.random(rows.height), 1 + 10 * seed)[: rows.height]
    whole, blanked = (
        read_export(tmp_path, own, stays, listed=seed % 2)
        for own in (rows, rows.with_columns(pl.when(pl.Series(runs > 0.5)).then("risk")))
    )
    assert blanked.admissions.equals(whole.admissions)
    assert blanked.hours["admission", "hour"].equals(whole.hours["admission", "hour"])
    assert warned(blanked) <= warned(whole)


def test_only_an_event_known_to_be_present_on_arrival_is_left_out(tmp_path):
    first = pl.col("csn") == "99990"
    stays = STAYS.with_columns(onset_at=pl.when(first).then(ADMITTED).otherwise(ONSET))
    known = read_export(tmp_path, ROWS, stays, listed=True)
    assert counted(known, "present on arrival")[0] == 1
    assert known.flow.filter("cases")["reason"].str.contains("arrival|onset on").sum() == 2
    unknown = read_export(tmp_path, ROWS, stays)
    assert counted(unknown, "counted as missed") == (1, 0)
    missed = unknown.hours.join(unknown.admissions.filter(id="99990"), "admission")
    assert (missed["onset"] - missed["hour"]).to_list() == list(range(12, 0, -1))
    assert missed["score:risk"].count() == 0


def test_stays_with_no_row_count_only_in_their_own_period_and_site(tmp_path):
    earlier = pl.col("in_at", "out_at", "onset_at") - pl.duration(days=90)
    stays = pl.concat([STAYS, STAYS.head(9).with_columns(pl.col("csn") + "0", earlier)])
    data = read_export(tmp_path, ROWS.filter(pl.col("csn") != "99995"), stays, listed=True)
    assert counted(data, "outside the rows' period") == (9, 0)
    assert counted(data, "no row, counted as silent") == (1, 0)

    icu = STAYS.filter(dept="ICU")["csn"]
    rows = ROWS.join(STAYS["csn", "dept"], "csn").filter(~pl.col("csn").is_in([icu[3], "99995"]))
    data = read_export(tmp_path, rows, STAYS, listed=True, where={"dept": "ICU"})
    assert data.admissions["id"].equals(icu.sort())
    data = read_export(tmp_path, rows, STAYS.drop("dept"), listed=True, where={"dept": "ICU"})
    assert (icu[3] in data.admissions["id"]) == (icu[3] in STAYS.drop_nulls("onset_at")["csn"])
    assert "nothing says which site" in cautions(data)


def test_follow_up_is_capped_where_the_data_really_ends(tmp_path):
    rows = without(pl.duration(hours=24) < (AT - ADMITTED), "dropped")
    data = read_export(tmp_path, rows, STAYS, listed=True, follow_up=24)
    assert (data.hours["hour"].max(), data.hours["score:risk"].null_count()) == (24, 0)
    later = STAYS.filter(pl.duration(hours=30) < (ONSET - ADMITTED)).height
    assert counted(data, "after follow-up ends, taken") == (later, 0)
    assert data.admissions["onset"].count() == CASES - later


def test_an_onset_days_after_the_rows_is_cautioned_of(tmp_path):
    late = STAYS.with_columns(ONSET + pl.duration(days=6 * (pl.col("csn") < "100010")))
    assert "lowers the alert rate" in cautions(read_export(tmp_path, ROWS, late))


def test_stays_that_outlast_the_export_are_open(tmp_path):
    end = ROWS["at"].sort()[-400]
    stays = STAYS.filter(ADMITTED.lt(end)).with_columns(pl.when(ONSET.lt(end)).then(ONSET))
    data = read_export(tmp_path, ROWS.filter(AT.le(end)), stays, listed=True)
    outlast = stays.filter(pl.col("out_at") > end + timedelta(hours=1))["csn"]
    assert set(data.admissions.filter("open")["id"]) == set(outlast) != set()


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("way", ["column", "code", "predictions", "path"])
@pytest.mark.parametrize("seed", range(2))
def test_adding_a_model_changes_nothing_for_another(tmp_path, seed, way, listed):
    stays, rows = hospital(seed, count=30)
    stays = stays.with_columns(ONSET + pl.duration(minutes=40))
    first = rows["csn", "at", "risk"].sample(fraction=0.7, seed=seed)
    second = rows.select("csn", AT + pl.duration(minutes=20), other="pulse")
    second = second.sample(fraction=0.6, seed=seed + 9)
    saved(tmp_path, second=second)
    alone, both = {}, {"predictions": "second.csv"}
    if way == "path":
        both = {"path": ["rows.csv", "second.csv"]}
    elif way != "predictions":
        first, both = pl.concat([first, second], how="diagonal"), {}
    if way == "code":
        first = first.unpivot(index=["csn", "at"]).drop_nulls()
        alone = both = {"columns": {"long": {"code": "variable", "value": "value"}}}
    one = read_export(tmp_path, first, stays, listed=listed, **alone)
    two = read_export(tmp_path, first, stays, listed=listed, scores=["other", "risk"], **both)
    assert two.hours["score:other"].count() > 300
    assert_frame_equal(two.hours.drop("score:other"), one.hours)
    assert_frame_equal(two.admissions, one.admissions)
    assert_frame_equal(two.scores.filter(column="risk"), one.scores)


@pytest.mark.parametrize("listed", [False, True])
def test_every_further_score_before_onset_is_kept(tmp_path, listed):
    stays = STAYS.with_columns(ONSET + pl.duration(minutes=40))
    hours_in = (AT - ADMITTED).dt.total_hours()
    vitals = without(~hours_in.is_between(4, 9) | pl.col("csn").str.ends_with("3"), "dropped")
    scores = ROWS.select("csn", AT + pl.duration(minutes=20), "risk")
    saved(tmp_path, scores=scores)
    data = read_export(
        tmp_path, vitals.drop("risk"), stays, listed=listed, predictions="scores.csv"
    )
    inside = scores.join(stays, "csn").filter((AT < ONSET).fill_null(True))
    inside = inside.filter(pl.col("out_at") >= AT) if listed else inside
    assert data.scores["score"].to_list() == inside.sort("csn", "at")["risk"].to_list()


def test_a_mistyped_year_among_further_scores(tmp_path):
    wrong = AT + pl.duration(days=-365 * (pl.int_range(pl.len()) == 1))
    saved(tmp_path, scores=ROWS.select("csn", wrong, "risk"))
    with pytest.raises(InputError, match="over the limit of 180 days"):
        read_export(tmp_path, ROWS.drop("risk"), STAYS, predictions="scores.csv")


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("cap", [{"follow_up": 20}, {"follow_up": 30.5}, {"until": "2026-03-14"}])
def test_the_end_of_follow_up_matches_a_plain_loop(tmp_path, cap, listed):
    hour, expected = timedelta(hours=1), {}
    for stay in STAYS.to_dicts():
        begins, onset = stay["in_at"], stay["onset_at"]
        ends = begins + cap["follow_up"] * hour if "follow_up" in cap else datetime(2026, 3, 15)
        if begins < ends:
            onset = onset if onset and onset <= ends + 6 * hour else None
            rows = ROWS.filter(csn=stay["csn"])["at", "risk"].rows()
            scores = [risk for at, risk in rows if at <= ends and not (onset and at >= onset)]
            expected[stay["csn"]] = (onset and (onset - begins) / hour, scores)
    data = read_export(tmp_path, ROWS, STAYS, listed=listed, **cap)
    scores = data.hours.group_by("admission").agg(pl.col("score:risk").drop_nulls())
    found = data.admissions.join(scores, "admission")["id", "onset", "score:risk"].rows()
    assert {name: (onset, scores) for name, onset, scores in found} == expected
    assert data.hours["score:risk"].null_count() <= len(expected) * (cap == {"follow_up": 30.5})
