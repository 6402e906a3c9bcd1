"""What parses but cannot be right. A site's `trusted` names the columns to take as they are."""

import re

import numpy as np
import polars as pl

from crossward.errors import InputError
from crossward.sources.flow import Flow
from crossward.sources.tabular import facts, piles
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.inventory import Home, Inventory
from crossward.sources.tabular.limits import MAX_GAP_DAYS, MAX_STAY_DAYS
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import DAY, HOUR, Times

UNLIKELY = 1e-4
LONG_GAP = 3 * DAY  # between two rows of one stay
WEEKS = 14 * DAY
AT, VALUE = pl.col("at"), pl.col("value")


def _unless_trusted(name: str) -> str:
    return f"If it is right, add {name} to the site's `trusted`."


def refuse_stray_scores(column: Column, scores: pl.Series) -> None:
    """A value far outside the rest is a code for "no score", unless the rest trail off as far."""
    values = scores.drop_nulls()
    if values.is_empty() or values.is_between(0, 1).all():
        return
    distinct = np.unique(values.to_numpy())
    for ordered in (distinct, distinct[::-1]):
        for outer in range(1, min(4, len(ordered) - 4)):
            stray, rest = ordered[-outer], ordered[:-outer]
            rest = rest[np.abs(rest - np.median(rest)) < abs(stray - np.median(rest))]
            if len(rest) >= 5 and _is_code(stray, rest):
                name = column.values.name
                column.refuse(
                    scores == stray,
                    f"far outside the other scores ({rest.min():g} to {rest.max():g}). If it "
                    f"stands for no score, set the site's `missing: {{{name}: {stray:.15g}}}`. "
                    + _unless_trusted(name),
                )


def _is_code(stray: float, rest: np.ndarray) -> bool:
    """`rest` is the other distinct values, with the nearest last."""
    spread = np.ptp(rest)
    away = abs(stray - rest[-1]) / spread
    if stray in (-1, -9) and rest.min() >= 0 and len(rest) > 20:
        return away > 0.9 or (rest % 1 != 0).mean() > 0.5
    if re.fullmatch(r"9+[89](\.9+)?|888+", f"{abs(stray):.15g}"):
        return away > 3
    short_tailed = spread < 4 * np.ptp(np.quantile(rest, [0.25, 0.75]))
    return away > 20 and (short_tailed or (stray % 1 == 0 and (rest % 1 != 0).any()))


def refuse_flags_for_times(home: Home, times: Times) -> None:
    at = times.at.drop_nulls()
    if (
        times.kind == "elapsed times"
        and len(at) > 1
        and (at == 0).any()
        and at.is_in([0, HOUR]).all()
    ):
        raise InputError(
            f"{home.table.name}: {home.name} holds only 0 and 1, but `onset` is a time. Map the "
            f"time of onset, or an hourly label as `label: {{column: {home.name}, lead: 6}}`."
        )


def refuse_time_unit(table: Table, *, main: bool) -> None:
    """Plain numbers in the wrong unit make stays last for months, or for minutes."""
    stays = (
        table.frame.lazy()
        .filter("inside")
        .group_by("admission")
        .agg(length=(AT.max() - AT.min()) / HOUR, steps=AT.n_unique() - 1)
        .filter(pl.col("steps") > 1)
        .collect()
    )
    typed = table.sheet.cells.collect_schema()[table.key(table.time)] == pl.Duration
    if stays.height < 3 or typed or table.trusts(table.time):
        return
    length, step = stays.select(
        pl.median("length"), step=(pl.col("length") / pl.col("steps")).median()
    ).row(0)
    brief = length < 6 and stays.height >= 10
    absurd = length > 30 * 24 or (brief and step < 0.06)
    shifts = any(abs(step / hours - 1) < 0.05 for hours in (6, 8, 12, 24))
    sparse = not shifts and (step > 12 or (step > 4.5 and length > 10 * 24))
    unlike_hours = sparse or (brief and step < 0.9)
    if absurd or (unlike_hours and main and table.file.time_unit is None):
        raise InputError(
            f"{table.name}: read as {table.file.time_unit or 'hours'}, {table.time} makes a "
            f"typical stay last {length:,.1f} hours, with a row every {step:,.2f} hours. Set "
            f"`time_unit` to what it counts, such as minutes. {_unless_trusted(table.time)}"
        )


