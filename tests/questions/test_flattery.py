"""What is missing, broken or trivial never makes a model look better."""

import numpy as np
import polars as pl
import pytest

from crossward import api
from crossward.disclosure.shareable import Shareable
from crossward.errors import InputError
from crossward.models.policy import Policy, Recipe
from crossward.report.lookup import Results
from crossward.report.summary import memos
from runs import shareable

VENDOR = {"kind": "given", "column": "risk", "threshold": 6}
LEAD = pl.col("onset") - pl.col("time")


def hospital(seed, stays=900, rate=0.15):
    """Hourly scores that rise in the 12 hours before most onsets."""
    rng = np.random.default_rng(seed)
    length, event = rng.integers(30, 60, stays), rng.random(stays) < rate
    table = pl.DataFrame(
        {
            "admission": np.arange(stays),
            "length": length,
            "event": event,
            "loud": rng.random(stays) < 0.8,
        }
    )
    rows = table.with_columns(
        time=pl.int_ranges(1, "length"), onset=pl.when("event").then("length")
    ).explode("time")
    rise = (pl.col("loud") & (LEAD <= 12)).fill_null(False)
    return rows.select(
        "admission", "time", "onset", risk=pl.Series(rng.normal(3, 1, len(rows))) + 4 * rise
    )


def shared(frames, model=VENDOR, **config):
    frames = frames if isinstance(frames, dict) else {"north": frames}
    source, *targets = frames
    settings = {
        "name": "check",
        "resamples": 100,
        "sites": {name: {"path": name, "public": True} for name in frames},
        "models": {"vendor": model},
        "boundaries": {"move": {"source": source, "target": targets}},
    }
    return shareable(settings | config, frames)


def said(found: Shareable):
    memo = memos(Results(found))[0]
    return " ".join([memo.headline, memo.standing, *memo.answers.values()])


def value(found, analysis, metric):
    rows = found.estimates.filter(analysis=analysis, metric=metric, model="vendor", subgroup="all")
    return rows.filter(pl.col("policy").ne_missing("repicked"))["estimate"][-1]


def test_unscored_stays_are_silent_and_the_scored_stand_beside():
    rows = hospital(1).with_columns(risk=pl.when(pl.col("admission") % 2 == 0).then("risk"))
    cases = (
        rows.drop_nulls("onset")
        .group_by("admission")
        .agg(warned=((pl.col("risk") >= 6) & (LEAD <= 12)).any(), scored=pl.col("risk").count() > 0)
    )
    found = shared(rows)
    assert value(found, "burden", "sensitivity") == pytest.approx(cases["warned"].mean())
    alone = cases.filter("scored")["warned"].mean()
    assert value(found, "scored_only", "sensitivity") == pytest.approx(alone)
    assert value(found, "coverage", "scored_admissions_share") == 0.5
    assert f"in scored stays alone, {alone:.0%}" in said(found)


@pytest.mark.parametrize(
    ("spoilt", "wrong"),
    [(pl.col("risk") * 100, "scale"), (12 - pl.col("risk"), "direction")],
    ids=["scale", "direction"],
)
@pytest.mark.parametrize("rate", [0.05, 0.4])
def test_scores_on_another_scale_or_reversed_meet_no_limit(spoilt, wrong, rate):
    frames = {"north": hospital(1, rate=rate), "south": hospital(2, rate=rate)}
    limits = {"limits": {"min_sensitivity": 0.6}}
    assert shared(frames, **limits).verdicts[0]["verdict"] == "met"
    found = shared(frames | {"south": frames["south"].with_columns(risk=spoilt)}, **limits)
    (verdict,) = found.verdicts
    assert value(found, "burden", "sensitivity") > 0.8
    assert (verdict["verdict"], verdict["limits"]) == ("not met", {"min_sensitivity": "not met"})
    assert verdict["looks_wrong"] == wrong and f"{wrong} looks wrong" in said(found)


