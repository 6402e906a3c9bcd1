import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from crossward.stats import balance, calibration
from crossward.stats.resampling import bootstrap

RNG = np.random.default_rng(0)
ADMISSION = np.repeat(np.arange(500), 20)
SCORE = expit(RNG.normal(-2, 1, 10_000))
LABEL = RNG.random(10_000) < expit(0.7 * logit(SCORE) - 0.3)
WEIGHTS = bootstrap(np.arange(500), 3, RNG)


@pytest.mark.parametrize(("draw", "tolerance"), [(0, 1e-6), (2, 3e-3)])
def test_summary_equals_scikit_learn(draw, tolerance):
    found = {
        name: draws[draw]
        for name, draws in calibration.summary(SCORE, LABEL, ADMISSION, WEIGHTS).items()
    }
    weight = WEIGHTS[ADMISSION, draw].astype(float)
    line = LogisticRegression(C=np.inf, tol=1e-10).fit(logit(SCORE)[:, None], LABEL, weight)
    shifted = expit(logit(SCORE) + found["calibration_intercept"])
    assert found["calibration_slope"] == pytest.approx(line.coef_[0, 0], abs=tolerance)
    assert weight @ shifted == pytest.approx(weight @ LABEL, rel=tolerance)
    assert found["brier"] == pytest.approx(brier_score_loss(LABEL, SCORE, sample_weight=weight))
    assert found["observed_expected"] == pytest.approx(weight @ LABEL / (weight @ SCORE))


def test_net_benefit_equals_its_definition():
    model, always = calibration.net_benefit(np.array([0.1, 0.2]), SCORE, LABEL, ADMISSION, WEIGHTS)
    worth, weight = np.where(LABEL, 1, -0.25), WEIGHTS[ADMISSION, 1]
    assert model[1, 1] == pytest.approx(np.average(worth * (SCORE >= 0.2), weights=weight))
    assert always[1, 1] == pytest.approx(np.average(worth, weights=weight))


def test_propensity_equals_scikit_learn_and_balances():
    rng = np.random.default_rng(1)
    in_source = np.arange(4000) < 2000
    covariates = rng.normal(size=(4000, 3)) + np.outer(in_source, [0.5, -0.3, 0])
    weights = bootstrap(np.arange(4000), 2, rng)
    found = balance.propensity(covariates, in_source, weights)
    scaled = (covariates - covariates.mean(0)) / covariates.std(0)
    fit = LogisticRegression(C=1, tol=1e-10).fit(scaled, in_source, weights[:, 2].astype(float))
    assert found[:, 2] == pytest.approx(fit.decision_function(scaled), abs=1e-5)
    odds = balance.trimmed_odds(found[2000:], weights[2000:], 0.01)[:, 0]
    assert odds.max() == pytest.approx(np.exp(np.quantile(found[2000:, 0], 0.99)))
    sides = covariates[:2000], covariates[2000:]
    assert balance.standardised_differences(*sides).max() > 0.4
    assert balance.standardised_differences(*sides, odds).max() < 0.06