def refuse_odd_times(
    key: str, inventory: Inventory, found: pl.DataFrame, stays: pl.DataFrame
) -> None:
    """A time of a stay may be a placeholder, or a date that has been given a time of day."""
    homes = inventory.homes[key]
    if homes[0].table.trusts(homes[0].name):
        return
    found = found.join(
        stays.select("admission", "first_row", "last_row", "discharged"), "admission"
    )
    dated = found.drop_nulls("local")
    away = pl.max_horizontal(pl.col("first_row") - VALUE, VALUE - pl.col("last_row"))
    if (far := (dated if key == "treated" else found).filter(away > MAX_GAP_DAYS * DAY)).height:
        fix = "Correct the year" if dated.height else "Check `time_unit` and `admitted`"
        cell = far.sort("home", "row")["cell"][0]
        facts.refuse(
            homes,
            far,
            f"over {MAX_GAP_DAYS} days from every row of its stay, the limit. {fix}. If it stands "
            f'for a blank, set the site\'s `missing: ["{cell}"]`.',
        )
    after = pl.col("value") - pl.max_horizontal("last_row", "discharged")
    late = found.filter(pl.col("local").is_null(), after > LONG_GAP)
    if key == "onset" and late.height > max(found.height / 2, 4) and not inventory.site.follow_up:
        facts.refuse(
            homes,
            late,
            "days after the stay's last row, as most onsets are. Set the table's own `time_unit`. "
            + _unless_trusted(homes[0].name),
        )
    # Copies of one stay are one piece of evidence.
    dated = dated.sort("value").unique("admission", keep="first")
    dated = dated.unique(["value", "first_row", "last_row"], keep="first", maintain_order=True)
    if (pile := piles.find(key, dated, stays, inventory.main.frame["local"])) is not None:
        piled = dated.filter(pl.col("local") % DAY == pile)
        facts.refuse(
            homes,
            piled,
            f"and {piled.height:,} of {dated.height:,} such times are at "
            f"{pile // HOUR:02}:{pile % HOUR * 60 // HOUR:02}, far more than chance allows. They "
            "look like dates with no time of day. Export the time too. "
            + _unless_trusted(homes[0].name),
        )


def refuse_rows_at_midnight(table: Table, *, main: bool) -> None:
    """A row that has only its date would count from the start of that day, before it was known."""

    def piled(rows: pl.LazyFrame) -> int:
        local = rows.select("local").collect().to_series()
        hours = local.filter(local % HOUR == 0) % DAY // HOUR
        counts = np.bincount(hours.to_numpy(), minlength=24)
        daily = main and np.count_nonzero(counts) < 4 and counts.sum() == len(local)
        return 0 if daily or counts[0] <= max(2 * counts[1:].max(), 20) else counts[0]

    inside = table.frame.lazy().filter("inside")
    later = inside.filter(AT.gt(AT.min().over("admission")))  # every stay may begin at midnight
    stays = later.filter(pl.col("local") % DAY == 0).select(pl.n_unique("admission"))
    count = 0 if table.trusts(table.time) else piled(inside)
    if count and piled(later) and stays.collect().item() >= 5:
        row = table.frame["row"].filter(table.frame["local"] % DAY == 0)[0]
        raise InputError(
            f"{table.sheet.place(row)}: {table.time} is at 00:00 in {count:,} rows, far more "
            "than at any other hour. They look like dates with no time of day. Export the time "
            f"too. {_unless_trusted(table.time)}"
        )


