"""Watching a model over time, from an export to the first screen."""

import json
from datetime import date, datetime, timedelta
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import validate_monitoring
from crossward import api
from crossward.compare.signals import signals
from crossward.config.simulation import Simulation
from crossward.disclosure import periods
from crossward.errors import InputError
from crossward.report.lookup import Results
from crossward.report.summary import memos
from crossward.sources.simulator import simulate
from runs import CHANNELS, FAMILIES, edited, pending, publish, run, shareable

CHANGE = date(2025, 6, 1)
YEAR = {"admissions": 3000, "seed": 5, "channels": ["HR"], "start": "2025-01-01", "days": 270}
AUDIT = {
    "resamples": 40,
    "columns": {"admission": "csn", "time": "at", "onset": "sepsis_at", "admitted": "admitted_at"},
    "models": {"vendor": {"kind": "given", "column": "risk", "threshold": 0.03}},
}
PRIVATE = {"name": "year", "sites": {"site": {"path": "site"}}} | AUDIT


@cache
def export(**change):
    """One row for each score; so an outage leaves no trace of those who came and went in it."""
    data = simulate(Simulation(**YEAR, change={"start": CHANGE} | change))

    def at(hours):
        return pl.col("admitted") + pl.duration(hours=pl.col(hours).cast(pl.Int64))

    rows = data.hours.join(data.admissions, on="admission").drop_nulls("score:vendor")
    return rows.select(
        csn="id",
        admitted_at="admitted",
        at=at("hour"),
        sepsis_at=at("onset"),
        dept="unit",
        risk="score:vendor",
    )


def cut(frame, day):
    end = datetime.combine(day, datetime.min.time())
    known = pl.when(pl.col("sepsis_at") < end).then("sepsis_at")
    return frame.filter(pl.col("at") < end).with_columns(sepsis_at=known)


@cache
def audited(**change):
    return api.audit(export(**change), **AUDIT)


def memo_of(shared):
    return memos(Results(shared))[0]


@pytest.mark.parametrize(
    ("change", "kind", "lasting"),
    [
        ({"scores": 2}, "scores", True),
        ({"outage": 14}, "outage", False),
        ({"event_rate": 3}, "event_rate", True),
    ],
)
def test_one_cause_gives_one_dated_signal(change, kind, lasting):
    (found,) = signals(audited(**change))
    assert (found["kind"], found["lasting"], found["model"]) == (kind, lasting, "vendor")
    assert abs(date.fromisoformat(found["start"]) - CHANGE).days <= 10
    assert str(CHANGE) < found["detected"]
    assert bool(api.verdicts(audited(**change))[0]["since"]) == lasting


@pytest.mark.slow
@pytest.mark.parametrize("threshold", [0.03, None])
@pytest.mark.parametrize("change", [{"scores": 1.5}, {"outage": 14}, {"event_rate": 3}])
def test_a_cut_export_keeps_just_the_signals_detected_by_then(change, threshold):
    audit = edited(AUDIT, {"models.vendor.threshold": threshold, "columns.unit": "dept"})

    def detected(frame):
        return [(own["kind"], own["detected"]) for own in signals(api.audit(frame, **audit))]

    whole = detected(export(**change))
    first = date.fromisoformat(whole[0][1])
    for day in (first + timedelta(days) for days in (-1, 1, 2, 20)):
        assert detected(cut(export(**change), day)) == [own for own in whole if own[1] < str(day)]


def test_a_steady_site_keeps_every_estimate_and_its_verdict():
    watched, unwatched = audited(), api.audit(export(), **AUDIT, monitor={"every": "never"})
    assert not signals(watched)
    assert_frame_equal(watched.filter(~periods.OWN), unwatched.filter(~periods.OWN))
    assert api.verdicts(watched) == api.verdicts(unwatched)