@pytest.mark.parametrize("unscored", [0, 3])
def test_a_constant_score_is_no_better_than_always_alerting(unscored):
    rows = hospital(1, rate=0.25).with_columns(risk=pl.when(pl.col("time") > unscored).then(7.0))
    found = shared(rows)
    assert value(found, "performance", "utility") > 0
    assert value(found, "performance", "utility_over_always") == 0
    assert found.verdicts[0]["verdict"] == "not shown to beat always alerting"
    assert said(found).startswith("Not shown to be better than alerting on everyone")


def test_an_export_of_alerts_alone_is_not_taken_for_a_constant_score():
    rows = hospital(1).with_columns(risk=pl.when(pl.col("risk") >= 6.5).then(7.0))
    assert shared(rows, limits={"min_sensitivity": 0.6}).verdicts[0]["verdict"] == "met"


def test_the_window_and_the_utility_follow_the_horizon():
    rows = hospital(1).with_columns(risk=LEAD.is_between(13, 24).fill_null(False) * 7.0)
    found = shared(rows, outcome={"horizon": 24})
    leads = rows.select(lead=LEAD).drop_nulls()["lead"].to_numpy()
    worth = np.where(leads >= 24, np.maximum((48 - leads) / 24, -0.2), 1 + (24 - leads) / 36)
    won = worth[(leads >= 13) & (leads <= 24)].sum() / worth.clip(0).sum()
    assert value(found, "burden", "sensitivity") == 1 and value(found, "burden", "lead_time") == 24
    assert value(found, "performance", "utility") == pytest.approx(won)
    assert value(found, "performance", "auroc") == pytest.approx(0.75)
    assert found.verdicts[0]["verdict"] == "beats silence"
    own = shared(
        rows, outcome={"horizon": 24}, utility={"early": -48, "optimal": -24}
    ).config.utility
    assert (own.late, own.false_alarm) == (3, -0.05)
    kept = shared(rows, outcome={"horizon": 24}, alerts={"window": 12})
    assert value(kept, "burden", "sensitivity") == 0


def test_a_score_one_second_before_onset_is_called_too_late():
    rows = hospital(1).with_columns(pl.col("time") * 1.0, risk=0.0)
    last = (
        rows.drop_nulls("onset")
        .unique("admission")
        .with_columns(time=pl.col("onset") - 1 / 3600, risk=9.0)
    )
    rows, limits = pl.concat([rows, last]), {"min_sensitivity": 0.6}
    assert "Most warnings come too late to act on: 100% leave under 1 hour" in said(
        shared(rows, limits=limits)
    )
    found = shared(rows, limits=limits, alerts={"least_warning": 1})
    assert value(found, "burden", "sensitivity") == 0 and found.verdicts[0]["verdict"] == "not met"
    assert "too late" not in said(shared(hospital(1)))


@pytest.fixture(scope="module")
def aged(tmp_path_factory):
    """A policy whose one stage leans on age and heart rate, and not on sex."""
    family = {"provenance": "context", "features": [{"transform": n} for n in ("age", "male")]}
    stage = {"kind": "logistic", "columns": ["f:age", "f:male"], "fill": [60, 0], "intercept": -6}
    recipe = Recipe(families={"f": family}, stages=[stage | {"coefficients": [0.1, 0]}])
    file = tmp_path_factory.mktemp("policy") / "policy.json"
    saved = Policy(model="m", cohort="c", policy="frozen", threshold=0.6, mute=0, recipe=recipe)
    file.write_text(saved.model_dump_json())
    return file


def test_apply_refuses_an_input_that_the_model_reads_and_is_not_mapped(aged):
    rows = pl.DataFrame(
        {"admission": [1, 1, 2, 2], "time": [1, 2, 1, 2], "age": [80, 80, 40, 40], "HR": 80}
    )
    with pytest.raises(InputError, match="depend on `age`"):
        api.apply(aged, rows, columns={"channels": ["HR"]})
    applied = api.apply(aged, rows, columns={"age": "age", "channels": ["HR"]})
    assert applied["alert"].to_list() == [True, True, False, False]


