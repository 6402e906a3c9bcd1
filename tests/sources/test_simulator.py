from functools import cache

import numpy as np
import polars as pl
import pytest
import xgboost
from polars.testing import assert_frame_equal
from pydantic import ValidationError
from scipy.special import logit
from scipy.stats import ks_2samp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from crossward.config.alerts import Utility
from crossward.config.channels import dictionary
from crossward.config.simulation import Simulation
from crossward.schemas import ADMISSIONS, FLOW, HOURS
from crossward.sources.simulated import vendor
from crossward.sources.simulated.charting import Readings
from crossward.sources.simulator import VENDOR, simulate
from crossward.stats.utility import best_threshold, gains

CHANNELS = ["HR", "O2Sat", "Temp", "Resp", "Lactate"]
SEPTIC = pl.col("onset").is_not_null()
POSITIVE = (pl.col("hour") >= pl.col("onset") - 6).fill_null(False)


@cache
def hospital(**settings):
    return simulate(Simulation(**{"admissions": 15000, "channels": CHANNELS, **settings}))


def rows(site):
    return site.hours.join(site.admissions, on="admission").with_columns(positive=POSITIVE)


def scores_and_gains(site):
    table = rows(site)
    to_onset = (table["onset"] - table["hour"]).to_numpy()
    return table[VENDOR].to_numpy(), gains(to_onset, Utility()), table["admission"].to_numpy()


def utility(site, picked_at, weights=None):
    threshold = best_threshold(*scores_and_gains(picked_at)[:2])
    score, gain, admission = scores_and_gains(site)
    gain = gain if weights is None else gain * weights[admission]
    return gain[score >= threshold].sum() / gain.clip(0).sum()


def per_admission(site):
    return (
        rows(site)
        .group_by("admission", maintain_order=True)
        .agg(
            pl.col("onset", "age", "hours_in_hospital").first(),
            pl.col("HR", "Temp", VENDOR).mean(),
            length=pl.len(),
            tests=pl.col("Lactate").count(),
            male=pl.col("sex").first() == "male",
            medical=pl.col("unit").first() == "MICU",
            surgical=pl.col("unit").first() == "SICU",
        )
    )


def assert_same_distributions(first, second):
    for column in first.drop("admission", "onset").columns:
        samples = [table[column].drop_nulls().cast(pl.Float64) for table in (first, second)]
        assert ks_2samp(*samples, method="asymp").pvalue > 0.001, column


def test_the_tables_follow_the_schemas():
    site = simulate(Simulation(admissions=500), "north")
    assert site.admissions.schema == ADMISSIONS
    assert site.admissions["id"].is_sorted() and site.admissions["id"].is_unique().all()
    assert set(site.admissions["unit"]) == {"MICU", "SICU", "unrecorded"}
    channels = dict.fromkeys(dictionary(), pl.Float32)
    assert site.hours.schema == {**HOURS, **channels, VENDOR: pl.Float64}
    assert site.hours["admission"].rle().struct["value"].to_list() == list(range(500))
    counted = pl.int_range(1, pl.len() + 1).over("admission")
    assert site.hours.select((pl.col("hour") == counted).all()).item()
    assert site.flow.schema == FLOW
    assert site.flow.drop("reason").rows() == [("north", "read", 500, site.hours.height, False)]


@pytest.mark.parametrize("settings", [{}, {"physiology": 3, "precision": 2, "case_mix": -3}])
def test_values_are_possible_and_agree_with_each_other(settings):
    hours = simulate(Simulation(**settings)).hours
    for name, channel in dictionary().items():
        values = hours[name].drop_nulls()
        assert len(values) and values.is_between(*channel.possible).all(), name
    assert ((hours["SBP"] > hours["MAP"]) & (hours["MAP"] > hours["DBP"])).all()
    assert hours[VENDOR].is_between(0, 1, closed="none").all()


@pytest.mark.parametrize("event_rate", [0, 1])
def test_one_admission(event_rate):
    site = simulate(Simulation(admissions=1, event_rate=event_rate))
    assert site.admissions["onset"].count() == event_rate


def test_septic_records_end_three_hours_after_onset():
    septic = per_admission(hospital()).filter(SEPTIC)
    assert (septic["length"] == septic["onset"] + 3).all()


def test_the_seed_alone_decides_the_values():
    whole = simulate(Simulation(admissions=200, seed=5)).hours
    part = simulate(Simulation(admissions=200, seed=5, channels=["pH", "SBP"])).hours
    assert_frame_equal(part, whole.select("admission", "hour", "SBP", "pH", VENDOR))
    assert not simulate(Simulation(admissions=200, seed=6)).hours.equals(whole)


def test_an_unknown_channel_is_refused():
    with pytest.raises(ValidationError, match="did you mean 'Lactate'"):
        Simulation(channels=["Lactat"])


def test_the_vendor_reads_only_what_that_stay_has_charted_so_far():
    hours = simulate(Simulation(admissions=20)).hours
    for admission in range(20):
        seen = hours.filter(pl.col("admission") == admission).head(1 + 2 * admission)
        readings = {}
        for name in vendor.SIGNS:
            taken = np.flatnonzero(seen[name].is_not_null().to_numpy())
            readings[name] = Readings(taken, seen[name].to_numpy()[taken])
        again = vendor.score(readings, seen["hour"].to_numpy(), 0)
        np.testing.assert_allclose(again, seen[VENDOR], rtol=1e-9)


def test_the_vendor_is_good_and_calibrated_and_the_clock_is_weak():
    table = rows(hospital()).gather_every(3)
    assert 0.83 < roc_auc_score(table["positive"], table[VENDOR]) < 0.87
    assert 0.5 < roc_auc_score(table["positive"], table["hour"]) < 0.6
    fit = LogisticRegression().fit(logit(table.select(VENDOR).to_numpy()), table["positive"])
    assert fit.coef_.item() == pytest.approx(1, abs=0.06)
    assert table[VENDOR].mean() == pytest.approx(table["positive"].mean(), rel=0.08)


