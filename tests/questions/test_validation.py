"""Small seeded versions of the validation studies."""

import pytest

import validate_coverage
import validate_diagnosis
import validate_silent_running


@pytest.mark.slow
def test_each_planted_shift_is_named():
    found = validate_diagnosis.one_run(seed=1000, admissions=10_000)
    assert [result["planted"] for result in found if not result["right"]] == []
    assert len(found) == len(validate_diagnosis.PLANTS)


def test_intervals_cover_the_truth():
    (row,) = validate_coverage.coverage([100], repeats=150, resamples=150, admissions=30_000).rows()
    assert all(0.88 <= share <= 0.995 for share in row[1:])


def test_silent_running_decides_about_as_often_as_it_says():
    found = validate_silent_running.trials(runs=60, admissions=15_000)
    assert found["decided"].mean() == pytest.approx(found["stated"].mean(), abs=0.15)