def refuse_odd_stays(stays: pl.DataFrame, tables: list[Table], flow: Flow) -> None:
    """A mistyped year leaves a gap of months in a stay, and a patient's id leaves many of days."""
    main, ends = tables[0], ("arrival", "first_row", "last_row", "discharged", "onset")
    stays = stays.with_columns(
        span=pl.max_horizontal(ends) - pl.min_horizontal(ends),
        bounded=pl.col("admitted").is_not_null() & pl.col("discharged").is_not_null(),
    )
    span, bounded = pl.col("span"), pl.col("bounded")
    long = stays.filter(span > pl.when(bounded).then(MAX_GAP_DAYS * DAY).otherwise(LONG_GAP))
    if long.is_empty():
        return
    if (adrift := long.filter(pl.col("first_row") - pl.col("arrival") > MAX_GAP_DAYS * DAY)).height:
        raise InputError(
            f"{main.name}: admission {adrift['id'][0]} has no row in its first {MAX_GAP_DAYS} "
            "days, the limit. Plain numbers count from the start of the stay: check `time_unit` "
            "and `admitted`."
        )
    gaps = (
        pl.concat(
            table.frame.lazy()
            .filter("inside", pl.col("admission").is_in(long["admission"].implode()))
            .select("admission", "at", "row", table=pl.lit(number))
            for number, table in enumerate(tables)
        )
        .sort("admission", "at")
        .with_columns(gap=pl.when(pl.col("admission").diff() == 0).then(AT.diff()))
        .collect()
    )
    step = gaps.select(pl.col("gap").filter(pl.col("gap") > 0).median()).item() or 0
    gaps = gaps.filter(pl.col("gap") > LONG_GAP).join(long, "admission", maintain_order="left")

    def refuse(wide: pl.DataFrame, fix: str) -> None:
        gap = wide.row(0, named=True)
        since, until = (_shown(at, gap["offset"]) for at in (gap["at"] - gap["gap"], gap["at"]))
        raise InputError(
            f"{tables[gap['table']].sheet.place(gap['row'])}: admission {gap['id']} has no row "
            f"between {since} and {until}, {fix}"
        )

    joined = gaps.filter(~bounded, pl.col("gap") > 12 * step)
    whole = float(stays["span"].cast(pl.Float64).sum()) or 1
    days, weeks = (
        float(joined.filter(pl.col("gap") > least)["gap"].cast(pl.Float64).sum()) / whole
        for least in (LONG_GAP, WEEKS)
    )
    many = days > 0.35 or weeks > 0.05  # a return to the unit within one stay is usual
    if many and joined["admission"].n_unique() > 1 and not main.trusts(main.id):
        refuse(
            joined,
            f"and {joined['admission'].n_unique() - 1:,} others have such gaps, so {main.id} looks "
            "like a patient's id. Map the id of a stay as `admission`, or map `admitted` and "
            f"`discharged`. {_unless_trusted(main.id)}",
        )
    if (wide := gaps.filter(pl.col("gap") > MAX_GAP_DAYS * DAY)).height:
        refuse(
            wide,
            f"over the limit of {MAX_GAP_DAYS} days. Correct the year, or give each stay an id.",
        )
    flow.noted(
        "admissions with days between two rows, counted as silent",
        admissions=joined["admission"].n_unique(),
    )
    if days > 0.05:
        flow.caution(
            "Some stays have days between two rows. Those days count as silent, which lowers the "
            "alert rate. Check that the id is a stay's, not a patient's."
        )
    if (longest := long.filter(span > MAX_STAY_DAYS * DAY)).height:
        raise InputError(
            f"{main.name}: admission {longest['id'][0]} lasts over {MAX_STAY_DAYS:,} days, the "
            "limit. Give each stay its own id, or declare a placeholder date `missing`."
        )


def refuse_short_records(stays: pl.DataFrame, home: Home, flow: Flow, *, what: str) -> None:
    """Weeks of stays beyond the first or last `onset`, an event or a treatment, were not looked at.

    A season may have few events, so a refusal also needs a sudden fall from the stays just beside.
    """
    stays = stays.drop_nulls("offset").unique(["start", "end", "onset"], maintain_order=True)
    if not stays["onset"].count() or home.table.trusts(home.name):
        return
    start, end, onset = pl.col("start"), pl.col("end"), pl.col("onset")
    for side, key, edge, bare, weeks in (
        ("after", "until", onset.max(), start > onset.max(), start.max() - onset.max()),
        ("before", "since", onset.min(), end < onset.min(), onset.min() - end.min()),
    ):
        count = stays.filter(bare).height
        if stays.select(weeks).item() < WEEKS or _none_among(count, stays) > UNLIKELY:
            continue
        nearest = stays.sort(bare, "start", descending=[True, key == "until"]).head(2 * count)
        if _none_among(count, nearest) > UNLIKELY:
            flow.caution(
                f"The data has weeks of stays {side} every {what}, more than a steady rate "
                f"explains. If {what}s were not recorded then, set the site's `{key}`."
            )
        else:
            day = _shown(*stays.filter(onset == edge).select("onset", "offset").row(0))
            raise InputError(
                f"{home.table.name}: {home.name} has no {what} {side} {day}, though {count:,} "
                f"stays lie {side} it, which is beyond chance. Export the {what}s for the rows' "
                f"whole period, or set the site's `{key}: {day}`. {_unless_trusted(home.name)}"
            )


def _none_among(count: int, stays: pl.DataFrame) -> float:
    """The chance that so many of these stays, drawn at random, all have no event."""
    others = np.arange(stays.height - count + 1, stays.height + 1)
    return float(np.prod((1 - stays["onset"].count() / others).clip(0)))


def _shown(at: int, offset: int | None) -> str:
    if offset is None:
        return f"hour {at / HOUR:,.0f}"
    return pl.Series([at + offset]).cast(pl.Datetime("us")).dt.strftime("%Y-%m-%d")[0]
