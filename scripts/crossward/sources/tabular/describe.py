"""What is known of each admission: its unit at each time, sex, age, subgroups and covariates."""
# ruff: noqa: SIM300  (the capitals are columns, not constants)

from functools import partial

import polars as pl

from crossward.errors import InputError
from crossward.schemas import COVARIATE, GROUP, TRANSFERS, UNRECORDED
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells, facts
from crossward.sources.tabular.cells import Column
from crossward.sources.tabular.facts import Parse
from crossward.sources.tabular.filters import PARTS
from crossward.sources.tabular.inventory import Home, Inventory
from crossward.sources.tabular.limits import MAX_LEVELS
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import HOUR, times

SEXES = {"f": "female", "female": "female", "woman": "female"}
SEXES |= {"m": "male", "male": "male", "man": "male"}
AT, START = pl.col("at"), pl.col("start")


def describe(inventory: Inventory, stays: pl.DataFrame) -> pl.DataFrame:
    """A row for each of `stays`, whose `closes` is the time from which its rows do not count."""

    def first(key: str, parse: Parse) -> pl.Series:
        return facts.firsts(_history(inventory, key, parse, stays), stays.height)["value"]

    def level(key: str, parse: Parse = _levels) -> pl.Series:
        return first(key, parse).cast(pl.String).fill_null(UNRECORDED)

    sexes = SEXES | {code.lower(): sex for sex, code in inventory.site.sex_codes.items()}
    age = first("age", lambda table, column: cells.numbers(column, table.file, bounds=True))
    if "born" in inventory.homes:
        age = _age(first("born", _birth), stays["calendar"], inventory.homes["born"][0])
    keys = inventory.homes
    return pl.DataFrame(
        {
            "sex": level("sex", partial(_sex, sexes=sexes)),
            "age": age.cast(pl.Float64),
            **{key: level(key) for key in keys if key.startswith(GROUP)},
            **{k: first(k, _covariate).cast(pl.Float64) for k in keys if k.startswith(COVARIATE)},
        }
    )


def transfers(inventory: Inventory, stays: pl.DataFrame, flow: Flow) -> pl.DataFrame:
    """The unit from each time on. A stay's first unit holds from its start."""
    found = [facts.FOUND.to_frame().select("admission", "at", value=pl.lit(None, pl.String))]
    for key in (key for key in inventory.homes if key.partition(":")[0] == "unit"):
        label = key.partition(":")[2]
        parse = partial(_marked, label=label) if label else _levels
        found.append(_history(inventory, key, parse, stays, every=True).select(found[0].columns))
    units = pl.concat(found).join(stays.select("admission", "start", "reach"), "admission")
    same_stay = pl.col("admission") == pl.col("admission").shift()
    units = (
        units.sort("admission", "at", "value", descending=[False, False, True])
        .with_columns(time=((AT - START) / HOUR).fill_null(0).clip(0))
        .unique(["admission", "time"], keep="last", maintain_order=True)
        .filter(~same_stay.fill_null(False) | (pl.col("time") <= pl.col("reach")))
        .filter(~(same_stay & (pl.col("value") == pl.col("value").shift())).fill_null(False))
        .select("admission", time=pl.when(same_stay).then("time").otherwise(0), unit="value")
    )
    nowhere = stays.join(units, "admission", "anti")
    nowhere = nowhere.select("admission", time=0, unit=pl.lit(UNRECORDED))
    units = pl.concat([units.cast(TRANSFERS), nowhere.cast(TRANSFERS)]).sort("admission", "time")
    moved = units.filter(pl.col("time") > 0, stays["kept"].gather(units["admission"]))
    flow.noted("admissions that moved between units", admissions=moved["admission"].n_unique())
    return units


def _history(
    inventory: Inventory, key: str, parse: Parse, stays: pl.DataFrame, *, every: bool = False
) -> pl.DataFrame:
    """A fact's values, in order: with `every`, one for each row of a stay in which it changes.

    What is first recorded from onset on is not used, since it may give the outcome away. A stay
    with no earlier row has nothing else, and must not drop out of its unit's figures.
    """
    homes = inventory.homes.get(key, [])
    found = _of_stays(homes, facts.recorded(homes, parse), stays, lifelong=key in ("sex", "born"))
    timed = pl.col("home").is_in([n for n, home in enumerate(homes) if home.table.timed])
    facts.refuse_several(homes, found.filter(~timed))  # with no times, there is no first
    for home in homes:
        _refuse_facts_of_events_alone(home, stays)
    if every:
        found = _with_returns(homes, found)
    own = stays.select("start", "closes", "unseen")[found["admission"]]
    late = (AT >= own["closes"]).fill_null(False)
    found = found.with_columns(late=late, early=(AT < own["start"]).fill_null(timed))
    found = found.filter(~late | (own["unseen"] & (not key.startswith(COVARIATE))))
    # A move holds until the next, but a row with no time, or from before, is a last resort.
    on_rows = pl.col("home").is_in([n for n, home in enumerate(homes) if home.table.holds_values])
    early = pl.col("early")
    found = found.filter(~((on_rows | AT.is_null()) & early & (~early).any().over("admission")))
    found = found.sort("admission", "late", "early", "at", "value")
    return found.filter(~pl.col("late") | pl.col("admission").is_first_distinct())


