"""Which cells pass a `where`, and which rows have a code."""

from collections.abc import Sequence

import polars as pl

from crossward.config.notation import Notation
from crossward.config.where import Match
from crossward.errors import InputError
from crossward.sources.tabular import cells
from crossward.sources.tabular.cells import Column

PARTS = "//"  # joins the parts of a code, as in MEDS_DEATH//HOSP
TRUTH = {"true": "1", "false": "0"}


def matches(column: Column, wanted: list[str | None] | Match, notation: Notation) -> pl.Series:
    words = cells.text(cells.without_missing(column, notation)).str.to_lowercase()
    if not isinstance(wanted, Match):
        return _among(words, wanted)
    tests = [~_among(words, wanted.other_than)]
    if wanted.min is not None:
        tests.append(cells.numbers(column, notation) >= wanted.min)
    if wanted.max is not None:
        tests.append(cells.numbers(column, notation) <= wanted.max)
    if wanted.prefix:
        tests.append(_starts(words, [prefix.lower() for prefix in wanted.prefix]))
    if wanted.contains:
        tests.append(words.str.contains_any([part.lower() for part in wanted.contains]))
    if wanted.pattern:
        try:
            tests.append(words.str.contains(f"(?i){wanted.pattern}"))
        except pl.exceptions.ComputeError:
            raise InputError(
                f"{column.sheet.name}: the `pattern` {wanted.pattern!r} is not a regular "
                "expression. Correct it, or list plain words under `contains`."
            ) from None
    return pl.select(pl.all_horizontal(tests).fill_null(False)).to_series()


def under(code: str, parent: str) -> bool:
    """Whether a code is `parent`, or `parent` with further parts."""
    return code == parent or code.startswith(parent.removesuffix(PARTS) + PARTS)


def _among(words: pl.Series, values: Sequence[str | None]) -> pl.Series:
    spellings = pl.Series(values, dtype=pl.String).drop_nulls().str.strip_chars().str.to_lowercase()
    found = _plain(words).is_in(_plain(spellings).implode())
    if words.str.contains(PARTS, literal=True).any():
        found |= _starts(words, [spelling + PARTS for spelling in spellings])
    return found.zip_with(words.is_not_null(), pl.repeat(None in values, len(words), eager=True))


def _plain(words: pl.Series) -> pl.Series:
    return words.str.strip_suffix(".0").replace(TRUTH)


def _starts(words: pl.Series, prefixes: list[str]) -> pl.Series:
    found = pl.repeat(False, len(words), eager=True)
    for prefix in prefixes:
        found |= words.str.starts_with(prefix)
    return found
