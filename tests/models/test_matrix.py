import numpy as np
import polars as pl
import pytest

from crossward.models import matrix
from crossward.models.matrix import Matrix


def test_rows_come_whole_across_files_frames_and_batches(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 5)).astype(np.float32)
    values[rng.random(values.shape) < 0.2] = np.nan
    frame = pl.DataFrame(values, list("abcde")).fill_nan(None)
    frame.select("a", "b").write_parquet(tmp_path / "first.parquet", row_group_size=100)
    monkeypatch.setattr(matrix, "BATCH_ROWS", 64)
    both = Matrix([pl.scan_parquet(tmp_path / "first.parquet"), frame.drop("a", "b")])
    assert both.columns == list("abcde")
    for rows in (np.arange(1000), np.sort(rng.integers(1000, size=50)), [999], []):
        np.testing.assert_array_equal(both.take(rows), values[rows])


@pytest.mark.parametrize("rows", [[2, 1], [-1], [3]])
def test_rows_out_of_order_or_range_are_refused(rows):
    with pytest.raises(ValueError, match="ascend"):
        Matrix([pl.DataFrame({"a": [1.0, 2, 3]})]).take(rows)


def test_parts_of_different_heights_are_refused():
    with pytest.raises(ValueError, match="same rows"):
        Matrix([pl.DataFrame({"a": [1.0]}), pl.DataFrame({"b": [1.0, 2]})])


@pytest.mark.parametrize("seed", range(5))
def test_a_part_may_come_site_by_site(monkeypatch, seed):
    monkeypatch.setattr("crossward.models.matrix.BATCH_ROWS", 17)
    rng = np.random.default_rng(seed)
    values = rng.random((100, 2), np.float32)
    sites = [
        pl.LazyFrame({"a": own}) for own in np.split(values[:, 0], np.sort(rng.choice(100, 4)))
    ]
    rows = np.flatnonzero(rng.random(100) < 0.6)
    assert np.array_equal(
        Matrix([sites, pl.DataFrame({"b": values[:, 1]})]).take(rows), values[rows]
    )
