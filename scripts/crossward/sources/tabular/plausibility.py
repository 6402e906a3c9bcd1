"""What parses but cannot be right. A site's `trusted` names the columns to take as they are."""

import math

import numpy as np
import polars as pl

from crossward.errors import InputError
from crossward.sources.flow import Flow
from crossward.sources.tabular import facts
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
    """A value far outside the rest is a code for "no score"."""
    values = scores.drop_nulls()
    if values.is_empty() or values.is_between(0, 1).all():
        return
    distinct = np.unique(values.to_numpy())
    for ordered in (distinct, distinct[::-1]):
        for outer in range(1, min(4, len(ordered) - 4)):
            stray, rest = ordered[-outer], ordered[:-outer]
            rest = rest[np.abs(rest - np.median(rest)) < abs(stray - np.median(rest))]
            if len(rest) < 5:
                continue
            nines = set(f"{abs(stray):.0f}") <= set("98") and abs(stray) > 90 and stray % 1 == 0
            below_zero = stray in (-1, -9) and rest.min() >= 0 and len(rest) > 20
            spans = 0.9 if below_zero else 3 if nines else 20
            if abs(stray - rest[-1]) > spans * np.ptp(rest):
                name = column.values.name
                column.refuse(
                    scores == stray,
                    f"far outside the other scores ({rest.min():g} to {rest.max():g}). If it "
                    f"stands for no score, set the site's `missing: {{{name}: {stray:.15g}}}`. "
                    + _unless_trusted(name),
                )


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
    unlike_hours = step > 12 or (step > 4.5 and length > 10 * 24) or (brief and step < 0.9)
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
    if edge := {"admitted": "first_row", "discharged": "last_row"}.get(key):
        dated = dated.filter((VALUE - pl.col(edge)).abs() > HOUR)  # the rows bear the others out
    dated = dated.sort("value").unique("admission", keep="first")
    clock = dated["local"] % DAY
    if clock.is_empty():
        return
    starts = ((stays["first_row"] + stays["offset"]) % DAY).drop_nulls()
    in_step = len(starts) > 0 and starts.unique_counts().max() > 0.3 * len(starts)  # type: ignore[operator]
    suspects = [0] if key == "onset" or not in_step else []
    if not in_step and key != "treated":  # doses are due at set times
        suspects += clock.mode().sort().head(1).to_list()
    for suspect in suspects:
        if _piled(clock, suspect, inventory.main.frame["local"]):
            facts.refuse(
                homes,
                dated.filter(clock == suspect),
                f"and {(clock == suspect).sum():,} of {len(clock):,} such times are at "
                f"{suspect // HOUR:02}:{suspect % HOUR * 60 // HOUR:02}, far more than chance "
                "allows. They look like dates with no time of day. Export the time too. "
                + _unless_trusted(homes[0].name),
            )


def refuse_rows_at_midnight(table: Table, *, main: bool) -> None:
    """A row that has only its date would count from the start of that day, before it was known."""
    local = table.frame["local"].filter(table.frame["inside"])
    counts = np.bincount((local.filter(local % HOUR == 0) % DAY // HOUR).to_numpy(), minlength=24)
    daily = main and np.count_nonzero(counts) < 4 and counts.sum() == len(local)
    if counts[0] > max(2 * counts[1:].max(), 20) and not daily and not table.trusts(table.time):
        row = table.frame["row"].filter(table.frame["local"] % DAY == 0)[0]
        raise InputError(
            f"{table.sheet.place(row)}: {table.time} is at 00:00 in {counts[0]:,} rows, far more "
            "than at any other hour. They look like dates with no time of day. Export the time "
            f"too. {_unless_trusted(table.time)}"
        )


def _piled(clock: pl.Series, suspect: int, rows: pl.Series) -> bool:
    """Set against the same minute of the other hours, so that rounding makes no pile."""

    def by_hour(times: pl.Series) -> np.ndarray:
        times = times.filter(times % HOUR == suspect % HOUR) % DAY // HOUR
        return np.bincount(times.to_numpy(), minlength=24)

    counts, hour = by_hour(clock), suspect // HOUR
    excess, unlikely = (1.5, 10 * UNLIKELY) if suspect == 0 else (2, UNLIKELY)
    if counts[hour] <= excess * np.sort(counts)[-3]:
        return False
    usual = by_hour(rows)
    share = excess * max(1 / 24, usual[hour] / max(usual.sum(), 1))
    return share < 1 and _at_least(int(counts[hour]), int(counts.sum()), share) < unlikely


def _at_least(hits: int, trials: int, chance: float) -> float:
    """The binomial tail."""
    return sum(
        math.exp(
            math.lgamma(trials + 1)
            - math.lgamma(k + 1)
            - math.lgamma(trials - k + 1)
            + k * math.log(chance)
            + (trials - k) * math.log1p(-chance)
        )
        for k in range(hits, trials + 1)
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
    many = joined["admission"].n_unique() > 1 and float(joined["gap"].sum()) > 0.05 * float(
        stays["span"].sum()
    )
    if many and not main.trusts(main.id):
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
    if (longest := long.filter(span > MAX_STAY_DAYS * DAY)).height:
        raise InputError(
            f"{main.name}: admission {longest['id'][0]} lasts over {MAX_STAY_DAYS:,} days, the "
            "limit. Give each stay its own id, or declare a placeholder date `missing`."
        )


def refuse_short_outcomes(stays: pl.DataFrame, home: Home) -> None:
    """Weeks of stays with no event, beyond the first or last onset, were never looked at."""
    stays = stays.drop_nulls("offset")
    if not stays["onset"].count() or home.table.trusts(home.name):
        return
    start, end, onset = pl.col("start"), pl.col("end"), pl.col("onset")
    for side, key, edge, bare, weeks in (
        ("after", "until", onset.max(), start > onset.max(), start.max() - onset.max()),
        ("before", "since", onset.min(), end < onset.min(), onset.min() - end.min()),
    ):
        count = stays.filter(bare).height
        # The chance that, of stays in any order, these are all among those with no event.
        others = np.arange(stays.height - count + 1, stays.height + 1)
        chance = np.prod(1 - stays["onset"].count() / others)
        if stays.select(weeks).item() >= WEEKS and chance < UNLIKELY:
            day = _shown(*stays.filter(onset == edge).select("onset", "offset").row(0))
            raise InputError(
                f"{home.table.name}: {home.name} has no event {side} {day}, though {count:,} "
                f"stays lie {side} it, which is beyond chance. Export the outcomes for the rows' "
                f"whole period, or set the site's `{key}: {day}`. {_unless_trusted(home.name)}"
            )


def _shown(at: int, offset: int | None) -> str:
    if offset is None:
        return f"hour {at / HOUR:,.0f}"
    return pl.Series([at + offset]).cast(pl.Datetime("us")).dt.strftime("%Y-%m-%d")[0]
