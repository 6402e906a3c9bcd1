"""One column's cells as text, numbers or yes/no."""

from dataclasses import dataclass, replace

import polars as pl

from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular.sheet import BLANKS, Sheet, as_text, folded
from crossward.sources.tabular.workbook import FAULTS, UNCALCULATED

YES, NO = ["1", "1.0", "1,0", "true", "t", "yes", "y"], ["0", "0.0", "0,0", "false", "f", "no", "n"]
GROUPED = r"^[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+{rest}$"  # 1,234,567


@dataclass(frozen=True)
class Column:
    """Cells that know where they came from, so that a refusal can say."""

    values: pl.Series
    rows: pl.Series
    sheet: Sheet

    def refuse(self, faulty: pl.Series, problem: str) -> None:
        if faulty.any():
            first = faulty.arg_true()[0]
            raise InputError(
                f"{self.sheet.place(self.rows[first])}: {self.values.name} is "
                f"{str(self.values[first])[:40]!r}, {problem}"
            )


def text(column: Column) -> pl.Series:
    """Trimmed text, null where blank. A whole number reads the same from any kind of file."""
    words = trimmed(column)
    if words.str.starts_with("#").any():
        column.refuse(
            words == UNCALCULATED,
            "a formula that was saved without its value. Open the workbook in Excel and save it.",
        )
        column.refuse(
            words.is_in(FAULTS) | words.str.contains("^#{4,}$"),
            "a spreadsheet's error. Correct it or, if it means a blank, list it under `missing`.",
        )
    return words


def trimmed(column: Column) -> pl.Series:
    values = column.values
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise InputError(
            f"{column.sheet.name}: {values.name} holds {values.dtype}. Export it as text."
        )
    words = pl.select(as_text(pl.lit(values), values.dtype).str.strip_chars()).to_series()
    blanks = [spelling for blank in BLANKS for spelling in (blank, blank.lower())]
    return blanked(words, words.is_in(blanks))


def blanked(values: pl.Series, where: pl.Series) -> pl.Series:
    return values.set(where.fill_null(False), None) if where.any() else values


def missing_values(column: Column, notation: Notation) -> list[str]:
    if isinstance(notation.missing, list):
        return notation.missing
    name = folded(column.values.name)
    return [v for key, values in notation.missing.items() if folded(key) == name for v in values]


def without_missing(column: Column, notation: Notation) -> Column:
    """Blank the cells that the config declares missing. `numbers` and `times` do so themselves."""
    declared, values = pl.Series(missing_values(column, notation), dtype=pl.String), column.values
    if declared.is_empty():
        return column
    if values.dtype.is_float():
        return replace(column, values=blanked(values, _among(values, declared)))
    words = trimmed(column)
    # A date stands for its whole day.
    days = words.str.replace(r"^(\d+[-/]\w+[-/]\d+)[T ].*", "${1}")
    found = _among(words.cast(pl.Float64, strict=False), declared).fill_null(False)
    for spelled in (words, days):
        found |= spelled.str.to_lowercase().is_in(declared.str.to_lowercase().implode())
    return replace(column, values=blanked(values, found))


def _among(values: pl.Series, declared: pl.Series) -> pl.Series:
    return values.is_in(declared.cast(values.dtype, strict=False).drop_nulls().implode())


def flags(column: Column) -> pl.Series:
    words = text(column).str.to_lowercase()
    column.refuse(~words.is_in(YES + NO), "not a yes or a no. Write 1 or 0.")
    return words.is_in(YES)


def numbers(column: Column, notation: Notation, *, bounds: bool = False) -> pl.Series:
    """With `bounds`, a laboratory's `<0.01` is 0.01."""
    column, decimal = without_missing(column, notation), notation.decimal
    if column.values.dtype.is_numeric() or column.values.dtype == pl.Boolean:
        parsed = column.values.cast(pl.Float64)
    else:
        words = text(column)
        parsed = words.cast(pl.Float64, strict=False)
        if decimal == "comma" or parsed.null_count() > words.null_count():
            words = blanked(words, words == "None").str.normalize("NFKC").str.replace("−", "-")
            words = words.str.replace(r"^[<>≤≥]=?\s*", "") if bounds else words
            words = words.str.replace_all(r"(\d)[\s'’](\d{3})", "$1$2")
            parsed = _with_points(column, words, decimal).cast(pl.Float64, strict=False)
            column.refuse(
                parsed.is_null() & words.is_not_null(),
                "not a number. Correct it or, if it means a blank, list it under `missing`.",
            )
            parsed = without_missing(replace(column, values=parsed), notation).values
    column.refuse(parsed.is_infinite(), "not a finite number. Correct it, or leave it blank.")
    return parsed.fill_nan(None)


def _with_points(column: Column, words: pl.Series, decimal: str | None) -> pl.Series:
    """Rewrite with a decimal point. Cells that can be read only one way settle the others."""

    def grouped(mark: str, other: str) -> pl.Series:
        return words.str.contains(GROUPED.format(mark=mark, rest=rf"(\{other}\d*)?"))

    has_comma, has_point = words.str.contains(",", literal=True), words.str.contains(r"\.")
    unsettled = words.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    by_commas, by_points = grouped(",", "."), grouped(".", ",")
    comma = ((has_comma & ~by_commas) | (by_points & ~unsettled)).fill_null(False)
    if decimal is None and has_comma.any():
        point = (has_point & ~by_points) | (by_commas & ~unsettled)
        if comma.any() == point.any():
            column.refuse(
                unsettled,
                "which can be read two ways. Set the site's `decimal` to point or comma.",
            )
        else:
            decimal = "comma" if comma.any() else "point"
    if decimal == "comma":
        comma |= unsettled.fill_null(False)
    as_comma = words.str.replace_all(".", "", literal=True).zip_with(by_points, words)
    as_point = words.str.replace_all(",", "", literal=True).zip_with(by_commas, words)
    return as_comma.str.replace(",", ".", literal=True).zip_with(comma, as_point)