def test_after_a_change_the_figures_are_those_of_an_export_that_starts_then():
    table = audited(scores=2)
    (verdict,) = api.verdicts(table)
    since = date.fromisoformat(verdict["since"])
    assert CHANGE <= since <= CHANGE + timedelta(10)
    alone = api.audit(export(scores=2).filter(pl.col("admitted_at") >= since), **AUDIT)
    ours, theirs = (
        own.filter(
            pl.col("analysis").is_in(["burden", "performance", "cohort", "workload"]),
            pl.col("policy").ne_missing("repicked"),
            pl.col("model").ne_missing("clock"),  # its threshold was picked on all the year
            pl.col("versus").is_null(),
        ).select("metric", "estimate", "admissions", "events")
        for own in (table, alone)
    )
    assert len(ours) > 20
    assert_frame_equal(ours, theirs)
    lost = dict(
        table.filter(analysis="before", versus="before").select("metric", "estimate").rows()
    )
    assert lost.pop("utility_lost") == pytest.approx(sum(lost.values()))
    assert max(lost, key=lost.get) == "threshold_lost"


def test_with_few_cases_since_a_change_the_limits_are_not_met():
    frame = cut(export(scores=4), CHANGE + timedelta(16))
    (verdict,) = api.verdicts(api.audit(frame, **AUDIT), min_sensitivity=0.3)
    assert (verdict["verdict"], verdict["before"]["verdict"]) == ("too little data", "met")


def test_periods_equal_a_plain_count_and_leave_out_open_stays():
    frame = cut(export(), date(2025, 8, 1)).with_columns(
        left_at=pl.when(pl.col("at").max().over("csn") < datetime(2025, 7, 31, 23)).then(
            pl.col("at").max().over("csn")
        )
    )
    table = api.audit(frame, curves=True, **edited(AUDIT, {"columns.discharged": "left_at"}))
    stays = frame.unique("csn").filter(pl.col("admitted_at").dt.month() == 7)
    closed = stays.filter(pl.col("left_at").is_not_null() | pl.col("sepsis_at").is_not_null())
    july = table.filter(analysis="period", x=(date(2025, 7, 1) - date(1970, 1, 1)).days)
    share = july.filter(metric="event_share").row(0, named=True)
    still_open = table.filter(metric="open_stays")["estimate"].item()
    assert share["admissions"] == len(stays) - still_open == len(closed) < len(stays)
    assert share["estimate"] == pytest.approx(closed["sepsis_at"].count() / len(closed))


def test_without_discharges_the_stays_that_run_up_to_the_end_are_open():
    frame = cut(export(), date(2025, 8, 1))
    late = frame.filter(pl.col("at") > pl.max("at") - pl.duration(hours=12))
    found = api.audit(frame, **AUDIT).filter(metric="open_stays")["estimate"].item()
    assert found == late.filter(pl.col("sepsis_at").is_null())["csn"].n_unique() > 10


def test_a_stray_late_stay_is_no_outage():
    times = pl.col("admitted_at", "at", "sepsis_at") + timedelta(days=730)
    stray = export().head(5).with_columns(times, csn=pl.lit("stray"))
    table = api.audit(pl.concat([stray, export()]), **AUDIT)
    assert signals(table) == []
    assert api.verdicts(table)[0]["verdict"] == api.verdicts(audited())[0]["verdict"]


def test_a_stray_early_stay_does_not_move_the_baseline():
    times = pl.col("admitted_at", "at", "sepsis_at") - pl.duration(days=400)
    stray = export().head(5).with_columns(times, csn=pl.lit("stray"))
    table = api.audit(pl.concat([stray, export()]), **AUDIT)
    starts = [own.filter(metric="baseline_from")["estimate"].item() for own in (table, audited())]
    assert starts[0] == starts[1]


