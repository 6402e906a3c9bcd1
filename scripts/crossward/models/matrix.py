"""The features of a cohort: its families side by side, read a batch at a time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

BATCH_ROWS = 250_000


class _Stacked:
    """Frames one below another. A slice of their lazy union would read all those above it."""

    def __init__(self, frames: list[pl.LazyFrame]) -> None:
        self.frames = frames
        self.starts = [0, *accumulate(own.select(pl.len()).collect().item() for own in frames)]

    def between(self, start: int, stop: int) -> pl.DataFrame:
        return pl.concat(
            frame.slice(max(start - top, 0), min(stop, foot) - max(start, top)).collect()
            for frame, (top, foot) in zip(self.frames, pairwise(self.starts), strict=True)
            if top < stop and start < foot
        )


class Matrix:
    """Parts with the same rows: each a frame, or a list of its sites'. Missing values are NaN."""

    def __init__(self, parts: Sequence[pl.DataFrame | pl.LazyFrame | list[pl.LazyFrame]]) -> None:
        self._parts = [_Stacked(own if isinstance(own, list) else [own.lazy()]) for own in parts]
        self.columns = [name for part in self._parts for name in part.frames[0].collect_schema()]
        heights = {part.starts[-1] for part in self._parts}
        if len(heights) != 1 or len(set(self.columns)) != len(self.columns):
            raise ValueError("the parts of a matrix need the same rows and different columns")
        self.height: int = heights.pop()

    def take(self, rows: NDArray[np.integer]) -> NDArray[np.float32]:
        """The given rows, which must ascend."""
        values = np.empty((len(rows), len(self.columns)), np.float32)
        for place, batch in self.batches(rows):
            values[place] = batch
        return values

    def batches(self, rows: NDArray[np.integer]) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        """`take` in pieces: a slice of `rows`, and the values of those rows."""
        rows = np.asarray(rows, np.int64)
        if len(rows) and (rows[0] < 0 or rows[-1] >= self.height or (np.diff(rows) < 0).any()):
            raise ValueError(f"rows must ascend, from 0 to at most {self.height - 1}")
        start = 0
        while start < len(rows):
            stop = int(np.searchsorted(rows, rows[start] + BATCH_ROWS))
            first, wanted = int(rows[start]), rows[start:stop] - rows[start]
            pieces = [part.between(first, int(rows[stop - 1]) + 1)[wanted] for part in self._parts]
            frame = pl.DataFrame([column for piece in pieces for column in piece])
            yield slice(start, stop), frame.cast(pl.Float32).to_numpy(order="c")
            start = stop
