"""The mapped columns of one file, with the rows that belong to the site."""

from collections.abc import Iterable, Sequence
from copy import copy

import polars as pl

from crossward.config.columns import Columns
from crossward.config.tables import File, Role
from crossward.config.where import Where
from crossward.errors import InputError
from crossward.sources.tabular import cells, derived
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.filters import matches
from crossward.sources.tabular.sheet import OVERFLOW, Sheet, folded, readable
from crossward.sources.tabular.times import Kind, Times, day_month_order, times


class Table:
    """Once loaded, `frame` has the file's cells under their positions, and these columns.

    - `row` and `id`: the row's place in the file, and its stay's or patient's id.
    - `at`, `local`: in a timed table, its time and what the wall clock showed. Null where blank.
    - `admission`: once linked, the number of its stay.
    - `inside`: in a timed table, whether nothing has ruled the row out so far.
    """

    def __init__(
        self, role: Role, file: File, sheet: Sheet, columns: Columns, trusted: Sequence[str]
    ) -> None:
        stay, time = file.admission or columns.admission, file.time or columns.time
        self.sheet = derived.with_time(derived.with_id(sheet, stay), time)
        self.role, self.file, self.name, self.where = role, file, sheet.name, dict(file.where)
        self.id, self.time = derived.name_of(stay), derived.name_of(time)
        self.by_patient = self._is_by_patient(columns)
        if self.by_patient:
            self.id = file.patient or str(self.id if file.admission else columns.patient)
        self.key(self.id)
        self.holds_values = role in ("path", "predictions")
        long = file.long or columns.long
        self.long = (
            long if long and self.holds_values and (file.long or self.has(long.code)) else None
        )
        self.frame = pl.DataFrame()
        self.kind: Kind | None = None  # of its rows' times
        self.whole_days = False
        self.measures: dict[str, pl.DataFrame] = {}  # `index`, a row of `frame`, and `value`
        self.other_ids = pl.Series(dtype=pl.String)  # those that `where` rules out
        self._apart: dict[str, pl.Series] = {}  # channels' cells, spared each copy of `frame`
        self._trusted = set(map(folded, trusted))
        self._date_order: str | None = None

    @property
    def timed(self) -> bool:
        return "at" in self.frame

    def has(self, name: str) -> bool:
        return derived.has(self.sheet, name)

    def trusts(self, name: str) -> bool:
        return folded(name) in self._trusted

    def key(self, name: str) -> str:
        """Where a named column is in `frame`."""
        return derived.key(self.sheet, name)

    def column(self, name: str, frame: pl.DataFrame | None = None) -> Column:
        frame = self.frame if frame is None else frame
        return Column(self._cells(self.key(name), frame).alias(name), frame["row"], self.sheet)

    def times(self, column: Column) -> Times:
        found = times(column, self.file, order=self._date_order)
        dated = found.kind not in (None, "elapsed times") and column.values.dtype == pl.String
        if dated and not column.values.drop_nulls().head(1000).str.contains(r"^\d{4}").all():
            self._date_order = self._date_order or day_month_order(column.values)
        return found

    def passes(self, where: Where) -> pl.Series:
        chosen = pl.repeat(True, self.frame.height, eager=True)
        for name, wanted in where.items():
            chosen &= matches(self.column(name), wanted, self.file)
        return chosen

    def view(self, frame: pl.DataFrame) -> "Table":
        """This table with other rows."""
        other = copy(self)
        other.frame = frame
        return other

    def load(
        self, names: Iterable[str], *, facts: Sequence[str] = (), measures: Sequence[str] = ()
    ) -> None:
        """Read these columns. `facts` repeat from row to row, and `measures` are channels."""
        keys = {self.key(name) for name in [self.id, *self.where, *names]}
        repeating, numeric = ({self.key(name) for name in group} for group in (facts, measures))
        frame = self._collect(keys, repeating - keys, numeric - keys - repeating)
        self._apart = {key: frame[key] for key in numeric - keys - repeating}
        self.frame = frame.drop(*self._apart).rechunk()
        del frame
        runs = self.frame[self.key(self.id)].rle_id()  # a stay's rows mostly come together
        named = ids(
            self.column(self.id, self.frame.filter(runs.diff().fill_null(1) > 0)), self.file
        )
        self.frame = self.frame.with_columns(id=named.gather(runs))
        self._drop_layout()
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

    def _is_by_patient(self, columns: Columns) -> bool:
        patient, stay = columns.patient, derived.name_of(columns.admission)
        if self.file.patient or not patient:
            return bool(self.file.patient)
        if self.role == "patients" or folded(self.id) == folded(patient) != folded(stay):
            return True
        return not self.file.admission and not self.has(self.id) and self.has(patient)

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
            plain = [] if self.file.decimal == "comma" else sorted(numeric & text)
            plain += [key for key in numeric if schema[key].is_numeric()]
            plain = [] if self.file.missing else plain  # a declared value is matched as written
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
                f"{self.sheet.place(frame['row'].filter(frame[OVERFLOW])[0])} has more cells than "
                "the header. Put quotes round any cell that holds the separator."
            )
        return frame.select("row", *sorted(keys | repeating | numeric))

    def _drop_layout(self) -> None:
        """Empty rows and repeats of the header are not data."""
        nameless = self.content(self.frame.filter(pl.col("id").is_null()))
        empty = pl.repeat(True, nameless.height, eager=True)
        for values in nameless.drop("row", "id"):
            if values.dtype in (pl.String, pl.Categorical):
                values = cells.text(Column(values, nameless["row"], self.sheet))
            empty &= values.is_null()
        header = self.sheet.header[int(self.key(self.id))]
        self.drop(
            self.frame["row"].is_in(nameless["row"].filter(empty).implode())
            | (self.frame["id"].str.strip_prefix("\ufeff") == header)
        )

    def _select(self) -> None:
        """Apply `where`. A row that fails it but describes a chosen stay is `spare`."""
        everyone = self.frame["id"]
        self.frame = self.frame.with_columns(spare=pl.lit(False))
        for name, wanted in self.where.items():
            column = self.column(name)
            chosen = matches(column, wanted, self.file)
            if self.frame.height and not chosen.any():
                found = cells.text(column).drop_nulls().unique().sort().head(6)
                raise InputError(
                    f"{self.name}: no row's {name} matches `where`. "
                    f"Its values include: {', '.join(found)}."
                )
            spare = ~chosen & self._describes(column)
            self.frame = self.frame.with_columns(pl.col("spare") | spare).filter(chosen | spare)
        if self.where:
            ours = self.frame["id"].filter(~self.frame["spare"]).unique().implode()
            self.drop(self.frame["spare"] & ~self.frame["id"].is_in(ours).fill_null(False))
            everyone = everyone.drop_nulls().unique()
            self.other_ids = everyone.filter(~everyone.is_in(ours))

    def _describes(self, column: Column) -> pl.Series:
        """Rows of a kind that never has a time, as a form's first page is, are no other site's."""
        if self.role != "path":
            return pl.repeat(False, self.frame.height, eager=True)
        rows = pl.DataFrame({"kind": column.values, "time": cells.text(self.column(self.time))})
        return rows.select(pl.col("time").is_null().all().over("kind")).to_series()


def ids(column: Column, file: File) -> pl.Series:
    """Ids as text. R writes the id 100000 as 1e+05, and loses nothing; a spreadsheet rounds."""
    words = cells.text(cells.without_missing(column, file))
    if not words.str.contains("+", literal=True).any():
        return words
    column.refuse(
        words.str.contains(r"^\d[.,]\d+(E\+\d+|e\+(1[5-9]|[2-9]\d))$"),
        "an id that a spreadsheet has rounded. Export the ids as text.",
    )
    short = words.filter(words.str.contains(r"^\d(\.\d+)?e\+(0\d|1[0-4])$")).unique()
    return words.replace({word: f"{float(word):.0f}" for word in short})
