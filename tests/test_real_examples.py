"""Small versions of the examples on many sites and on a user's own model, on the real data."""

import os
from pathlib import Path

import pytest

from crossward import inline
from crossward.load import load
from crossward.paths import ROOT
from crossward.plan import Plan

DATA = os.environ.get("CROSSWARD_DATA")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DATA, reason="set CROSSWARD_DATA")]


def estimates(name, folder="", **overrides):
    overrides |= {"data": str(Path(DATA, folder)), "resamples": 20}
    plan = Plan(load([ROOT / "config/examples" / f"{name}.yaml"], overrides))
    table = inline.estimates(plan, inline.scored(plan, {}))
    return table.filter(metric="auroc", subgroup="all")


def at(table, cohort, model, analysis="performance"):
    return table.filter(analysis=analysis, cohort=cohort, model=model).row(0, named=True)


def test_two_hospitals_pooled_and_scored_on_a_third():
    pooled = {"source": {"site": ["A", "B"], "first": 1500}}
    table = estimates("two_sources", boundaries={"pooled": pooled})
    home, away = (at(table, cohort, "boosted") for cohort in ("A + B", "eicu_demo"))
    assert 850 < home["admissions"] <= 900 and home["estimate"] > 0.65 and away["events"] > 30


def test_each_region_left_out():
    table = estimates("eicu_regions", "eicu-demo")
    regions = [at(table, name, "logistic") for name in ("midwest", "south", "west", "northeast")]
    average, ahead = (at(table, name, "logistic", "pooled") for name in ("average", "next site"))
    assert average["events"] == sum(own["events"] for own in regions)
    assert ahead["low"] < average["low"] < average["estimate"] and average["estimate"] > 0.7


def test_a_random_forest_from_one_hospital_to_another():
    move = {"source": {"site": "A", "first": 2500}, "target": {"site": "B", "first": 2500}}
    table = estimates("random_forest", boundaries={"hospital": move})
    assert at(table, "B", "forest")["estimate"] > at(table, "B", "clock")["estimate"]
