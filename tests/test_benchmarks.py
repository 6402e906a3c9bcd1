"""The baseline does the same work as Crossward, or its times would mean nothing."""

import numpy as np
import polars as pl
import pytest

import baseline
from crossward import api
from crossward.config.channels import dictionary
from crossward.config.families import built_in
from crossward.config.simulation import Simulation
from crossward.features.build import build
from crossward.sources.simulator import simulate

DATA = simulate(Simulation(admissions=150))
ROWS = DATA.hours.join(DATA.admissions, on="admission", maintain_order="left")


@pytest.mark.parametrize("name", built_in(dictionary())["full"].of)
def test_the_same_features(name):
    family = built_in(dictionary())[name]
    usual = baseline.features(
        ROWS.with_columns(male=pl.col("sex") == "male").to_pandas(), {name: family}
    )
    ours = build(DATA.hours, DATA.admissions, family, name)
    np.testing.assert_allclose(usual.to_numpy(), ours.to_numpy(), rtol=1e-4, atol=1e-4)


def test_the_same_metrics():
    rows = ROWS.select(stay="id", score="score:vendor", to_onset=pl.col("onset") - pl.col("hour"))
    usual = baseline.metrics(rows.to_pandas(), 0.03)
    ours = api.audit(
        ROWS.select("onset", admission="id", time="hour", risk="score:vendor"),
        resamples=20,
        outcome={"after_onset": "challenge"},
        models={"m": {"kind": "given", "column": "risk", "threshold": 0.03}},
    ).filter(
        pl.col("analysis").is_in(["performance", "burden"]),
        pl.col("policy").ne_missing("repicked"),
        model="m",
    )
    assert {name: ours.filter(metric=name)["estimate"].item() for name in usual} == pytest.approx(
        usual
    )
