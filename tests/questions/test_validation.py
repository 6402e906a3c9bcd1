"""Small seeded versions of the validation studies."""

import pytest

import validate_coverage
import validate_diagnosis


@pytest.mark.slow
def test_each_planted_shift_is_named():
    found = validate_diagnosis.one_run(seed=1000, admissions=10_000)
    assert [result["planted"] for result in found if not result["right"]] == []
    assert len(found) == len(validate_diagnosis.PLANTS)


def test_intervals_cover_the_truth():
    (row,) = validate_coverage.coverage([100], repeats=150, resamples=150, admissions=30_000).rows()
    assert all(0.88 <= share <= 0.995 for share in row[1:])
