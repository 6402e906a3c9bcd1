import json

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from crossward.config.learners import UPDATE, Learner
from crossward.errors import InputError
from crossward.models.fitted import Fitted, predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.models.sample import thin

LOGISTIC = Learner(kind="logistic")
BOOSTED = Learner(trees=30, depth=3, learning_rate=0.3, feature_share=0.7)
both_kinds = pytest.mark.parametrize("learner", [LOGISTIC, BOOSTED], ids=lambda each: each.kind)


def planted(size, base=-4, seed=0):
    """Values, true log-odds and labels. One column is noise, one constant, one all missing."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(size, 5)).astype(np.float32)
    truth = base + values[:, 0].astype(float) - 0.7 * values[:, 1]
    values[rng.random(size) < 0.3, 2] = np.nan
    values[:, 3:] = 0.1, np.nan
    return values, truth, rng.random(size) < expit(truth)


def as_matrix(values):
    return Matrix([pl.DataFrame(values, list("abcde"))])


def fit(values, label, learner, seed=0, **options):
    return train(as_matrix(values), np.arange(len(label)), label, learner, seed=seed, **options)


@pytest.mark.parametrize("penalty", [None, 50])
def test_logistic_equals_scikit_learn(penalty):
    values, _, label = planted(3000, base=-2)
    values[:, 0] = values[:, 0] * 20 + 100
    oracle = make_pipeline(
        SimpleImputer(keep_empty_features=True),
        StandardScaler(),
        LogisticRegression(C=1 / (penalty or 1), solver="newton-cholesky", tol=1e-12),
    ).fit(values.astype(float), label)
    (model,) = fit(values, label, Learner(kind="logistic", penalty=penalty))
    expected = oracle.decision_function(values.astype(float))
    np.testing.assert_allclose(model.log_odds(values), expected, atol=1e-6)


@both_kinds
@pytest.mark.parametrize("max_rows", [6000, 40_000])  # the first thins the positives too
def test_scores_from_a_thinned_sample_are_probabilities(learner, max_rows):
    values, _, label = planted(150_000)
    (model,) = fit(values, label, learner.model_copy(update={"max_rows": max_rows}))
    fresh, truth, _ = planted(50_000, seed=1)
    risk = expit(model.log_odds(fresh))
    assert risk.mean() == pytest.approx(expit(truth).mean(), rel=0.06)
    assert np.corrcoef(risk, expit(truth))[0, 1] > 0.9


@pytest.mark.parametrize("learner", [LOGISTIC, UPDATE], ids=lambda each: each.kind)
def test_a_correction_learns_what_the_offset_lacks(learner):
    values, truth, label = planted(40_000, base=-3)
    offset = truth + 0.7 * values[:, 1] + 1.5
    (model,) = fit(values, label, learner, offset=offset)
    correction = model.log_odds(values)
    assert expit(offset + correction).mean() == pytest.approx(label.mean(), rel=0.05)
    assert np.corrcoef(correction, values[:, 1])[0, 1] < -0.9
    assert abs(np.corrcoef(correction, values[:, 0])[0, 1]) < 0.2


@both_kinds
def test_a_folds_model_never_sees_that_fold(learner):
    values, _, label = planted(6000, base=-2)
    folds = np.arange(6000) % 3
    before = fit(values, label, learner, folds=folds)
    values[folds == 1] *= 3
    after = fit(values, label ^ (folds == 1), learner, folds=folds)
    assert [a == b for a, b in zip(before, after, strict=True)] == [False, False, True, False]


@both_kinds
def test_threads_change_nothing(learner):
    values, _, label = planted(40_000)
    folds = np.arange(40_000) % 3
    assert fit(values, label, learner, folds=folds) == fit(
        values, label, learner, folds=folds, threads=2
    )


@both_kinds
def test_a_saved_model_scores_the_same_and_keeps_ties(learner):
    values, _, label = planted(3000, base=-2)
    (model,) = fit(values, label, learner)
    loaded = Fitted.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    np.testing.assert_array_equal(loaded.log_odds(values), model.log_odds(values))
    assert set(loaded.log_odds(values[[7] * 13])) == {model.log_odds(values)[7]}


def test_each_row_is_scored_by_its_own_model(monkeypatch):
    values, _, label = planted(900, base=-1)
    models = fit(values, label, LOGISTIC, folds=np.arange(900) % 2)
    rows = np.arange(0, 900, 7)
    expected = [models[row % 3].log_odds(values[[row]])[0] for row in rows]
    monkeypatch.setattr("crossward.models.matrix.BATCH_ROWS", 100)
    assert predict(as_matrix(values), rows, models, rows % 3).tolist() == expected
    with pytest.raises(ValueError, match="columns"):
        predict(Matrix([pl.DataFrame(values, list("edcba"))]), rows, models)


def test_default_trees_learn_from_few_positive_hours():
    values, _, label = planted(2000)
    (model,) = fit(values, label, Learner())
    fresh, _, fresh_label = planted(20_000, seed=1)
    assert label.sum() < Learner().min_leaf * 2
    assert roc_auc_score(fresh_label, model.log_odds(fresh)) > 0.74


def test_logistic_settles_on_separable_data():
    values, _, _ = planted(2000)
    label = values[:, 0] > 1
    assert roc_auc_score(label, fit(values, label, LOGISTIC)[0].log_odds(values)) > 0.999


@both_kinds
def test_nothing_to_learn_from_is_refused(learner):
    values, _, _ = planted(100)
    with pytest.raises(InputError, match="training data has no positive hours"):
        fit(values, np.zeros(100, bool), learner)
    with pytest.raises(InputError, match="split has no positive hours"):
        fit(values, np.arange(100) == 0, learner, folds=np.arange(100) % 2)


@pytest.mark.parametrize("size", [1, 37, 5000])
def test_thinning_keeps_the_total_weight(size):
    rng = np.random.default_rng(0)
    among = rng.random(1000) < 0.6
    weight = thin(among, size, rng)
    assert weight[among].sum() == weight.sum() == among.sum()
    assert np.count_nonzero(weight) == min(size, among.sum())
