"""A table of timed rows, and the scores and measurements in it."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import polars as pl

from crossward.errors import InputError
from crossward.schemas import SCORE
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.files import folded
from crossward.sources.tabular.table import Table, no_column
from crossward.sources.tabular.times import Kind


@dataclass
class Rows:
    """The table's frame gains `at`. A measure has `index`, a row of that frame, and `value`."""

    table: Table
    kind: Kind | None
    whole_days: bool
    measures: dict[str, pl.DataFrame]


def read_rows(table: Table, measures: dict[str, str], facts: list[str], flow: Flow) -> Rows:
    """`measures` maps a stored name to its column or code; `facts` are further columns to load."""
    long = table.site.columns.long
    long = long if long and table.has(long.code) else None
    if long:
        table.load([table.time, long.code, long.value], facts=facts)
    else:
        measures = _present(table, measures, facts)
        scores = [column for name, column in measures.items() if name.startswith(SCORE)]
        table.load([table.time, *scores], facts=facts, measures=list(measures.values()))
    flow.read("rows of scores or measurements", rows=table.frame.height)
    flow.left_out("rows with no admission id", rows=table.drop(table.frame["id"].is_null()))
    if long:
        codes = cells.text(table.column(long.code))
        _refuse_absent_codes(table, codes, measures)
        table.frame = table.frame.with_columns(code=codes)
        unmapped = ~codes.is_in(list(measures.values())).fill_null(False)
        flow.left_out("rows with a code that is not mapped", rows=table.drop(unmapped))
    found = table.times(table.column(table.time))
    table.frame = table.frame.with_columns(
        at=found.at,
        **({} if found.local is None else {"local": found.local}),
        repeated=False if found.repeated is None else found.repeated,
    )
    flow.left_out("rows with no time", rows=table.drop(found.at.is_null()))
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no row with both an id and a time. Export it again.")
    flow.noted(
        "rows in the hour that comes twice as the clocks go back, taken as the later",
        rows=table.frame["repeated"].sum(),
    )
    _drop_duplicates(table, flow)

    values, indexed = {}, table.frame.with_row_index()
    for name, source in measures.items():
        frame = indexed.filter(pl.col("code") == source) if long else indexed
        column = table.column(long.value if long else source, frame)
        values[name] = _measure(table, name, column, frame, flow)
    table.keep_only(facts)
    return Rows(table, found.kind, found.whole_days, values)


def _present(table: Table, measures: dict[str, str], facts: list[str]) -> dict[str, str]:
    """A site may lack a channel, but not a score, every channel, or a name that is a near miss."""
    absent = {name: column for name, column in measures.items() if not table.has(column)}
    used = set(map(folded, [*measures.values(), *facts]))
    spare = [name for name in map(folded, table.sheet.header) if name not in used]
    for name, column in absent.items():
        near = get_close_matches(folded(column), spare, n=1, cutoff=0.8)
        if name.startswith(SCORE) or near or len(absent) == len(measures):
            raise no_column(column, [table])
    return {name: column for name, column in measures.items() if name not in absent}


def _refuse_absent_codes(table: Table, codes: pl.Series, measures: dict[str, str]) -> None:
    known = codes.drop_nulls().unique().sort().to_list()
    absent = {name: code for name, code in measures.items() if code not in known}
    for name, code in absent.items():
        respelled = folded(code) in map(folded, known)
        if name.startswith(SCORE) or respelled or len(absent) == len(measures):
            close = get_close_matches(code, known, n=3, cutoff=0)
            raise InputError(
                f"{table.name} has no row with the code {code!r}. The nearest are {close}."
            )


def _drop_duplicates(table: Table, flow: Flow) -> None:
    """Also marks the rows that still share an id and a time, as `shared`."""
    key = table.frame.select("id", "at").hash_rows()
    table.frame = table.frame.with_columns(shared=key.is_duplicated())
    if table.frame["shared"].any():
        shared = table.content(table.frame.filter("shared"))
        content = shared.drop("row", "local", table.key(table.time), strict=False)
        copies = shared["row"].filter(
            ~content.select(pl.struct(pl.all()).is_first_distinct())[:, 0]
        )
        dropped = table.drop(table.frame["row"].is_in(copies.implode()))
        flow.left_out("exact duplicate rows", rows=dropped)


def _measure(
    table: Table, name: str, column: Column, frame: pl.DataFrame, flow: Flow
) -> pl.DataFrame:
    score = name.startswith(SCORE)
    if score and column.values.dtype == pl.Float32:  # so that its 0.7 reaches a threshold of 0.7
        column = replace(column, values=column.values.cast(pl.String))
    value = cells.numbers(column, table.site.decimal, bounds=not score)
    value = (value if score else value.cast(pl.Float32)).rechunk()
    if not score and column.values.dtype == pl.String:
        bounded = column.values.str.contains("[<>≤≥]").sum()
        flow.noted("measurements given as a bound, taken at the bound", rows=bounded)
    clashes = (
        frame.select("id", "at", "row", table.key(table.time), value=value)
        .filter(frame["shared"] & ~frame["repeated"] & value.is_not_null())
        .filter(pl.col("value").n_unique().over("id", "at") > 1)
        .sort("id", "at", "row")
    )
    if score and clashes.height:
        first = clashes.row(0, named=True)
        other = clashes.filter(pl.col("value") != first["value"])["row"][0]
        raise InputError(
            f"{table.name}, rows {first['row']} and {other}: admission {first['id']} has two "
            f"values of {column.values.name} at {first[table.key(table.time)]}. Keep one. "
            "If the clocks went back then, set the site's `timezone`."
        )
    flow.noted("measurements that differ at one time; the higher is used", rows=clashes.height)
    return frame.select("index", value=value).drop_nulls()
