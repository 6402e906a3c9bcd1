import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from crossward.stats.ranking import Ranking
from crossward.stats.resampling import bootstrap
from crossward.stats.weights import once


def rows(seed, decimals):
    rng = np.random.default_rng(seed)
    admission = np.sort(rng.integers(60, size=1500))
    label = rng.random(1500) < 0.15
    return rng, (rng.normal(size=1500) + label).round(decimals), label, admission


@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("whole_weights", [True, False])
def test_areas_equal_scikit_learn(decimals, whole_weights):
    rng, score, label, admission = rows(decimals, decimals)
    weights = bootstrap(np.arange(60), 140, rng) if whole_weights else rng.random((60, 141))
    auroc, auprc = Ranking(score, label, admission, 60).auroc_and_auprc(weights)
    for draw in range(0, 141, 10):
        weight = weights[admission, draw].astype(float)
        assert auroc[draw] == pytest.approx(
            roc_auc_score(label, score, sample_weight=weight), abs=1e-9
        )
        assert auprc[draw] == pytest.approx(
            average_precision_score(label, score, sample_weight=weight), abs=1e-9
        )


@pytest.mark.parametrize("seed", range(4))
def test_strata_compare_only_their_own_pairs(seed):
    rng, score, label, admission = rows(seed, seed)
    strata = rng.geometric(0.1, size=len(score))
    weights = rng.random((60, 2))
    weight = weights[admission, 1]
    pairs = np.outer(weight * label, weight * ~label) * (strata[:, None] == strata)
    wins = (score[:, None] > score) + (score[:, None] == score) / 2
    found = Ranking(score, label, admission, 60, strata=strata).auroc(weights)[1]
    assert found == pytest.approx((pairs * wins).sum() / pairs.sum(), abs=1e-12)


def test_silent_hours_are_left_out():
    _, score, label, admission = rows(0, 2)
    score[::3] = np.nan
    scored = ~np.isnan(score)
    found = Ranking(score, label, admission, 60).auroc(once(60))[0]
    assert found == pytest.approx(roc_auc_score(label[scored], score[scored]))


@pytest.mark.parametrize("label", [False, True])
def test_one_class_is_undefined(label):
    ranking = Ranking(np.arange(4.0), np.full(4, label), np.arange(4), 4)
    assert np.isnan(ranking.auroc_and_auprc(once(4))).all()
