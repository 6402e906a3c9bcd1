"""What is known of each admission, from whichever of the site's files holds it."""

from collections.abc import Callable

import polars as pl

from crossward.config.columns import Columns
from crossward.errors import InputError
from crossward.schemas import COVARIATE, GROUP, UNRECORDED
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.limits import MAX_LEVELS
from crossward.sources.tabular.table import Table

Parse = Callable[[Column], pl.Series]
SEXES = {"f": "female", "female": "female", "woman": "female"}
SEXES |= {"m": "male", "male": "male", "man": "male"}


def fact_columns(columns: Columns) -> list[str]:
    """Every mapped column that describes an admission, other than its outcome."""
    units = columns.unit.values() if isinstance(columns.unit, dict) else [columns.unit]
    names = [columns.admitted, columns.discharged, columns.hospital_admitted, columns.patient]
    names += [*units, columns.age, columns.sex]
    names += [*columns.subgroups.values(), *columns.covariates.values()]
    return [name for name in dict.fromkeys(names) if name]


def distinct(table: Table, name: str) -> pl.DataFrame:
    """Each admission's different cells in a column, so that each is parsed only once."""
    key = table.key(name)
    frame = table.frame.lazy() if "at" in table.frame else table.frame.lazy().with_columns(at=0)
    return (
        frame.filter(pl.col("admission").is_not_null(), pl.col(key).is_not_null())
        .group_by("admission", key)
        .agg(pl.col("id").first(), pl.col("row", "at").min())
        .sort("row")
        .collect()
    )


def recorded(table: Table, name: str, parse: Parse) -> pl.DataFrame:
    """Each admission's different values, earliest first."""
    found = distinct(table, name)
    return in_order(found.with_columns(value=parse(table.column(name, found))))


def in_order(found: pl.DataFrame) -> pl.DataFrame:
    found = found.drop_nulls("value").sort("admission", "at", "value")
    return found.unique(["admission", "value"], keep="first", maintain_order=True)


def refuse_several(table: Table, name: str, found: pl.DataFrame) -> None:
    if (several := found.filter(pl.col("admission").is_duplicated())).height:
        raise InputError(
            f"{table.name}, rows {several['row'][0]} and {several['row'][1]}: admission "
            f"{several['id'][0]} has two values of {name}. Keep one, or give each stay its own id."
        )


def spread(found: pl.DataFrame, count: int, column: str = "value") -> pl.Series:
    """Each of `count` admissions' first value; null where it has none."""
    first = found.unique("admission", keep="first", maintain_order=True)
    everyone = pl.DataFrame({"admission": pl.int_range(count, dtype=pl.UInt32, eager=True)})
    return everyone.join(first, "admission", "left", maintain_order="left")[column]


def describe(
    homes: dict[str, Table], columns: Columns, count: int, flow: Flow
) -> dict[str, pl.Series]:
    """Unit, sex, age, subgroups and covariates, as first recorded in the rows that count."""

    def history(name: str, parse: Parse) -> pl.DataFrame:
        found = recorded(homes[name], name, parse)
        if "at" not in homes[name].frame:  # with no times, there is no first
            refuse_several(homes[name], name, found)
        return found

    def level(name: str | None, parse: Parse = levels) -> pl.Series:
        if name is None:
            return pl.repeat(UNRECORDED, count, eager=True)
        return spread(history(name, parse), count).fill_null(UNRECORDED)

    def number(name: str | None, parse: Callable[[Column, str | None], pl.Series]) -> pl.Series:
        if name is None:
            return pl.repeat(None, count, dtype=pl.Float64, eager=True)
        return spread(history(name, lambda found: parse(found, homes[name].site.decimal)), count)

    unit = level(None)
    if columns.unit:
        if isinstance(columns.unit, str):
            units = history(columns.unit, levels)
        else:
            marked = [
                history(name, cells.flags)
                .filter("value")
                .select("admission", "at", value=pl.lit(label))
                for label, name in columns.unit.items()
            ]
            units = in_order(pl.concat(marked))
        unit = spread(units, count).fill_null(UNRECORDED)
        movers = units.filter(pl.col("admission").is_duplicated())["admission"].n_unique()
        flow.noted("admissions that moved between units; the first is used", admissions=movers)
    codes = homes[columns.sex].site.sex_codes if columns.sex else {}
    sexes = SEXES | {code.lower(): sex for sex, code in codes.items()}
    return {
        "unit": unit,
        "sex": level(columns.sex, lambda found: _sex(found, sexes)),
        "age": number(columns.age, lambda found, mark: cells.numbers(found, mark, bounds=True)),
        **{GROUP + name: level(column) for name, column in columns.subgroups.items()},
        **{COVARIATE + name: number(c, _covariate) for name, c in columns.covariates.items()},
    }


def levels(column: Column) -> pl.Series:
    """Spellings that differ only in case or spacing are one level, under the commonest."""
    words = cells.text(column).str.normalize("NFC").str.replace_all(r"\s+", " ")
    counts = words.drop_nulls().alias("word").value_counts()
    counts = counts.sort("count", "word", descending=[True, False])
    if counts.height > MAX_LEVELS:
        raise InputError(
            f"{column.file}: {column.values.name} has over {MAX_LEVELS} different values, too "
            "many to report by. Group them, or map another column."
        )
    word = pl.col("word")
    usual = counts.select(word.first().over(word.str.normalize("NFKC").str.to_lowercase()))
    return words.replace(counts["word"], usual["word"])


def _sex(column: Column, sexes: dict[str, str]) -> pl.Series:
    words = levels(column)
    known = (
        words.str.to_lowercase()
        .str.strip_suffix(".0")
        .replace_strict(sexes, default=None, return_dtype=pl.String)
    )
    if known.is_null().all():
        column.refuse(
            words.str.contains(r"^[\d.]+$"),
            "a code. Say which is which in the site's `sex_codes`, as in {female: 0, male: 1}.",
        )
    return known.fill_null(words)


def _covariate(column: Column, decimal: str | None) -> pl.Series:
    words = cells.text(column)
    if words.str.to_lowercase().is_in(cells.YES + cells.NO).all():
        return cells.flags(column).cast(pl.Float64)
    column.refuse(
        ~words.str.contains(r"\d|^None$"),
        "but a covariate is a number or a yes/no. Make a 0/1 column for each of its values.",
    )
    return cells.numbers(column, decimal)
