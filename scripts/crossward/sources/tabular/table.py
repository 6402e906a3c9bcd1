"""The mapped columns of one file, with the rows that belong to the site."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import polars as pl

from crossward.config.inputs import Range, Site, Where
from crossward.errors import InputError
from crossward.sources.tabular import cells
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.files import OVERFLOW, Sheet, folded, readable
from crossward.sources.tabular.times import Times, day_month_order, times


class Table:
    """Once loaded, `frame` has `row` and `id`, and the file's cells under their positions."""

    def __init__(self, sheet: Sheet, site: Site, admission: str, time: str, where: Where) -> None:
        self.sheet, self.name, self.site = sheet, sheet.name, site
        self.admission, self.time, self.where = admission, time, where
        self.frame = pl.DataFrame()
        self.other_ids = pl.Series(dtype=pl.String)  # of admissions that `where` rules out
        self.date_order: str | None = None

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.sheet.header)

    def key(self, name: str) -> str:
        """Where a named column is in `frame`."""
        header = self.sheet.header
        places = [place for place, found in enumerate(header) if found == name]
        places = places or [i for i, found in enumerate(header) if folded(found) == folded(name)]
        if not places:
            raise no_column(name, [self])
        if len(places) > 1:
            raise InputError(f"{self.name} has several columns named {name!r}. Rename all but one.")
        return str(places[0])

    def column(self, name: str, frame: pl.DataFrame | None = None) -> Column:
        frame = self.frame if frame is None else frame
        return Column(frame[self.key(name)].alias(name), frame["row"], self.name)

    def times(self, column: Column) -> Times:
        found = times(column, self.site, order=self.date_order)
        if found.kind not in (None, "elapsed times"):
            self.date_order = self.date_order or day_month_order(column.values)
        return found

    def load(self, names: Iterable[str], *, compact: Sequence[str] = ()) -> None:
        """Read these columns. `compact` ones are held as Float32 where they are plain numbers."""
        keys = {self.key(name) for name in [self.admission, *self.where, *names]}
        self.frame = self._collect(keys, {self.key(name) for name in compact} - keys)
        ids = cells.text(self.column(self.admission))
        self.frame = self.frame.with_columns(id=ids)
        self._drop_layout()
        column = self.column(self.admission)
        column.refuse(
            self.frame["id"].str.contains(r"^\d[.,]\d+[Ee]\+\d+$"),
            "an id that a spreadsheet has rounded. Export the ids as text.",
        )
        self._select()

    def drop(self, unwanted: pl.Series) -> int:
        if count := int(unwanted.sum()):
            self.frame = self.frame.filter(~unwanted.fill_null(False))
        return count

    def _collect(self, keys: set[str], compact: set[str]) -> pl.DataFrame:
        """Text takes four times the memory of numbers, so convert as the file streams by."""
        scan = self.sheet.cells.with_row_index("row", self.sheet.first_row)
        with readable(self.name):
            schema = scan.collect_schema()
            plain = [
                key
                for key in sorted(compact)
                if schema[key].is_numeric()
                or (schema[key] == pl.String and self.site.decimal != "comma")
            ]
            number = pl.col(plain).cast(pl.Float32, strict=False)
            frame = scan.select(
                "row",
                *sorted((keys | compact) - set(plain)),
                *([OVERFLOW] if OVERFLOW in schema else []),
                number,
                (number.is_null() & (pl.col(plain).is_not_null())).name.suffix("?"),
            ).collect(engine="streaming")
            if unusual := [key for key in plain if frame[f"{key}?"].any()]:
                frame = frame.with_columns(scan.select(unusual).collect(engine="streaming"))
        if OVERFLOW in schema:
            beyond = frame[OVERFLOW].str.strip_chars() != ""
            if beyond.any():
                raise InputError(
                    f"{self.name}, row {frame['row'].filter(beyond)[0]} has more cells than the "
                    "header. Put quotes round any cell that holds the separator."
                )
        return frame.select("row", *sorted(keys | compact))

    def _drop_layout(self) -> None:
        """Empty rows and repeats of the header are not data."""
        nameless = self.frame.filter(pl.col("id").is_null())
        empty = pl.repeat(True, nameless.height, eager=True)
        for values in nameless.drop("row", "id"):
            column = Column(values, nameless["row"], self.name)
            empty &= (cells.text(column) if values.dtype == pl.String else values).is_null()
        header = self.sheet.header[int(self.key(self.admission))]
        self.drop(
            self.frame["row"].is_in(nameless["row"].filter(empty).implode())
            | (self.frame["id"].str.strip_prefix("\ufeff") == header)
        )

    def _select(self) -> None:
        ids = self.frame["id"]
        for name, wanted in self.where.items():
            column = self.column(name)
            chosen = _matches(column, wanted, self.site).fill_null(False)
            if self.frame.height and not chosen.any():
                found = cells.text(column).drop_nulls().unique().sort().head(6)
                raise InputError(
                    f"{self.name}: no row's {name} matches `where`. "
                    f"Its values include: {', '.join(found)}."
                )
            self.drop(~chosen)
        if self.where:
            ids = ids.drop_nulls().unique()
            self.other_ids = ids.filter(~ids.is_in(self.frame["id"].unique().implode()))


def _matches(column: Column, wanted: list[str] | Range, site: Site) -> pl.Series:
    words = cells.text(column)
    if isinstance(wanted, Range):
        number = cells.numbers(column, site.decimal)
        low = -float("inf") if wanted.min is None else wanted.min
        return number.is_between(low, float("inf") if wanted.max is None else wanted.max)
    spellings = [value.strip().lower() for value in wanted]
    return (
        words.str.to_lowercase()
        .str.strip_suffix(".0")
        .is_in([spelling.removesuffix(".0") for spelling in spellings])
    )


def no_column(name: str, tables: Sequence[Table]) -> InputError:
    header = list(dict.fromkeys(c for table in tables for c in table.sheet.header if c))
    by_fold = {folded(found): found for found in header}
    close = get_close_matches(folded(name), list(by_fold), n=1, cutoff=0.7)
    hint = (
        f"Did you mean {by_fold[close[0]]!r}?" if close else f"It has: {', '.join(header)[:200]}."
    )
    files = " or ".join(dict.fromkeys(table.name for table in tables))
    return InputError(f"No column {name!r} in {files}. {hint} Map the right name under `columns`.")
