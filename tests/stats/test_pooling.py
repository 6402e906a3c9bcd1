import numpy as np
import pytest
from scipy import stats

from crossward.stats.pooling import pool

# Colditz et al. 1994: treated ill, treated well, control ill, control well.
BCG = np.array(
    [
        *([4, 119, 11, 128], [6, 300, 29, 274], [3, 228, 11, 209], [62, 13536, 248, 12619]),
        *([33, 5036, 47, 5761], [180, 1361, 372, 1079], [8, 2537, 10, 619]),
        *([505, 87886, 499, 87892], [29, 7470, 45, 7232], [17, 1699, 65, 1600]),
        *([186, 50448, 141, 27197], [5, 2493, 3, 2338], [27, 16886, 29, 17825]),
    ]
)


@pytest.fixture(scope="module")
def trials():
    a, b, c, d = BCG.T
    return pool(np.log(a / (a + b) * (c + d) / c), 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))


def test_the_bcg_trials_give_the_known_answer(trials):
    found = trials.between, trials.mean, *trials.interval, *trials.prediction
    known = 0.313243, -0.714532, -1.108444, -0.320621, -2.009058, 0.579993
    assert found == pytest.approx(known, abs=1e-5)


def test_chances_agree_with_the_prediction_interval(trials):
    chances = [trials.chance_above(end) for end in (*trials.prediction, trials.mean)]
    assert chances == pytest.approx([0.975, 0.025, 0.5])


@pytest.mark.parametrize("seed", range(10))
def test_with_equal_variances_it_is_the_one_sample_t_interval(seed):
    figure = np.random.default_rng(seed).normal(size=7) * 10.0 ** (seed - 5)
    fit = pool(figure, np.full(7, figure.var() / 2))
    assert fit.between == pytest.approx(figure.var(ddof=1) - figure.var() / 2, rel=1e-5)
    assert fit.interval == pytest.approx(tuple(stats.ttest_1samp(figure, 0).confidence_interval()))


def test_sites_that_happen_to_agree_keep_their_sampling_error():
    fit = pool(np.full(3, 0.4), np.full(3, 0.03))
    assert (fit.between, fit.error) == pytest.approx((0, 0.1))
