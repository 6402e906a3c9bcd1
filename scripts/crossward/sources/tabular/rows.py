"""Load each table: its rows' times, and the scores and measurements in it."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
import polars as pl

from crossward.config.channels import Channel
from crossward.errors import InputError
from crossward.schemas import SCORE
from crossward.sources import units
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells, derived, filters, plausibility, repeats
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.inventory import Inventory
from crossward.sources.tabular.sheet import folded
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import HOUR

PRESSURES = {  # where each is in `120/80` or `120/80 (93)`
    "SBP": r"^([^/]*)",
    "DBP": r"/([^(]*)",
    "MAP": r"\((.*)\)",
}


@dataclass(frozen=True, eq=False)
class Measure:
    """A column or code that feeds a stored score or channel. A score has no `channel`."""

    name: str
    source: str
    channel: Channel | None = None
    unit: str | None = None


def load(site: str, inventory: Inventory, measures: list[Measure], flow: Flow) -> None:
    """Fill each table's `frame` and `measures`. A score in `predictions` overrides `path`'s."""
    found: list[Measure] = []
    for role in ("predictions", "path"):
        wanted = [m for m in measures if m not in found and (role == "path" or not m.channel)]
        for table in inventory.of(role):
            found += _load_values(site, table, wanted, inventory.held_by(table), flow)
    _refuse_absent(inventory, measures, found)
    for key, homes in inventory.homes.items():
        if (coded := homes[0].coded) and not any(home.rows().frame.height for home in homes):
            raise InputError(
                f"{homes[0].table.name} has no row with the code {' or '.join(coded.code)}. "
                f"Correct `{key}` under `columns`."
            )
    for table in inventory.tables:
        if not table.holds_values:
            timed = inventory.is_timed(table)
            site_columns = [name for name in inventory.main.where if table.has(name)]
            table.load([*inventory.held_by(table), *site_columns, *[table.time] * timed])
            if timed:
                _add_times(table)


def leave_out(
    table: Table, unwanted: pl.Series, reason: str, flow: Flow, *, cases: bool = False
) -> None:
    """Rule out some of a timed table's rows. Those of scores or measurements are counted."""
    unwanted = unwanted.fill_null(False) & table.frame["inside"]
    if unwanted.any():
        if table.holds_values:
            flow.left_out(reason, rows=(unwanted & table.frame["mapped"]).sum(), cases=cases)
        table.frame = table.frame.with_columns(inside=table.frame["inside"] & ~unwanted)


def _load_values(
    site: str, table: Table, wanted: list[Measure], facts: list[str], flow: Flow
) -> list[Measure]:
    if long := table.long:
        unit = [long.unit] if long.unit and (table.file.long or table.has(long.unit)) else []
        table.load([table.time, long.value], facts=[long.code, *unit, *facts])
    else:
        wanted = [measure for measure in wanted if table.has(measure.source)]
        scores = [measure.source for measure in wanted if not measure.channel]
        table.load([table.time, *scores], facts=facts, measures=[m.source for m in wanted])
    flow.read("rows of scores or measurements", rows=(~table.frame["spare"]).sum())
    flow.left_out("rows with no admission id", rows=table.drop(table.frame["id"].is_null()))
    codes = _add_codes(table, wanted, flow)
    _add_times(table)
    leave_out(table, table.frame["at"].is_null(), "rows with no time", flow)
    if not table.frame["at"].count():
        raise InputError(f"{table.name} has no row with both an id and a time. Export it again.")
    flow.noted(
        "rows in the hour that comes twice as the clocks go back, taken as the later",
        rows=table.frame["repeated"].sum(),
    )
    _drop_duplicates(table, flow)
    repeats.mark_echoes(table)

    indexed = table.frame.with_row_index()
    indexed = indexed if indexed["inside"].all() else indexed.filter("inside")
    wanted = [measure for measure in wanted if not long or codes[measure]]
    for measure in wanted:
        frame = indexed.filter(pl.col("code").is_in(codes[measure])) if long else indexed
        values = _values(site, table, measure, frame, flow)
        earlier = table.measures.get(measure.name)
        table.measures[measure.name] = values if earlier is None else earlier.vstack(values)
    table.keep_only(facts)
    return wanted


def _add_codes(table: Table, wanted: list[Measure], flow: Flow) -> dict[Measure, list[str]]:
    """Each measure's codes. A code that has values shows that the stay goes on, mapped or not."""
    table.frame = table.frame.with_columns(mapped=pl.lit(True), inside=~pl.col("spare"))
    if not table.long:
        return {}
    code = cells.text(table.column(table.long.code)).alias("code")
    known = code.drop_nulls().unique().to_list()
    sources = sorted({m.source for m in wanted if m.channel}, key=len, reverse=True)
    parents = {c: next((s for s in sources if filters.under(c, s)), None) for c in known}
    codes = {m: [c for c in known if m.source == (parents[c] if m.channel else c)] for m in wanted}
    mapped = code.is_in([c for own in codes.values() for c in own]).fill_null(False)
    valued = code.filter(cells.text(table.column(table.long.value)).is_not_null()).unique()
    flow.left_out(
        "rows with a code that is not mapped", rows=(~mapped & table.frame["inside"]).sum()
    )
    marks_time = mapped | code.is_in(valued.implode()).fill_null(False)
    table.frame = table.frame.with_columns(
        code, mapped=mapped, inside=pl.col("inside") & marks_time
    )
    return codes


