"""Looking back within a stay, without grouping by stay.

Each operation runs down a whole column and is masked where it would reach into the stay above.
No float is accumulated from row to row, so a value is the same to the last bit whatever comes
later in its stay, and whichever stays lie around it.
"""

from collections.abc import Callable

import polars as pl

Combine = Callable[[pl.Expr, pl.Expr], pl.Expr]


class Stays:
    """The hours of some whole admissions, and expressions that look back over them."""

    def __init__(self, hours: pl.DataFrame, admissions: pl.DataFrame) -> None:
        self.hours = hours.rechunk()
        self.admissions = admissions
        self._last: dict[str, pl.Expr] = {}
        self._row = self.keep(pl.int_range(pl.len(), dtype=pl.Int32))
        first = pl.col("admission").ne_missing(pl.col("admission").shift())
        self.rows_before = self.keep(self._rows_since(first))
        self._longest = self.hours.select(self.rows_before.max() + 1).item() or 1

    def evaluate(self, values: pl.Expr) -> pl.Series:
        return self.hours.with_columns(_values=values).get_column("_values")

    def keep(self, values: pl.Expr) -> pl.Expr:
        """The same values, worked out once however often they are used."""
        return pl.lit(self.evaluate(values))

    def fact(self, column: str) -> pl.Expr:
        """A column of the admissions table, at each hour."""
        table = self.admissions
        return pl.col("admission").replace_strict(table["admission"], table[column])

    def recorded(self, channel: str) -> pl.Expr:
        if channel in self.hours.columns:
            return pl.col(channel).cast(pl.Float32)
        return pl.repeat(None, pl.len(), dtype=pl.Float32)

    def last(self, channel: str) -> pl.Expr:
        """The channel's latest value in this stay."""
        if channel not in self._last:
            values = self.recorded(channel)
            seen = self._rows_since(values.is_not_null()) <= self.rows_before
            self._last[channel] = self.keep(pl.when(seen).then(values.forward_fill()))
        return self._last[channel]

    def since(self, happened: pl.Expr) -> pl.Expr:
        """Hours since it last happened in this stay; null if it has not."""
        rows = self.keep(self._rows_since(happened))
        return pl.when(rows <= self.rows_before).then(rows)

    def earlier(self, values: pl.Expr, hours: int) -> pl.Expr:
        """The value so many hours ago; null before the stay's first row."""
        return pl.when(self.rows_before >= hours).then(values.shift(hours))

    def window(self, values: pl.Expr, hours: int | None, combine: Combine) -> pl.Expr:
        """Combine the last `hours` values (None: all so far), in log2(hours) steps.

        `combine` must return its first argument where the second is null.
        """
        if hours is None:  # further doublings would only add nulls
            hours = 1 << (self._longest - 1).bit_length()
        if hours == 1:
            return self.keep(values)
        half = self.window(values, hours // 2, combine)
        both = combine(half, self.earlier(half, hours // 2))
        return self.keep(combine(both, self.earlier(values, hours - 1)) if hours % 2 else both)

    def total(self, values: pl.Expr, hours: int | None) -> pl.Expr:
        """The sum of the last `hours` values, with null as 0."""
        return self.window(values.fill_null(0), hours, lambda a, b: a + b.fill_null(0))

    def count(self, events: pl.Expr, hours: int | None) -> pl.Expr:
        """`total` for whole numbers, where a running sum is exact, and quicker."""
        events = self.keep(events.cast(pl.Int64))
        running = self.keep(events.cum_sum())
        return running - (running - events).gather(self._row - self.span(hours) + 1)

    def span(self, hours: int | None) -> pl.Expr:
        """How many of the last `hours` rows lie within the stay."""
        return (self.rows_before + 1).clip(upper_bound=hours) if hours else self.rows_before + 1

    def _rows_since(self, happened: pl.Expr) -> pl.Expr:
        return self._row - pl.when(happened).then(self._row).forward_fill()
