"""Whole plans in memory: `thorough`, pooled sources, and what is stored of a cohort."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from crossward import api, catalogue, inline
from crossward.cohorts.records import Records
from crossward.load import validated
from crossward.plan import Plan
from crossward.store import MEMBERS
from runs import SMALL, edited, export

COLUMNS = {"admission": "csn", "time": "scored_at", "onset": "sepsis_at"}
VENDOR = {"vendor": {"kind": "given", "column": "risk", "threshold": 0.03}}


@pytest.fixture(scope="module")
def thorough():
    edits = {"thorough": True, "boundaries.move.repeats": 2, "models.own.fit.trees": 10}
    edits["sites.south.simulate.start"] = "2025-01-01"
    plan = Plan(validated(edited(SMALL, edits | {"sites.south.simulate.admissions": 1100}), "test"))
    return plan, inline.estimates(plan, inline.scored(plan, {}))


def test_every_question_is_asked_and_every_row_is_of_a_declared_metric(thorough):
    plan, table = thorough
    asked = {question for task in plan.tasks for question, _ in task.questions()}
    assert asked == set(catalogue.QUESTIONS)
    for analysis, name in table.select("analysis", "metric").unique().rows():
        assert catalogue.find(name, analysis), f"{name} would be withheld"


def test_no_two_metrics_have_one_name():
    names = [(metric.name, metric.only_in) for metric in catalogue.METRICS]
    assert len(set(names)) == len(names)


def test_thorough_leaves_each_family_out(thorough):
    aurocs = thorough[1].filter(analysis="ablation", cohort="south", metric="auroc")
    by_features = dict(aurocs.select("features", "estimate").rows())
    assert by_features["without_orders"] == by_features["vitals"] != by_features["without_vitals"]


def test_thorough_repeats_are_other_splits_and_have_no_interval(thorough):
    rows = thorough[1].filter(analysis="repeats", model="own", cohort="north", metric="utility")
    assert rows.filter(policy="frozen")["estimate"].n_unique() == 2 and not rows["low"].count()


def test_thorough_fills_from_the_future_on_the_test_part(thorough):
    rows = thorough[1].filter(model="own", cohort="north", subgroup="all", versus="honest")
    inflation = rows.filter(analysis="leakage_from_future", metric="auroc_inflation").row(
        0, named=True
    )
    aurocs = thorough[1].filter(model="own", cohort="north", subgroup="all", metric="auroc")
    leaky, honest = (
        aurocs.filter(analysis=name)["estimate"].item()
        for name in ("leakage_from_future", "performance")
    )
    assert inflation["admissions"] == 270 and inflation["estimate"] == pytest.approx(leaky - honest)
    assert leaky != honest


def test_thorough_draws_five_samples_of_each_size_that_fits_in_half(thorough):
    rows = thorough[1].filter(pl.col("x").is_not_null(), analysis="learning_curve")
    drawn = (
        rows.group_by("model", "policy").agg(pl.len(), pl.col("x").max()).sort("model", "policy")
    )
    assert drawn.rows() == [
        ("own", "repicked", 10, 500),
        ("own", "updated", 10, 500),
        ("vendor", "repicked", 10, 500),
    ]
    assert set(rows["admissions"]) == {550}


@pytest.fixture(scope="module")
def frames():
    """Their ids repeat from site to site."""
    sizes = {"north": 600, "south": 300, "east": 400}
    return {name: export(admissions=size, seed=size) for name, size in sizes.items()}


def test_a_pooled_source_is_its_sites_together(frames):
    boundaries = {"pooled": {"source": ["north", "south"], "target": "east"}}
    table = api.audit(frames, resamples=20, columns=COLUMNS, models=VENDOR, boundaries=boundaries)
    home = table.filter(model="vendor", cohort="north + south", analysis="performance")
    lead = (pl.col("sepsis_at") - pl.col("scored_at")).dt.total_hours()
    rows = pl.concat([frames["north"], frames["south"]]).filter((lead > 0).fill_null(True))
    label = rows.select((lead <= 6).fill_null(False)).to_series()
    assert home.filter(metric="auroc").select("estimate", "admissions").row(0) == pytest.approx(
        (roc_auc_score(label, rows["risk"]), 900)
    )


def test_splits_and_resamples_of_a_pool_keep_each_sites_share(frames):
    config = {
        "name": "pool",
        "sites": {name: {"path": name} for name in frames},
        "columns": COLUMNS,
        "models": VENDOR,
        "boundaries": {"pooled": {"source": ["north", "south"], "target": "east"}},
    }
    plan = Plan(validated(config, "test"))
    store, source = inline.scored(plan, frames), plan.places["pooled"][0]
    members = store.load(MEMBERS.format(place=source.folder)).collect()
    assert members.columns == ["cohort", "role", "site", "admission", "period", "fold"]
    assert set(members["role"]) == {"source"} and str(members["period"].min()) == "2026-01-01"
    tested = dict(members.filter(fold=-1)["site"].value_counts().rows())
    assert tested == pytest.approx({"north": 180, "south": 90}, abs=1)
    weights = Records(store, source, 50).weights
    assert set(weights[:600].sum(axis=0)) == {600} and np.ptp(weights[:300].sum(axis=0)) > 0
