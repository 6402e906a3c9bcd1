"""The mapped columns of one file, with the rows that belong to the site."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import polars as pl

from crossward.config.inputs import Site
from crossward.config.where import Match, Where
from crossward.errors import InputError
from crossward.sources.tabular import cells
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.files import OVERFLOW, Sheet, folded, readable
from crossward.sources.tabular.times import Times, day_month_order, times

LAST_SPREADSHEET_ROW = 2**20


class Table:
    """Once loaded, `frame` has `row` and `id`, and the file's cells under their positions."""

    def __init__(self, sheet: Sheet, site: Site, admission: str, time: str, where: Where) -> None:
        self.sheet, self.name, self.site = sheet, sheet.name, site
        self.admission, self.time, self.where = admission, time, where
        self.frame = pl.DataFrame()
        self._apart: dict[str, pl.Series] = {}  # channels' cells, spared each copy of `frame`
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
        return Column(self._cells(self.key(name), frame).alias(name), frame["row"], self.name)

    def times(self, column: Column) -> Times:
        found = times(column, self.site, order=self.date_order)
        if found.kind not in (None, "elapsed times"):
            self.date_order = self.date_order or day_month_order(column.values)
        return found

    def load(
        self, names: Iterable[str], *, facts: Sequence[str] = (), measures: Sequence[str] = ()
    ) -> None:
        """Read these columns. `facts` repeat from row to row, and `measures` are channels."""
        keys = {self.key(name) for name in [self.admission, *self.where, *names]}
        repeating, numeric = ({self.key(name) for name in group} for group in (facts, measures))
        frame = self._collect(keys, repeating - keys, numeric - keys - repeating)
        self._apart = {key: frame[key] for key in numeric - keys - repeating}
        self.frame = frame.drop(*self._apart).rechunk()
        del frame
        if self.sheet.first_row > 1 and self.frame["row"].max() == LAST_SPREADSHEET_ROW:
            raise InputError(
                f"{self.name} ends at a spreadsheet's last row, so it was probably cut short. "
                "Export it straight to CSV or Parquet."
            )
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

    def content(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Some of `frame`'s rows, with the channels' cells too."""
        return frame.with_columns(self._cells(key, frame) for key in self._apart)

    def keep_only(self, names: Iterable[str]) -> None:
        """Free the cells of every other column."""
        needed, self._apart = set(map(self.key, names)), {}
        kept = [values for values in self.frame if values.name in needed or values.name.isalpha()]
        self.frame = pl.DataFrame(kept)

    def _cells(self, key: str, frame: pl.DataFrame) -> pl.Series:
        if key in self._apart:
            values = self._apart[key]
            whole = len(values) == frame.height
            return values if whole else values.gather(frame["row"] - self.sheet.first_row)
        return frame[key].cast(pl.String) if frame[key].dtype == pl.Categorical else frame[key]

    def _collect(self, keys: set[str], repeating: set[str], numeric: set[str]) -> pl.DataFrame:
        """Text takes several times the memory of a code or a number, so convert as it streams."""
        scan = self.sheet.cells.with_row_index("row", self.sheet.first_row)
        with readable(self.name):
            schema = scan.collect_schema()
            text = {key for key in schema if schema[key] == pl.String}
            coded = sorted(repeating & text)
            plain = [] if self.site.decimal == "comma" else sorted(numeric & text)
            plain += [key for key in numeric if schema[key].is_numeric()]
            number = pl.col(plain).cast(pl.Float32, strict=False)
            frame = scan.select(
                "row",
                *sorted((keys | repeating | numeric) - {*coded, *plain}),
                *([pl.col(OVERFLOW).str.strip_chars() != ""] if OVERFLOW in schema else []),
                pl.col(coded).cast(pl.Categorical),
                number,
                (number.is_null() & pl.col(plain).is_not_null()).name.suffix("?"),
            ).collect(engine="streaming")
            if unusual := [key for key in plain if frame[f"{key}?"].any()]:
                frame = frame.with_columns(scan.select(unusual).collect(engine="streaming"))
        if OVERFLOW in schema and frame[OVERFLOW].any():
            raise InputError(
                f"{self.name}, row {frame['row'].filter(frame[OVERFLOW])[0]} has more cells than "
                "the header. Put quotes round any cell that holds the separator."
            )
        return frame.select("row", *sorted(keys | repeating | numeric))

    def _drop_layout(self) -> None:
        """Empty rows and repeats of the header are not data."""
        nameless = self.content(self.frame.filter(pl.col("id").is_null()))
        empty = pl.repeat(True, nameless.height, eager=True)
        for values in nameless.drop("row", "id"):
            if values.dtype in (pl.String, pl.Categorical):
                values = cells.text(Column(values, nameless["row"], self.name))
            empty &= values.is_null()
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


def _matches(column: Column, wanted: list[str] | Match, site: Site) -> pl.Series:
    words = cells.text(column)
    if isinstance(wanted, Match):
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
