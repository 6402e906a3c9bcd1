"""The alarm as it rings, against a plain loop."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from math import ceil
from statistics import mean, median

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from crossward import api, inline
from crossward.alerting import Rule
from crossward.asking.subject import Subject
from crossward.cohorts.records import Records
from crossward.compare.matched import reached
from crossward.errors import InputError
from crossward.jobs.run import Run
from crossward.load import validated
from crossward.models.policy import Policy, Recipe
from crossward.replay.cases import cases
from crossward.stats.alerts import Timeline
from wards import COLUMNS, UNITS, audit, estimate, frame, invented

RULES = [(1, 0, 0), (2, 8, 1), (3, 0.5, 0), (1, 2, 2)]  # consecutive, mute, least warning


@pytest.fixture(scope="module", params=RULES, ids=str)
def case(request):
    consecutive, mute, least = request.param
    stays = invented(sum(map(int, request.param)))
    alerts = {"consecutive": consecutive, "mute": mute, "least_warning": least}
    table = audit(frame(stays), {"tiers": {"team": 7}}, alerts=alerts, workload={"beds": 24})
    heard = {stay.name: stay.sounded(6, consecutive, mute) for stay in stays}
    return stays, heard, table, alerts


def hours_of(stay):
    """Those that count: to the end, or to the last that holds anything from before onset."""
    if stay.onset is None:
        return range(1, ceil(stay.end / 60) + 1)
    return range(1, max(ceil(stay.onset / 60) - 1, ceil(stay.rows[-1][0] / 60)) + 1)


def check(table, analysis, expected, **keys):
    found = {metric: estimate(table, analysis, metric, **keys) for metric in expected}
    assert found == pytest.approx(expected)


def test_burden_and_treatment(case):
    stays, heard, table, alerts = case
    events = [stay for stay in stays if stay.onset]
    timely = {s.name: s.in_time(heard[s.name], alerts["least_warning"]) for s in events}
    warned = [s for s in events if timely[s.name]]
    count, right = sum(map(len, heard.values())), sum(len(s.in_time(heard[s.name])) for s in events)
    ahead = [s.treated - timely[s.name][0] for s in warned if s.treated is not None]
    assert 0 in ahead  # an alert at the very time of treatment is not before it
    expected = {
        "sensitivity": len(warned) / len(events),
        "false_alarm_share": mean(bool(heard[s.name]) for s in stays if not s.onset),
        "alerts_per_100_days": 2400 * count / sum(len(hours_of(s)) for s in stays),
        "alert_ppv": right / count,
        "alerts_per_true_alert": count / right,
        "lead_time": median(s.onset - timely[s.name][0] for s in warned) / 60,
        "warned_before_treatment": (len(warned) - sum(lead <= 0 for lead in ahead)) / len(events),
        "lead_over_treatment": median(ahead) / 60,
    }
    check(table, "burden", expected)
    first = [s.onset - own[0] for s in events if (own := s.in_time(heard[s.name]))]
    late = mean(lead < 60 * (alerts["least_warning"] or 1) for lead in first)
    check(table, "timing", {"too_late_share": late})


def test_utility_holds_in_the_hours_that_the_rule_does(case):
    stays, _, table, alerts = case
    won = winnable = 0
    for stay in stays:
        holding = {ceil(at / 60) for at in stay.sounded(6, alerts["consecutive"])}
        for hour in hours_of(stay):
            lead = stay.onset / 60 - hour if stay.onset else np.inf
            worth = max((12 - lead) / 6, -0.05) if lead >= 6 else 1 + (6 - lead) / 9
            won, winnable = won + worth * (hour in holding), winnable + max(worth, 0)
    check(table, "performance", {"utility": won / winnable})


def test_a_tier_is_the_same_rule_at_its_own_threshold(case):
    stays, _, table, alerts = case
    heard = [stay.sounded(7, alerts["consecutive"], alerts["mute"]) for stay in stays]
    rate = 2400 * sum(map(len, heard)) / sum(len(hours_of(stay)) for stay in stays)
    check(table, "burden", {"threshold": 7, "alerts_per_100_days": rate}, policy="tier=team")


def test_by_encounter(case):
    stays, heard, table, alerts = case
    event = [stay.onset is not None for stay in stays]
    cells = Counter(zip(event, (bool(heard[stay.name]) for stay in stays), strict=True))
    found, missed, false, quiet = (cells[a, b] for a in (True, False) for b in (True, False))
    before = [
        max((score for at, score, _ in s.rows if at < (s.treated or np.inf)), default=-99)
        for s in stays
    ]
    expected = {
        "auroc": roc_auc_score(event, [max(score for _, score, _ in s.rows) for s in stays]),
        "auroc_before_treatment": roc_auc_score(event, before),
        "sensitivity": found / (found + missed),
        "specificity": quiet / (quiet + false),
        "ppv": found / (found + false),
        "npv": quiet / (quiet + missed),
        "number_needed_to_evaluate": (found + false) / found,
    }
    for aim in (60, 90):
        for threshold in range(15, -5, -1):
            flagged = [
                s.onset is not None for s in stays if s.sounded(threshold, alerts["consecutive"])
            ]
            if 100 * sum(flagged) >= aim * sum(event):
                expected |= {f"threshold_at_{aim}": threshold, f"ppv_at_{aim}": mean(flagged)}
                break
    check(table, "encounter", expected)


def test_auroc_by_hour_before_treatment(case):
    highest = {}
    for stay in case[0]:
        for at, score, _ in stay.rows:
            if at < (stay.treated or np.inf):
                hour = ceil(at / 60)
                key = stay.name, hour, stay.onset is not None and stay.onset / 60 - hour <= 6
                highest[key] = max(score, highest.get(key, -np.inf))
    expected = roc_auc_score([key[2] for key in highest], [*highest.values()])
    check(case[2], "performance", {"auroc_before_treatment": expected})


@pytest.mark.parametrize("ahead", [0, 3, 12, 24])
def test_warned_so_far_ahead_and_by_chance(case, ahead):
    stays, heard, table, _ = case
    events = [stay for stay in stays if stay.onset]
    chance = sum(map(len, heard.values())) / sum(len(hours_of(stay)) for stay in stays)
    tries = [sum(s.onset - 60 * hour >= max(60 * ahead, 1) for hour in hours_of(s)) for s in events]
    expected = {
        "warned_ahead": mean(
            any(s.onset - at >= 60 * ahead for at in heard[s.name]) for s in events
        ),
        "warned_ahead_at_random": mean(1 - (1 - chance) ** count for count in tries),
    }
    check(table, "lead_time", expected, x=ahead)


@pytest.mark.parametrize("unit", UNITS)
def test_a_unit_counts_the_time_and_the_alerts_in_it(case, unit):
    stays, heard, table, alerts = case
    hours = 0
    for stay in stays:
        for hour in hours_of(stay):
            where = [own for at, _, own in stay.rows if ceil(at / 60) == hour]
            hours += mean(own == unit for own in where or [stay.unit_at(60 * hour)])
    there = {s.name: [at for at in heard[s.name] if s.unit_at(at) == unit] for s in stays}
    count = sum(map(len, there.values()))
    events = [s for s in stays if s.onset and s.unit_at(s.onset - 1) == unit]
    expected = {
        "alerts_per_100_days": 2400 * count / hours,
        "alert_ppv": sum(len(s.in_time(there[s.name])) for s in stays) / count,
        "sensitivity": mean(
            bool(s.in_time(heard[s.name], alerts["least_warning"])) for s in events
        ),
    }
    check(table, "burden", expected, subgroup=f"unit={unit}")
    days = (max(s.admitted for s in stays).date() - min(s.admitted for s in stays).date()).days + 1
    expected = {
        "ward_alerts_per_day": 24 * 24 * count / hours,
        "ward_alerts_per_shift": 24 * 12 * count / hours,
        "alerts_per_day": count / days,
        "repeat_share": 1 - sum(map(bool, there.values())) / count,
    }
    check(table, "workload", expected, subgroup=f"unit={unit}")


def test_the_hour_of_day(case):
    stays, heard, table, _ = case
    hours = Counter(
        (s.admitted + timedelta(minutes=at)).hour for s in stays for at in heard[s.name]
    )
    found = table.filter(analysis="hour_of_day").sort("x")["estimate"].to_list()
    assert found == pytest.approx([hours[hour] / hours.total() for hour in range(24)])


def test_the_sweep_and_the_remedies_use_the_same_rule(case):
    stays, _, table, alerts = case
    heard = [stay.sounded(5, alerts["consecutive"], alerts["mute"]) for stay in stays]
    rate = 2400 * sum(map(len, heard)) / sum(len(hours_of(stay)) for stay in stays)
    check(table, "sweep", {"alerts_per_100_days": rate}, x=5)
    halves = table.filter(policy="threshold=5", metric="false_alarm_share", subgroup="all")
    alerted = halves.filter(pl.col("analysis").str.starts_with("go_live"))["behind"].sum()
    assert alerted == sum(bool(own) for s, own in zip(stays, heard, strict=True) if not s.onset)
    same = table.filter(analysis="remedy_confirmation", metric="alerts_per_100_days")
    assert (
        same.filter(pl.col("policy").is_in(["frozen", "threshold=6"]))["estimate"].n_unique() == 1
    )


def test_apply_and_the_replay_sound_the_same_alerts(case, tmp_path):
    stays, heard, _, alerts = case
    vendor = {"vendor": {"kind": "given", "column": "risk", "threshold": 6, "tiers": {"team": 7}}}
    config = {"name": "n", "replay": True, "sites": {"ward": {"path": "x"}}, "columns": COLUMNS}
    plan = Run(validated(config | {"models": vendor, "alerts": alerts}, "test"))
    store, (shown,) = inline.scored(plan, {"ward": frame(stays)}), plan.replayed
    subject = Subject(Records(store, shown.place), shown.scorer)
    for own in cases(subject, plan.config.alerts):
        assert own.sounded.tolist() == [ceil(at / 60) for at in heard[own.facts["id"]]]

    saved = Policy.of(subject.rule, Recipe(column="risk"), model="m", cohort="c", policy="frozen")
    (tmp_path / "policy.json").write_text(saved.model_dump_json())
    applied = api.apply(tmp_path / "policy.json", frame(stays), columns=COLUMNS)
    found = [
        (name, round(60 * at)) for name, at in applied.filter("alert")["id", "alert_time"].rows()
    ]
    assert found == [(name, at) for name, own in heard.items() for at in own]
    team = sum(len(s.sounded(7, alerts["consecutive"], alerts["mute"])) for s in stays)
    assert applied["tier=team"].sum() == team


def timeline(stays):
    rows = [
        (i, ceil(at / 60) + 100 * i, at / 60, score)
        for i, s in enumerate(stays)
        for at, score, _ in s.rows
    ]
    return Timeline.of(*map(np.array, zip(*rows, strict=True)), np.ones(len(rows), bool))


@pytest.mark.parametrize("seed", range(5))
def test_a_longer_mute_or_run_never_adds_an_alert_to_a_stay(seed):
    scores = timeline(invented(seed, 60))
    counts = np.array(
        [
            [
                np.bincount(Rule(4, consecutive, mute).sounded(scores).stay, minlength=60)
                for mute in (0, 0.25, 1 / 3, 1, 4, 24)
            ]
            for consecutive in (1, 2, 3, 5)
        ]
    )
    assert (np.diff(counts, axis=0) <= 0).all() and (np.diff(counts, axis=1) <= 0).all()
    assert counts[-1, -1].sum() < counts[0, 0].sum() / 5


@pytest.mark.parametrize("seed", range(5))
def test_no_alert_depends_on_a_later_score(seed):
    scores, rule = timeline(invented(seed, 60)), Rule(4, 2, 3)
    whole, cut = rule.sounded(scores), rule.sounded(scores.take(scores.time <= 10))
    assert len(cut.time) and np.array_equal(cut.slot, whole.slot[whole.time <= 10])


def test_lower_is_riskier_mirrors_every_figure():
    rows, alerts = frame(invented(1)), {"consecutive": 2, "mute": 4}
    usual = audit(rows, alerts=alerts)
    mirrored = audit(
        rows.with_columns(-pl.col("risk")), {"direction": "lower", "threshold": -6}, alerts=alerts
    )
    is_level = pl.col("metric").str.starts_with("threshold") & (pl.col("model") == "vendor")
    assert_frame_equal(
        usual.filter(~is_level)[["estimate"]], mirrored.filter(~is_level)[["estimate"]]
    )
    assert_frame_equal(
        usual.filter(is_level).select(-pl.col("estimate")), mirrored.filter(is_level)[["estimate"]]
    )


def test_a_score_stands_for_as_long_as_it_is_valid():
    sparse = [
        replace(s, rows=[(at, 9.0 * (at % 180 == 0), "ED") for at in range(60, s.end, 480)])
        for s in invented(2)
    ]
    filled = [
        replace(
            s,
            rows=[
                (at + 60 * k, score, "ED")
                for at, score, _ in s.rows
                for k in range(5)
                if at + 60 * k < s.end
            ],
        )
        for s in sparse
    ]
    ends = {"columns": COLUMNS | {"discharged": None}}
    standing, copied = audit(frame(sparse), {"valid_for": 5}), audit(frame(filled))
    for analysis, metric in (("burden", "sensitivity"), ("burden", "lead_time")):
        assert estimate(standing, analysis, metric) == estimate(copied, analysis, metric)
    assert estimate(standing, "burden", "sensitivity") > estimate(
        audit(frame(sparse), **ends), "burden", "sensitivity"
    )


def test_a_models_own_rule_overrides_that_of_all():
    rows, shared = frame(invented(3)), {"alerts": {"consecutive": 2, "mute": 8}}
    own = audit(rows, {"alerts": {"mute": 0}}, **shared)
    alone = audit(rows, alerts={"consecutive": 2})
    assert estimate(own, "burden", "alerts_per_100_days") == estimate(
        alone, "burden", "alerts_per_100_days"
    )


def test_a_limit_on_treatment_needs_it_mapped():
    with pytest.raises(InputError, match=r"map `columns\.treated`"):
        audit(pl.DataFrame(), columns={}, limits={"min_warned_before_treatment": 0.2})


@pytest.fixture(scope="module")
def rivals():
    rows = frame(invented(4, 1200))
    noise = np.random.default_rng(0).normal(0, 3, len(rows)).round()
    models = {
        "vendor": {"kind": "given", "column": "risk", "threshold": 7},
        "keen": {"kind": "given", "column": "risk", "threshold": 4},
        "noisy": {"kind": "given", "column": "noisy", "threshold": 4},
    }
    return audit(rows.with_columns(noisy=pl.col("risk") + noise), models=models, resamples=200)


def test_a_model_that_only_alerts_more_is_no_better_on_a_level(rivals):
    assert estimate(rivals, "burden", "sensitivity_difference", versus="keen") < -0.05
    for metric in ("sensitivity_at_equal_rate", "alerts_at_equal_sensitivity"):
        row = rivals.filter(metric=metric, model="vendor", versus="keen")
        assert row.select("estimate", "low", "high").row(0) == pytest.approx((0, 0, 0))


def test_a_noisier_model_is_worse_on_a_level_although_it_warns_more(rivals):
    rows = rivals.filter(model="vendor", versus="noisy")
    assert rows.filter(metric="sensitivity_difference")["high"].item() < 0
    assert rows.filter(metric="sensitivity_at_equal_rate")["low"].item() > 0
    assert rows.filter(metric="alerts_at_equal_sensitivity")["high"].item() < 0


def test_a_level_between_two_thresholds_is_interpolated():
    rng = np.random.default_rng(0)
    rates, warns = np.sort(rng.random((2, 8, 30)), axis=1)
    goal = rng.uniform(rates[0], rates[-1])
    expected = [np.interp(goal[draw], rates[:, draw], warns[:, draw]) for draw in range(30)]
    assert reached(rates, warns, goal) == pytest.approx(expected)
    assert np.isnan(reached(rates, warns, goal + 1)).all()


def test_treatments_that_end_before_the_scores_do_are_refused():
    rows = frame(invented(1))
    cut = pl.when(pl.col("treated").dt.month() == 3).then("treated")
    with pytest.raises(InputError, match="treated has no treatment after 2026-03-3"):
        audit(rows.with_columns(treated=cut))


@pytest.mark.parametrize("years", [-1, 1, -120])
def test_one_mistyped_year_does_not_thin_the_alerts_of_a_day(years):
    stays = invented(3, 300)
    typed = replace(stays[0], admitted=stays[0].admitted + timedelta(days=365 * years))
    right, wrong = (
        estimate(audit(frame([first, *stays[1:]])), "workload", "alerts_per_day")
        for first in (stays[0], typed)
    )
    assert wrong == pytest.approx(right, rel=0.02)