def _add_times(table: Table) -> None:
    found, delay = table.times(table.column(table.time)), round(table.file.delay * HOUR)
    table.kind, table.whole_days = found.kind, found.whole_days
    at = found.at + delay if delay else found.at
    table.frame = table.frame.with_columns(
        at=at,
        local=at if found.local is None else found.local + delay,
        repeated=False if found.repeated is None else found.repeated,
        **({} if table.holds_values else {"inside": at.is_not_null()}),
    )


def _refuse_absent(inventory: Inventory, measures: list[Measure], found: list[Measure]) -> None:
    """A site may lack a channel, but not a score, every channel, or a name that is a near miss."""
    tables = inventory.of("path", "predictions")
    long = [table for table in tables if table.long]
    used = {folded(name) for table in tables for name in inventory.held_by(table)}
    used |= {folded(measure.source) for measure in measures}
    headers = (name for table in tables if not table.long for name in table.sheet.header)
    spare = [name for name in map(folded, headers) if name not in used]
    for measure in (measure for measure in measures if measure not in found):
        needed = not measure.channel or not any(other.channel for other in found)
        needed = needed and (not measure.channel or not found or bool(inventory.of("predictions")))
        codes = sorted({code for t in long for code in t.frame["code"].drop_nulls().unique()})
        near = get_close_matches(folded(measure.source), spare, n=1, cutoff=0.8)
        if near or (needed and not long):
            raise derived.no_column(measure.source, [table.sheet for table in tables])
        if needed or folded(measure.source) in map(folded, codes):
            raise InputError(
                f"{' or '.join(table.name for table in long)} has no row with the code "
                f"{measure.source!r}. The nearest are "
                f"{get_close_matches(measure.source, codes, n=3, cutoff=0)}."
            )


def _drop_duplicates(table: Table, flow: Flow) -> None:
    """Also marks the rows that still share an id, a time and any code, as `shared`."""
    key = table.frame.select("id", "at", *["code"] * bool(table.long)).hash_rows()
    counted = table.frame["inside"] & table.frame["mapped"]
    ordered = np.sort(key.to_numpy())  # several times as fast as hashing, where few are shared
    twice = pl.Series(ordered[1:][ordered[1:] == ordered[:-1]])
    table.frame = table.frame.with_columns(shared=key.is_in(twice.implode()) & counted)
    if table.frame["shared"].any():
        shared = table.content(table.frame.filter("shared"))
        content = shared.drop("row", "local", table.key(table.time), strict=False)
        first = content.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        dropped = table.drop(table.frame["row"].is_in(shared["row"].filter(~first).implode()))
        flow.left_out("exact duplicate rows", rows=dropped)


def _values(
    site: str, table: Table, measure: Measure, frame: pl.DataFrame, flow: Flow
) -> pl.DataFrame:
    column = table.column(table.long.value if table.long else measure.source, frame)
    if measure.channel:
        value = _in_own_unit(site, table, measure, _measured(table, measure, column, flow), frame)
    else:
        if column.values.dtype == pl.Float32:  # so that its 0.7 reaches a threshold of 0.7
            column = replace(column, values=column.values.cast(pl.String))
        value = cells.numbers(column, table.file).rechunk()
        if not table.trusts(measure.source):
            plausibility.refuse_stray_scores(column, value)
    clashes = (
        frame.select("id", "at", "row", table.key(table.time), value=value)
        .filter(frame["shared"] & ~frame["repeated"] & value.is_not_null())
        .filter(pl.col("value").n_unique().over("id", "at") > 1)
        .sort("id", "at", "row")
    )
    if measure.name.startswith(SCORE) and clashes.height:
        first = clashes.row(0, named=True)
        other = clashes.filter(pl.col("value") != first["value"])["row"][0]
        raise InputError(
            f"{table.name}, rows {first['row']} and {other}: admission {first['id']} has two "
            f"values of {column.values.name} at {first[table.key(table.time)]}. Keep one. "
            "If the clocks went back then, set the site's `timezone`."
        )
    flow.noted("measurements that differ at one time; the higher is used", rows=clashes.height)
    return frame.select("index", value=value).drop_nulls()


def _measured(table: Table, measure: Measure, column: Column, flow: Flow) -> pl.Series:
    words = column.values
    if words.dtype == pl.String:
        flow.noted(
            "measurements given as a bound, taken at the bound",
            rows=words.str.contains("[<>≤≥]").sum(),
        )
        if measure.name in PRESSURES and words.str.contains(r"\d\s*/\s*\d").any():
            whole = cells.text(cells.without_missing(column, table.file))
            column = replace(column, values=whole.str.extract(PRESSURES[measure.name]))
    return cells.numbers(column, table.file, bounds=True).cast(pl.Float32).rechunk()


def _in_own_unit(
    site: str, table: Table, measure: Measure, value: pl.Series, frame: pl.DataFrame
) -> pl.Series:
    channel, long = measure.channel, table.long
    assert channel
    if measure.unit or not (long and long.unit and table.has(long.unit) and channel.unit):
        return units.converted(value, *units.conversion(site, measure.name, channel, measure.unit))
    column = cells.without_missing(table.column(long.unit, frame), table.file)
    words = cells.blanked(cells.text(column), value.is_null())
    for word in words.drop_nulls().unique(maintain_order=True):
        own, rule = (words == word).fill_null(False), channel.conversion(long.units.get(word, word))
        if rule is None:
            column.refuse(
                own,
                f"not a unit of {measure.name}. Say what it means under `long.units`, as in "
                f'{{"{word}": "{channel.unit}"}}, or add it under '
                f"`channels.{measure.name}.converts`.",
            )
        else:
            value = units.converted(value, *rule).zip_with(own, value)
    return value