def test_event_rate_changes_neither_group():
    usual, rare = per_admission(hospital()), per_admission(hospital(seed=1, event_rate=0.04))
    assert usual["onset"].is_not_null().mean() == pytest.approx(0.10, abs=0.008)
    assert rare["onset"].is_not_null().mean() == pytest.approx(0.04, abs=0.005)
    for group in (SEPTIC, ~SEPTIC):
        assert_same_distributions(usual.filter(group), rare.filter(group))


def test_case_mix_costs_utility_that_reweighting_restores():
    source, target = hospital(admissions=40000), hospital(admissions=40000, seed=1, case_mix=1)
    covariates = ["age", "hours_in_hospital", "male", "medical", "surgical"]
    at_source, at_target = (per_admission(site)[covariates].to_numpy() for site in (source, target))
    propensity = LogisticRegression(solver="newton-cholesky")
    propensity.fit(np.vstack([at_source, at_target]), np.repeat([0, 1], 40000))
    np.testing.assert_allclose(propensity.coef_[0], [0.05, 0.002, 0.2, -0.5, 0.9], rtol=0.25)
    weights = np.exp(propensity.decision_function(at_source))
    assert weights.mean() ** 2 / (weights**2).mean() > 0.3
    assert utility(source, source) - utility(target, source) > 0.08
    assert utility(source, source, weights) == pytest.approx(utility(target, source), abs=0.03)


def test_case_mix_changes_nothing_among_like_patients():
    alike = pl.col("surgical") & pl.col("age").is_between(68, 76)
    usual, mixed = (
        per_admission(site).filter(alike).drop("age", "male", "hours_in_hospital")
        for site in (hospital(admissions=40000), hospital(admissions=40000, seed=1, case_mix=1))
    )
    rates = [table["onset"].is_not_null().mean() for table in (usual, mixed)]
    assert rates[0] == pytest.approx(rates[1], abs=0.015)
    for group in (SEPTIC, ~SEPTIC):
        assert_same_distributions(usual.filter(group), mixed.filter(group))


def test_precision_adds_only_decimals():
    usual, fine = hospital(), hospital(precision=1)
    assert_frame_equal(usual.admissions.drop("age"), fine.admissions.drop("age"))
    assert (usual.admissions["age"] - fine.admissions["age"]).abs().max() <= 0.5
    for name in CHANNELS:
        assert usual.hours[name].is_null().equals(fine.hours[name].is_null())
        moved = (usual.hours[name] - fine.hours[name]).abs().max() / dictionary()[name].step
        assert moved == pytest.approx(0.5, abs=0.001)
    assert utility(fine, usual) == pytest.approx(utility(usual, usual), abs=0.01)


def test_precision_makes_the_site_identifiable():
    def site_auc(other):
        sites = (hospital(), other)
        table = np.vstack([site.hours[CHANNELS].gather_every(50)[:8000] for site in sites])
        label, held_out = np.repeat([0, 1], 8000), np.arange(16000) % 8000 >= 5000
        matrix = xgboost.DMatrix(table[~held_out], label[~held_out])
        probe = xgboost.train({"objective": "binary:logistic", "nthread": 1}, matrix, 30)
        return roc_auc_score(label[held_out], probe.inplace_predict(table[held_out]))

    assert site_auc(hospital(seed=1)) < 0.55
    assert site_auc(hospital(seed=1, precision=1)) > 0.9


def test_physiology_scales_only_the_signs_of_sepsis():
    usual, halved, none = (rows(hospital(physiology=each)) for each in (1, 0.5, 0))
    assert_frame_equal(usual.filter(~SEPTIC), halved.filter(~SEPTIC))
    assert_frame_equal(usual.select(pl.all().is_null()), halved.select(pl.all().is_null()))
    full, half, base = (
        table.filter("positive")["HR"].log().mean() for table in (usual, halved, none)
    )
    assert (half - base) / (full - base) == pytest.approx(0.5, abs=0.01)


def test_unconcerned_ordering_is_as_frequent_and_tells_nothing():
    usual, blind = rows(hospital()), rows(hospital(ordering=0))
    assert_frame_equal(hospital().admissions, hospital(ordering=0).admissions)
    assert blind["Lactate"].count() == pytest.approx(usual["Lactate"].count(), rel=0.05)

    def lift(table):
        taken = table["Lactate"].is_not_null()
        return taken.filter(table["positive"]).mean() / taken.filter(~table["positive"]).mean()

    assert lift(usual) > 2
    assert lift(blind) == pytest.approx(1, abs=0.15)
    rates = [table.filter("positive")["HR"].mean() for table in (usual, blind)]
    assert rates[0] == pytest.approx(rates[1], abs=0.5)


@pytest.mark.parametrize("shift", [{"physiology": 0.5}, {"ordering": 0}])
def test_a_lost_signal_costs_utility_that_no_threshold_restores(shift):
    assert utility(hospital(), hospital()) - utility(hospital(**shift), hospital(**shift)) > 0.1


def test_a_score_shift_costs_only_the_threshold():
    usual, shifted = hospital(), hospital(score_shift=1)
    assert_frame_equal(usual.hours.drop(VENDOR), shifted.hours.drop(VENDOR))
    moved = logit(shifted.hours[VENDOR].to_numpy()) - logit(usual.hours[VENDOR].to_numpy())
    np.testing.assert_allclose(moved, 1, atol=1e-6)
    assert utility(shifted, shifted) - utility(shifted, usual) > 0.08