def test_a_site_with_no_outcomes_is_watched_and_not_judged(tmp_path):
    frame = export(scores=2).drop("sepsis_at")
    shared = shareable(edited(PRIVATE, {"columns.onset": None}), {"site": frame})
    memo = memo_of(shared)
    assert memo.headline == "Not judged: there are no outcomes" and not memo.tiles
    assert "alerts rose from" in memo.answers["Over time"]
    assert not {"auroc", "event_share"} & set(shared.estimates.filter(analysis="period")["metric"])
    publish(shared, tmp_path)
    (written,) = json.loads((tmp_path / "signals.json").read_text())
    assert (written["site"], written["model"], written["kind"]) == ("site", "vendor", "scores")
    assert (tmp_path / "figures/over_time_scores_1.svg").exists()


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"sites.site.simulate.start": None}, "no dates"),
        ({"sites.site.simulate.days": 60}, "within the baseline"),
        ({"monitor.baseline": "2024-01-01"}, "under 28 days"),
        ({"monitor.every": "never"}, "turns it off"),
    ],
)
def test_one_line_says_why_a_site_is_not_watched(edits, reason):
    site = {"simulate": YEAR | {"admissions": 500}}
    config = PRIVATE | {"sites": {"site": site}, "columns": {}}
    shared = shareable(edited(config, edits | {"models.vendor.column": "vendor"}))
    assert reason in memo_of(shared).answers["Over time"] and shared.signals == []


def test_a_baseline_in_months_is_refused():
    with pytest.raises(InputError, match="it counts days"):
        api.audit(export(), **AUDIT, monitor={"baseline": 3})


@pytest.mark.parametrize("every", ["week", "month"])
def test_a_private_site_shares_no_count_and_no_small_period(every):
    audit = edited(AUDIT, {"columns.unit": "dept", "monitor.every": every})
    exact = api.audit(export(scores=2), curves=True, **audit).filter(periods.OWN)
    shared = shareable(PRIVATE | audit, {"site": export(scores=2)}).estimates.filter(periods.OWN)
    assert not any(shared[name].count() for name in ("admissions", "events", "basis", "behind"))
    keys = ["analysis", "subgroup", "policy", "versus", "metric", "x"]
    both = exact.join(shared, on=keys, nulls_equal=True).filter(metric="event_share")
    hidden, shown = (both.filter(pl.col("estimate_right").is_null() == on) for on in (True, False))
    assert len(hidden) and not shown["events"].is_between(1, 10).any()
    assert shown["estimate_right"].to_list() == [float(f"{v:.2g}") for v in shown["estimate"]]
    # Nor does a total give one, less the periods or the units that are shown.
    hidden, totals = hidden.filter(analysis="period"), shown.filter(subgroup="all").select("x")
    in_units = hidden.join(totals, on="x", how="semi")
    for sums in (hidden.group_by("subgroup"), in_units.group_by("x")):
        assert not sums.agg(pl.sum("events"))["events"].is_between(1, 10).any()


@pytest.mark.slow
@pytest.mark.parametrize("boundary", [{"source": "home", "target": "away"}, {"source": "away"}])
def test_a_fitted_model_and_its_remedies_follow_the_change(boundary, tmp_path):
    away = YEAR | {"channels": CHANNELS, "change": {"start": CHANGE, "event_rate": 3}}
    home = {"admissions": 900, "channels": CHANNELS}
    config = {
        "name": "year",
        "resamples": 40,
        "thorough": True,
        "sites": {"home": {"simulate": home}, "away": {"simulate": away}},
        "families": FAMILIES,
        "models": {"own": {"kind": "logistic", "features": "both"}},
        "boundaries": {"move": boundary | {"repeats": 1}},
    }
    shared = shareable(config)
    since = date.fromisoformat(shared.verdicts[0]["since"])
    recent = (simulate(Simulation(**away)).admissions["admitted"].dt.date() >= since).sum()
    rows = shared.estimates.filter(cohort="away", model="own", features="both", subgroup="all")
    assert rows.filter(analysis="remedy")["admissions"].max() < recent
    assert rows.filter(analysis="performance", metric="auroc")["estimate"].item() > 0.7
    assert rows.filter(metric="event_rate_lost")["high"].item() < 0  # more cases, more to win
    assert memo_of(shared).headline.startswith("After a change: ")
    publish(shared, tmp_path)


