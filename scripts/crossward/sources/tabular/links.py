"""Match the ids in a site's outcomes and admissions files to those of its rows."""

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular.table import Table


def number_admissions(table: Table, ids: pl.Series) -> None:
    """Add `admission`: the place of each row's id among `ids`, or null."""
    places = pl.int_range(len(ids), dtype=pl.UInt32, eager=True)
    admission = pl.col("id").replace_strict(ids, places, default=None, return_dtype=pl.UInt32)
    table.frame = table.frame.with_columns(admission=admission)


def refuse_other_format(table: Table, listed: pl.Series, known: pl.Series, main: Table) -> None:
    """Ids that fail to match are few, unless the files write them differently."""
    strays = listed.filter(~listed.is_in(known.implode())).sort()
    unclaimed = known.filter(~known.is_in(listed.implode())).sort()
    alike = strays.filter(_bare(strays).is_in(_bare(unclaimed).implode()))
    if len(alike) > 1 and 10 * len(alike) > len(strays):
        twin = unclaimed.filter(_bare(unclaimed) == _bare(alike)[0])[0]
        raise InputError(
            f"{table.name} and {main.name} write some ids differently, such as {alike[0]!r} and "
            f"{twin!r}. Export the ids as text, in one format."
        )
    if 2 * len(strays) > len(listed):
        raise InputError(
            f"{len(strays):,} of {len(listed):,} ids, such as {strays[0]!r}, are in only one of "
            f"{table.name} and {main.name}; the other has ids like {known[0]!r}. Export both with "
            "the same ids, or pick this site's rows with `where`."
        )


def _bare(ids: pl.Series) -> pl.Series:
    """An id without what spreadsheets add or take away."""
    plain = ids.str.to_lowercase().str.replace(r"[.,]0+$", "").str.replace_all(r"[\W_]", "")
    return plain.str.strip_chars_start("0")
