import numpy as np
import pytest

from crossward.stats import resampling as r
from crossward.stats.weights import quantile

PATIENT = np.random.default_rng(0).permutation(np.arange(900) // 3)
EVENT = np.arange(900) < 30


@pytest.mark.parametrize(
    "assign",
    [
        lambda rng: r.bootstrap(PATIENT, 5, rng)[:, 3],
        lambda rng: r.folds(PATIENT, EVENT, 4, rng),
        lambda rng: r.hold_out(PATIENT, EVENT, 0.3, rng),
    ],
)
def test_a_patient_stays_whole(assign):
    given = assign(r.stream(0))
    assert len(set(given)) > 1
    assert all(len(set(given[patient == PATIENT])) == 1 for patient in range(300))


def test_splits_are_stratified():
    event = np.arange(1000) < 100
    held = r.hold_out(np.arange(1000), event, 0.3, r.stream(1))
    assert (held.sum(), held[event].sum()) == (300, 30)
    assert set(np.bincount(r.folds(np.arange(1000), event, 4, r.stream(1))[event])) == {25}


def test_more_resamples_extend_fewer():
    few, many = (r.bootstrap(np.arange(50), count, r.stream(0, "a")) for count in (5, 9))
    assert (many[:, :6] == few).all() and (many.sum(axis=0) == 50).all() and (few[:, 0] == 1).all()


def test_weighted_median_equals_the_median_of_repeats():
    rng = np.random.default_rng(2)
    values, weights = rng.normal(size=40), r.bootstrap(np.arange(40), 20, rng)
    values[:5] = np.nan
    expected = [np.nanmedian(np.repeat(values, count)) for count in weights.T]
    assert quantile(values, weights, 0.5) == pytest.approx(expected)


def test_an_interval_needs_nearly_all_resamples():
    draws = np.linspace(0, 1, 101)
    assert r.interval(draws) == pytest.approx(np.quantile(draws[1:], [0.025, 0.975]))
    draws[1:10] = np.nan
    assert np.isnan(r.interval(draws)).all()


def around(centre, spread, rng):
    return np.append(centre, rng.normal(centre, spread, 400))


def test_fieller_covers_a_known_ratio_and_may_be_unbounded():
    rng = np.random.default_rng(3)
    found = [
        r.fieller(around(rng.normal(2, 0.5), 0.5, rng), around(rng.normal(4, 0.8), 0.8, rng))
        for _ in range(600)
    ]
    assert 0.92 < np.mean([low < 0.5 < high for low, high in found]) < 0.98
    assert np.isnan(r.fieller(around(2, 0.5, rng), around(1, 0.8, rng))).all()


def test_simultaneous_intervals_cover_together():
    rng = np.random.default_rng(4)
    found = [
        r.simultaneous(np.stack([around(rng.normal(0, sd), sd, rng) for sd in (1, 2, 5)]))
        for _ in range(600)
    ]
    assert 0.92 < np.mean([((ends[:, 0] < 0) & (ends[:, 1] > 0)).all() for ends in found]) < 0.98