@pytest.mark.slow
def test_editing_monitor_or_adding_a_month_refits_nothing(tmp_path):
    (tmp_path / "months").mkdir()
    months = dict(
        export(scores=2).group_by(pl.col("at").dt.month().alias("month"), maintain_order=True)
    )
    *early, last = sorted(months)[:-1]
    for month in early:
        months[month].write_csv(tmp_path / f"months/{month[0]}.csv")
    config = PRIVATE | {"sites": {"site": {"path": "months"}}}

    def detected():
        run(tmp_path, config)
        found = json.loads((tmp_path / "results/year/signals.json").read_text())
        return [(own["kind"], own["detected"]) for own in found]

    before = detected()
    rules = {job.split("/")[0] for job in pending(tmp_path, config | {"monitor": {"baseline": 60}})}
    assert "watch" in rules and not rules & {"ingest", "features", "fit", "enrol", "freeze"}
    months[last].write_csv(tmp_path / "months/last.csv")
    assert before == detected() == [("scores", signals(audited(scores=2))[0]["detected"])]


@pytest.mark.slow
def test_a_small_validation_study():
    steady = [validate_monitoring.one_year("Nothing", 6000, seed) for seed in range(40)]
    assert sum(year["signals"] > 0 for year in steady) <= 2
    for planted in ("Scores raised by 20%", "Two-week outage"):
        years = [validate_monitoring.one_year(planted, 6000, seed) for seed in range(5)]
        assert all(year["right"] and year["error"] <= 10 for year in years)


def test_dates_change_nothing_else_in_a_simulated_hospital():
    dated, plain = (simulate(Simulation(**YEAR | {"start": start})) for start in (CHANGE, None))
    assert_frame_equal(dated.hours, plain.hours)
    assert_frame_equal(dated.admissions.drop("admitted"), plain.admissions.drop("admitted"))


def test_a_change_in_one_unit_is_signalled_in_its_name():
    there = (pl.col("dept") == "SICU") & (pl.col("at") >= CHANGE)
    frame = export().with_columns(risk=pl.col("risk") * pl.when(there).then(3).otherwise(1))
    (found,) = signals(api.audit(frame, **edited(AUDIT, {"columns.unit": "dept"})))
    assert (found["kind"], found["unit"]) == ("scores", "SICU")


def test_a_channel_that_goes_down_and_moves_the_scores_is_one_outage():
    down = pl.col("at").dt.date().is_between(CHANGE, CHANGE + timedelta(13))
    frame = export().with_columns(
        pulse=pl.when(~down).then(80), risk=pl.col("risk") * pl.when(down).then(0.3).otherwise(1)
    )
    (found,) = signals(api.audit(frame, **edited(AUDIT, {"columns.channels": {"HR": "pulse"}})))
    assert (found["kind"], found["start"], found["end"]) == ("outage", "2025-06-01", "2025-06-15")
    assert "HR" in found["size"]


def test_two_models_are_judged_from_the_later_change_and_share_the_false_signals():
    later = datetime(2025, 8, 1)
    rows = export(scores=2).with_columns(
        other=pl.col("risk") * pl.when(pl.col("at") >= later).then(2).otherwise(1)
    )
    two = edited(AUDIT, {"models.other": {"kind": "given", "column": "other", "threshold": 0.03}})
    table = api.audit(rows, **two, curves=True)
    (since,) = {own["since"] for own in api.verdicts(table)}
    assert 0 <= (date.fromisoformat(since) - later.date()).days <= 10

    def first_level(table):  # a CUSUM is given as a share of its limit
        charts = table.filter(pl.col("metric").str.starts_with("cusum"), model="vendor")
        return charts.filter(pl.col("estimate") > 0).sort("x", "metric")["estimate"][0]

    assert first_level(table) < first_level(api.audit(rows, **AUDIT, curves=True))