def test_five_hundred_units_are_pooled_for_case_mix():
    frames = {
        name: hospital(seed).with_columns(
            unit=pl.format("u{}", (pl.col("admission") % 600).clip(0, 499)),
            age=pl.col("admission") % 50 + 30,
        )
        for seed, name in enumerate(("north", "south"))
    }
    table = api.audit(
        frames,
        resamples=20,
        columns={"unit": "unit", "age": "age"},
        models={"vendor": VENDOR},
        boundaries={"move": {"source": "north", "target": "south"}},
    )
    balanced = table.filter(pl.col("metric").str.starts_with("smd_before"))["metric"].to_list()
    assert balanced == ["smd_before:age", "smd_before:unit u499"]
    assert table["subgroup"].unique().str.starts_with("unit=").sum() == 500


def test_a_rule_that_can_never_hold_fails_its_limits():
    rows = hospital(1).with_columns(risk=pl.when(pl.col("time") == 20).then(9.0))
    found = shared(rows, alerts={"consecutive": 2}, limits={"min_sensitivity": 0.5})
    assert (found.verdicts[0]["verdict"], value(found, "burden", "sensitivity")) == ("not met", 0)


def test_no_model_beats_one_that_has_no_scores_and_each_memo_says_which_is_better():
    rows = hospital(1).with_columns(none=pl.lit(None, pl.Float64), noise=pl.col("risk").shuffle(0))
    models = {name: VENDOR | {"column": name} for name in ("risk", "none", "noise")}
    first, _, last = (memo.answers for memo in memos(Results(shared(rows, models=models))))
    assert first["Other models"] == "At an equal alert rate, it is better than noise."
    assert last["Other models"] == "At an equal alert rate, it is worse than risk."


def test_waiting_is_not_advised_where_the_source_gave_no_threshold():
    frames = {"north": hospital(1, stays=20), "south": hospital(2)}
    (verdict,) = shared(
        frames, VENDOR | {"threshold": None}, limits={"min_sensitivity": 0.5}
    ).verdicts
    assert (verdict["verdict"], verdict["silent_running"]) == ("too little data", None)


def test_the_first_screen_gives_the_load_of_each_tier():
    found = shared(hospital(1), VENDOR | {"tiers": {"watch": 3}})
    daily = found.estimates.filter(metric="ward_alerts_per_day", policy="tier=watch")[
        "estimate"
    ].item()
    assert daily > 300 and f"The watch tier sounds {daily:.1f} times a day" in said(found)


def test_an_alarm_that_only_follows_onsets_meets_no_limit_whatever_its_utility():
    late = hospital(1).with_columns(onset=pl.col("onset") - 4)
    late = late.with_columns(risk=9 * (LEAD <= 0).fill_null(False))
    table = api.audit(
        late, models={"vendor": VENDOR}, outcome={"after_onset": "challenge"}, resamples=50
    )
    overall = table.filter(model="vendor", subgroup="all", policy="frozen", analysis="performance")
    assert (
        overall.filter(pl.col("metric").is_in(["utility", "utility_over_always"]))["low"].min()
        > 0.02
    )
    assert api.verdicts(table, max_false_alarm_share=0.5)[0]["verdict"] == "not met"


def test_a_fitted_model_is_not_tested_on_patients_that_it_has_learnt():
    number = pl.col("admission")
    rows = hospital(1).with_columns(  # the first 200 patients stay once in each unit
        unit=pl.when(number % 2 == 0).then(pl.lit("East")).otherwise(pl.lit("West")),
        patient=pl.when(number < 400).then(number // 2).otherwise(number),
        HR=70 + 5 * pl.col("risk"),
    )
    east, west = ({"site": "north", "unit": unit} for unit in ("East", "West"))
    table = api.audit(
        {"north": rows},
        columns={"unit": "unit", "patient": "patient", "channels": ["HR"]},
        families={
            "pulse": {
                "provenance": "physiological",
                "features": [{"transform": "last", "channels": ["HR"]}],
            }
        },
        models={"own": {"kind": "logistic", "features": "pulse"}},
        boundaries={"move": {"source": east, "target": west}},
        resamples=20,
    )
    left_out = table.filter(metric="left_out_as_source_patients")
    judged = table.filter(analysis="performance", metric="auroc", model="own", subgroup="all")
    assert left_out["estimate"].item() == 200
    assert judged.filter(cohort=left_out["cohort"].item())["admissions"].item() == 250