def _of_stays(
    homes: list[Home], found: pl.DataFrame, stays: pl.DataFrame, *, lifelong: bool
) -> pl.DataFrame:
    """A patient's fact that has no time, or never changes, holds for each of their stays."""
    by_patient = [number for number, home in enumerate(homes) if home.table.by_patient]
    shared = pl.col("home").is_in(by_patient) & (AT.is_null() | lifelong)
    theirs = found.filter(shared).drop("admission")
    theirs = theirs.join(stays.select("admission", id="patient"), "id").select(found.columns)
    earliest = AT.rank("dense").cast(pl.Int64) - 2**62  # in order, and before any stay
    theirs = theirs.with_columns(at=earliest)
    return pl.concat([found.filter(~shared).drop_nulls("admission"), theirs])


def _with_returns(homes: list[Home], found: pl.DataFrame) -> pl.DataFrame:
    """`found` has each value's first time. A patient may come back to a unit, so add the rest."""
    parts = [found]
    for number, home in enumerate(homes):
        own, table = found.filter(pl.col("home") == number), home.table
        if table.timed and own.height:
            rows = table.frame.drop_nulls("at")
            cell = pl.col(table.key(home.name))
            varied = rows.group_by("admission").agg(cell.n_unique()).filter(cell > 1)
            rows = rows.join(varied, "admission", "semi")
            rows = rows.select("admission", "at", cell=cells.text(table.column(home.name, rows)))
            values = own.drop("at").unique(["admission", "cell"])
            parts.append(rows.unique().join(values, ["admission", "cell"]).select(found.columns))
    return pl.concat(parts)


def _refuse_facts_of_events_alone(home: Home, stays: pl.DataFrame) -> None:
    """A fact known only for events would give the outcome away."""
    table = home.table
    ids = stays.filter("kept")["patient" if table.by_patient else "id"]
    if table.role == "outcomes" and not ids.is_in(table.frame["id"].implode()).all():
        raise InputError(
            f"{home.name} is only in {table.name}, which does not list every admission. "
            "Add the column to the site's rows, or to a file named as `admissions`."
        )


def _marked(_: Table, column: Column, label: str) -> pl.Series:
    return pl.select(pl.when(cells.flags(column)).then(pl.lit(label))).to_series()


def _birth(table: Table, column: Column) -> pl.Series:
    """A year alone is taken at its middle."""
    words = cells.text(column)
    if words.str.contains(r"^\d{4}(\.0)?$").all():
        year = words.cast(pl.Float64).cast(pl.Int32)
        return pl.select(pl.datetime(pl.lit(year), 7, 1)).to_series()
    found = times(column, table.file.model_copy(update={"timezone": None}))
    if found.kind == "elapsed times":
        column.refuse(words.is_not_null(), "not a date or a year. Map an age as `age`.")
    return (found.at if found.local is None else found.local).cast(pl.Datetime("us"))


def _age(born: pl.Series, day: pl.Series, home: Home) -> pl.Series:
    """Whole years."""
    if not day.count():
        raise InputError(
            f"{home.table.name}: {home.name} gives no age, since the stays have no dates. "
            "Map `age`, or a date as `admitted`."
        )
    then, now = (own.cast(pl.Datetime("us")).dt.strftime("%Y%m%d") for own in (born, day))
    return (now.cast(pl.Int64) - then.cast(pl.Int64)) // 10_000


def _levels(_: Table, column: Column) -> pl.Series:
    """Spellings that differ only in case or spacing are one level, under the commonest."""
    words = cells.text(column).str.normalize("NFC").str.replace_all(r"\s+", " ")
    counts = words.drop_nulls().alias("word").value_counts()
    counts = counts.sort("count", "word", descending=[True, False])
    if counts.height > MAX_LEVELS:
        raise InputError(
            f"{column.sheet.name}: {column.values.name} has over {MAX_LEVELS} different values, "
            "too many to report by. Group them, or map another column."
        )
    word = pl.col("word")
    usual = counts.select(word.first().over(word.str.normalize("NFKC").str.to_lowercase()))
    return words.replace(counts["word"], usual["word"])


def _sex(table: Table, column: Column, sexes: dict[str, str]) -> pl.Series:
    words = _levels(table, column).str.split(PARTS).list.last()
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


def _covariate(table: Table, column: Column) -> pl.Series:
    words = cells.text(column)
    if words.str.to_lowercase().is_in(cells.YES + cells.NO).all():
        return cells.flags(column).cast(pl.Float64)
    column.refuse(
        ~words.str.contains(r"\d|^None$"),
        "but a covariate is a number or a yes/no. Make a 0/1 column for each of its values.",
    )
    return cells.numbers(column, table.file)
