"""The audit of given scores, against plain loops and planted truths."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from crossward import api
from crossward.compare.verdict import verdicts
from crossward.config.limits import Limits
from crossward.errors import InputError
from crossward.ledger import KEYS
from runs import export

COLUMNS = {"admission": "csn", "time": "scored_at", "onset": "sepsis_at", "unit": "dept"}
VENDOR = {"kind": "given", "column": "risk", "threshold": 0.03}
MOVE = {"move": {"source": "north", "target": "south"}}


def audit(north, south=None, models=None, **config):
    frames = {"north": north} | ({} if south is None else {"south": south})
    defaults = {"resamples": 200, "columns": COLUMNS, "boundaries": {} if south is None else MOVE}
    return api.audit(frames, models=models or {"vendor": VENDOR}, **defaults | config)


def one(table, metric, **keys):
    keys = {"model": "vendor", "subgroup": "all"} | keys
    return table.filter(metric=metric, **keys).row(by_predicate=pl.lit(True), named=True)


@pytest.fixture(scope="module")
def north():
    return export(admissions=3000, seed=1)


@pytest.fixture(scope="module")
def south():
    return export(admissions=6000, seed=2, score_shift=1.5)


@pytest.fixture(scope="module")
def table(north, south):
    return audit(north, south)


def test_headline_figures_equal_a_plain_loop(table, south):
    lead = (pl.col("sepsis_at") - pl.col("scored_at")).dt.total_hours()
    rows = south.with_columns(lead=lead).filter((pl.col("lead") > 0).fill_null(True))
    won = winnable = 0
    warned, septic, alerted, others = set(), set(), set(), set()
    for name, hours, risk in rows.select("csn", "lead", "risk").iter_rows():
        alert = risk >= 0.03
        if hours is None:
            worth = -0.05
            others.add(name), alert and alerted.add(name)
        else:
            early, late = max((12 - hours) / 6, -0.05), 1 + (6 - hours) / 9
            worth = early if hours >= 6 else late
            septic.add(name), alert and hours <= 12 and warned.add(name)
        won, winnable = won + worth * alert, winnable + max(worth, 0)
    expected = {
        ("performance", "auroc"): roc_auc_score((rows["lead"] <= 6).fill_null(False), rows["risk"]),
        ("burden", "sensitivity"): len(warned) / len(septic),
        ("burden", "false_alarm_share"): len(alerted) / len(others),
        ("burden", "alerts_per_100_days"): 2400 * (rows["risk"] >= 0.03).mean(),
    }
    for (analysis, metric), value in expected.items():
        assert one(table, metric, analysis=analysis, cohort="south")["estimate"] == pytest.approx(
            value
        )
    frozen = one(table, "utility", analysis="performance", cohort="south", policy="frozen")
    assert frozen["estimate"] == pytest.approx(won / winnable)
    assert frozen["low"] < frozen["estimate"] < frozen["high"]


def test_the_parts_add_up_to_the_gap_and_name_the_planted_shift(table):
    parts = table.filter(
        pl.col("metric").is_in(["event_rate", "threshold", "separation"]), analysis="diagnosis"
    )
    assert parts["estimate"].sum() == pytest.approx(
        one(table, "utility_gap", policy="frozen")["estimate"]
    )
    (verdict,) = api.verdicts(table)
    assert verdict["blamed"] == ["threshold"]
    assert (verdict["worse_than_home"], verdict["remedy"]) == ("yes", "budget")


def test_the_budget_remedy_restores_the_alert_rate(table):
    at_home = one(table, "alerts_per_100_days", analysis="burden", cohort="north")["estimate"]
    budget = one(table, "alerts_per_100_days", analysis="remedy", policy="budget")
    assert budget["estimate"] == pytest.approx(at_home, rel=0.15)
    assert budget["admissions"] == 4000  # none of the local third


@pytest.mark.parametrize(
    ("limits", "verdict", "remedy"),
    [
        ({"min_sensitivity": 0.5}, "not met", "budget"),  # it warns that many, but is no use
        ({"max_false_alarm_share": 0.75, "min_utility": 0.1}, "not met", "budget"),
        ({"min_utility": 0.9}, "not met", None),
    ],
)
def test_limits(table, limits, verdict, remedy):
    (found,) = api.verdicts(table, **limits)
    assert (found["verdict"], found["remedy"]) == (verdict, remedy)


def test_a_limit_inside_the_interval_is_inconclusive(north):
    table = audit(north)
    found = one(table, "sensitivity", analysis="burden")["estimate"]
    assert [api.verdicts(table, min_sensitivity=0.3)[0][key] for key in ("verdict", "remedy")] == [
        "met",
        "frozen",
    ]
    assert api.verdicts(table, min_sensitivity=found)[0]["verdict"] == "inconclusive"


def test_a_picked_threshold_is_not_scored_where_it_was_picked(north):
    noise = north.with_columns(risk=np.random.default_rng(0).random(len(north)))
    found = audit(noise, models={"vendor": {"kind": "given", "column": "risk"}})
    utility = one(found, "utility", analysis="performance", policy="frozen")
    assert utility["admissions"] == 900 and utility["low"] <= 0


def test_models_are_compared_in_pairs_on_the_same_admissions(north):
    models = {"vendor": VENDOR, "doubled": VENDOR | {"column": "twice", "threshold": 0.06}}
    found = audit(north.with_columns(twice=2 * pl.col("risk")), models=models)
    found = found.filter(pl.col("policy").ne_missing("repicked"))
    for metric in ("auroc_difference", "utility_difference"):
        difference = one(found, metric, versus="doubled")
        assert (difference["low"], difference["high"], difference["admissions"]) == (0, 0, 3000)
    assert one(found, "utility_difference", versus="clock")["admissions"] == 900


def test_copies_of_a_patient_do_not_narrow_the_interval(north):
    few = north.filter(pl.col("csn").rank("dense") <= 800).with_columns(mrn="csn")
    copies = pl.concat(few.with_columns(pl.col("csn") + copy) for copy in "abc")
    once, thrice = (
        one(audit(frame, columns=COLUMNS | {"patient": "mrn"}), "auroc", analysis="performance")
        for frame in (few, copies)
    )
    assert (thrice["low"], thrice["high"]) == pytest.approx((once["low"], once["high"]))


@pytest.mark.parametrize("events", [0, 1])
@pytest.mark.parametrize("side", ["north", "south"])
def test_too_few_events_on_either_side(north, events, side):
    kept = north.drop_nulls("sepsis_at")["csn"].unique().sort()[:events]
    poor = north.filter(pl.col("sepsis_at").is_null() | pl.col("csn").is_in(kept.implode()))
    model = {"kind": "given", "column": "risk", "probability": True}
    found = audit(*((poor, north) if side == "north" else (north, poor)), models={"vendor": model})
    assert api.verdicts(found)[0]["verdict"] == "too little data"
    assert one(found, "auroc", analysis="performance", cohort=side)["note"] == "too little data"
    assert found.filter(pl.col("estimate").is_null(), pl.col("note").is_null()).is_empty()


def test_case_mix_is_withheld_where_cohorts_do_not_overlap(north):
    number = pl.col("csn").rank("dense") % 20
    young, old = north.with_columns(age=20 + number), north.with_columns(age=70 + number)
    explained = one(audit(young, old, columns=COLUMNS | {"age": "age"}), "gap_explained")
    assert explained["estimate"] is None and "overlap" in explained["note"]


def test_units_of_one_site_and_dates(north):
    boundaries = {
        "unit": {
            "source": {"site": "north", "unit": "MICU"},
            "target": {"site": "north", "unit": "SICU"},
        },
        "time": {
            "source": {"site": "north", "until": "2026-01-15"},
            "target": {"site": "north", "since": "2026-01-16"},
        },
    }
    found = audit(north, boundaries=boundaries).filter(metric="event_share")
    assert found["cohort"].to_list() == ["MICU", "SICU", "to 2026-01-15", "from 2026-01-16"]
    assert found["admissions"][2:].sum() == 3000


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            {"models": {"vendor": VENDOR | {"column": "points", "probability": True}}},
            "outside 0 to 1",
        ),
        (
            {"boundaries": {"b": {"source": "north", "target": {"site": "north", "unit": "SICU"}}}},
            "share admissions",
        ),
        ({"boundaries": {"b": {"source": {"site": "north", "unit": "sicu"}}}}, "no unit 'sicu'"),
    ],
)
def test_refusals(north, config, message):
    with pytest.raises(InputError, match=message):
        audit(north.with_columns(points=100 * pl.col("risk")), **config)


def test_a_threshold_is_found_for_limits_that_no_other_remedy_aims_at(table):
    (found,) = api.verdicts(table, min_sensitivity=0.4, max_alerts_per_100_days=150)
    assert (found["verdict"], found["remedy"][:10]) == ("not met", "threshold=")
    confirmed = one(table, "sensitivity", analysis="remedy_confirmation", policy=found["remedy"])
    assert confirmed["low"] >= 0.4


def test_the_order_of_the_rows_changes_no_verdict(table):
    (found,) = api.verdicts(table.sort("cohort", descending=True, maintain_order=True))
    assert found == api.verdicts(table)[0]
    assert {unit["beats_clock"] for unit in found["units"]} <= {"yes", "no", "unclear"}


def test_silence_meets_no_limit(north):
    found = audit(north, models={"vendor": VENDOR | {"threshold": 2}})
    assert api.verdicts(found, max_alerts_per_100_days=100)[0]["verdict"] == "not met"


def test_all_events_warned_is_not_certainty(north):
    found = audit(north, models={"vendor": VENDOR | {"threshold": 0}})
    warned = one(found, "sensitivity", analysis="burden")
    exact = binomtest(warned["events"], warned["events"]).proportion_ci(method="wilson")
    assert (warned["estimate"], warned["low"]) == pytest.approx((1, exact.low))


def test_models_that_score_different_hours_are_not_ranked_against_each_other(north):
    high = pl.when(pl.col("risk") > 0.02).then("risk")
    found = audit(
        north.with_columns(high=high),
        north.with_columns(high=pl.lit(None, pl.Float64)),
        models={"vendor": VENDOR, "other": VENDOR | {"column": "high"}},
    )
    at_home = found.filter(pl.col("policy").ne_missing("repicked"), cohort="north", versus="other")
    assert one(at_home, "auroc_difference")["note"] == "the two score different hours"
    assert one(at_home, "utility_difference")["estimate"] == 0
    assert api.verdicts(found)[1]["verdict"] == "too little data"


def test_a_subgroup_named_like_a_built_in_one_stays_apart(north):
    found = audit(north, columns=COLUMNS | {"subgroups": {"unit": "dept"}})
    assert {"unit=MICU", "own unit=MICU"} <= set(found["subgroup"])
    assert not found.select(*KEYS).is_duplicated().any()


def test_a_dearer_remedy_is_named_where_the_cheapest_is_not_confirmed(table):
    spoilt = (pl.col("analysis") == "remedy_confirmation") & (pl.col("policy") == "budget")
    changed = table.with_columns(low=pl.when(spoilt).then(-1.0).otherwise("low"))
    assert api.verdicts(changed)[0]["remedy"] == "repicked"


@pytest.mark.parametrize(("auroc", "advice"), [(0.01, ["drop orders"]), (-0.01, [])])
def test_a_family_is_dropped_only_if_the_rest_also_ranks_better(north, auroc, advice):
    found = audit(north)
    ablation = one(found, "auroc", analysis="performance") | {"analysis": "ablation"}
    rows = [
        ablation | {"features": features, "metric": metric, "estimate": value, "low": value / 2}
        for features, metric, value in (
            ("orders", "auroc", 0.7),
            ("without_orders", "utility_difference", 0.1),
            ("without_orders", "auroc_difference", auroc),
        )
    ]
    table = pl.concat([found, pl.DataFrame(rows, found.schema)])
    assert verdicts(table, Limits(), {"orders": "operational"})[0]["family_advice"] == advice
