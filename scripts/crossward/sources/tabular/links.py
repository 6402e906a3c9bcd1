"""Which stays a site has, and which stay each row belongs to."""

import polars as pl

from crossward.errors import InputError
from crossward.schemas import SCORE
from crossward.sources.tabular.inventory import Inventory
from crossward.sources.tabular.sheet import folded
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.times import DAY

NEAR = 3 * DAY  # how far a stay may reach beyond its rows, where nothing else says
BEFORE_ARRIVAL = DAY  # an event this shortly before a stay is the stay's


def shaping(inventory: Inventory) -> list[Table]:
    """The tables whose rows show which stays there are, and when they run.

    A further model's table is not among them, so adding one changes no other model's hours.
    """
    main = inventory.main
    return [
        table
        for table in inventory.of("path", "predictions")
        if table is main
        or any(not name.startswith(SCORE) for name in table.measures)
        or inventory.holds(table, "onset", "label")
        or (table.role == "path" and _continues(table, main))
    ]


def _continues(table: Table, main: Table) -> bool:
    """Whether a table is more of the first, as one month's file is of another's."""
    if table.long and main.long:
        return table.frame["code"].is_in(main.frame["code"].unique().implode()).any()
    one, other = ({folded(name) for name in own.sheet.header} for own in (table, main))
    return one <= other or other <= one


def list_stays(inventory: Inventory, shapers: list[Table]) -> pl.DataFrame:
    """Each stay's `id`, whether a table of stays or outcomes `listed` it, and whether it is `ours`.

    A stay with no rows is not known to be ours if its table is another site's too, or if `where`
    picks the site's rows by a column that its table lacks.
    """
    by_stay = [table for table in inventory.tables if not table.by_patient]
    with_rows = [table for table in shapers if table in by_stay]
    lists = [table for table in by_stay if table.role in ("admissions", "outcomes")]
    picking = [table for table in inventory.picking if table in by_stay]
    if not with_rows and not lists:
        raise InputError(
            f"{inventory.main.name} is linked by patient, so nothing lists the stays. "
            "Name a table of them as `admissions`."
        )
    seen, listed, theirs = _ids(*with_rows), _ids(*lists), _union(inventory.neighbours_ids())
    further = [table for table in by_stay if table.holds_values and table not in shapers]
    lists += further if _scores_list_stays(inventory) else []
    unshared = [table for table in lists if not inventory.is_shared(table)]
    _refuse_repeated_ids(inventory, _among(seen, theirs), seen)
    ruled_out = _without(_union([table.other_ids for table in with_rows]), seen)
    elsewhere = _union([ruled_out, _without(theirs, _union([seen, _ids(*unshared)]))])
    if with_rows:
        _refuse_mismatches(inventory, with_rows[0], seen, elsewhere)
    ids = _without(_union([seen, _ids(*lists)]), elsewhere)
    for role in {table.role for table in picking}:
        ids = _among(ids, _ids(*(table for table in picking if table.role == role)))
    ours = ids
    if all(map(inventory.is_shared, picking)):
        where = inventory.main.where if len(ruled_out) else {}
        able = [t for t in unshared if not where or (t not in further and all(map(t.has, where)))]
        ours = _union([seen, *(t.frame["id"].filter(t.passes(where)) for t in able)])
        ids = _without(ids, _without(_ids(*able), ours))
    return pl.DataFrame({"id": ids}).with_columns(
        listed=ids.is_in(listed.implode()), ours=ids.is_in(ours.implode())
    )


def _scores_list_stays(inventory: Inventory) -> bool:
    """A stay that only a further table has counts, lest its false alarms be lost.

    Not so where a table of stays says which there are, or where only the rows give outcomes.
    """
    outcome_in_rows = any(inventory.holds(own, "onset") for own in inventory.of("path"))
    return not inventory.of("admissions") and not outcome_in_rows


def _refuse_repeated_ids(inventory: Inventory, both: pl.Series, seen: pl.Series) -> None:
    """A few stays may have moved between the sites. Many mean that each numbers its own."""
    shared = [table for table in inventory.tables if inventory.is_shared(table)]
    if len(both) > max(2, len(seen) / 10) and not inventory.main.trusts(inventory.main.id):
        raise InputError(
            f"{shared[0].name} serves several sites, which have {len(both):,} ids in common, such "
            f"as {both[0]!r}. Give it a column for the site, and each site a `where` on it. If "
            f"they are the same stays, add {inventory.main.id} to the site's `trusted`."
        )


def link_by_stay(table: Table, ids: pl.Series) -> None:
    """Add `admission`: the place of each row's id among `ids`, or null."""
    places = pl.int_range(len(ids), dtype=pl.UInt32, eager=True)
    runs = table.frame["id"].rle_id()
    own = table.frame["id"].filter(runs.diff().fill_null(1) > 0)
    admission = own.replace_strict(ids, places, default=None, return_dtype=pl.UInt32)
    table.frame = table.frame.with_columns(admission=admission.gather(runs))


def stay_at(stays: pl.DataFrame, patient: pl.Series, at: pl.Series, *, after: int = 0) -> pl.Series:
    """The stay of each patient that a time falls in, or up to `after` its discharge; else null."""
    rows = pl.DataFrame({"patient": patient, "at": at}).with_row_index().drop_nulls().sort("at")
    admitted, discharged = pl.col("admitted"), pl.col("discharged")
    spans = stays.select(
        "admission",
        "patient",
        begins=admitted.fill_null(pl.col("first_row")),
        earliest=(admitted - BEFORE_ARRIVAL).fill_null(pl.col("first_row") - NEAR),
        latest=(discharged + after).fill_null(pl.col("last_row") + NEAR),
    )
    spans = spans.drop_nulls(["patient", "begins"]).sort("begins", "admission")
    during, before = (
        rows.join_asof(
            spans,
            left_on="at",
            right_on="begins",
            by="patient",
            strategy=way,  # type: ignore[arg-type]
            check_sortedness=False,
        )
        .select(pl.when(test.fill_null(True)).then("admission"))
        .to_series()
        for way, test in (
            ("backward", pl.col("at") <= pl.col("latest")),
            ("forward", pl.col("at") >= pl.col("earliest")),
        )
    )
    found = pl.repeat(None, len(at), dtype=pl.UInt32, eager=True)
    return found.scatter(rows["index"], during.fill_null(before))


def refuse_other_patients(table: Table, stays: pl.DataFrame, home: Table) -> None:
    """A table of patients may hold other sites' too, but must hold some of ours."""
    known, own = stays["patient"].drop_nulls().unique(), _ids(table)
    _refuse_twins(table, own, home, known)
    if len(own) and len(known) and not own.is_in(known.implode()).any():
        raise _unmatched(table, own, len(own), home, known)


def _refuse_mismatches(
    inventory: Inventory, main: Table, seen: pl.Series, elsewhere: pl.Series
) -> None:
    """Ids that fail to match are few, unless the files write them differently."""
    known = _union([seen, elsewhere])
    stays = [table for table in inventory.of("admissions") if not table.by_patient]
    listed = _union([own for table in stays for own in (_ids(table), table.other_ids)])
    if stays and listed.is_empty():
        raise InputError(f"{stays[0].name} lists none of this site's admissions. Export it again.")
    for table in inventory.tables:
        if table is main or table.by_patient:
            continue
        own = _union([_ids(table), table.other_ids]) if table in stays else _ids(table)
        _refuse_twins(table, own, main, known)
        strays = _without(own, _union([known, listed]))
        alike = _shape(strays).is_in(_shape(known).unique().implode())
        # Only a list of outcomes must be this site's alone: its strays would count as missed.
        chance = 1.5 * len(own) ** 0.5 if table.role == "outcomes" else len(own) / 2 - 0.5
        many = len(strays) > max(len(own) / 2 + chance, 0)
        if table.holds_values:  # it may cover more stays, so long as it covers these
            many = 2 * (len(own) - len(strays)) < min(len(own), len(seen))
        if 2 * (~alike).sum() > len(own) or many:
            raise _unmatched(table, strays, len(own), main, known)
    if stays and 2 * len(unlisted := _without(seen, listed)) > len(seen):
        raise _unmatched(main, unlisted, len(seen), stays[0], listed)


def _refuse_twins(table: Table, own: pl.Series, other: Table, known: pl.Series) -> None:
    strays, unclaimed = _without(own, known), _without(known, own)
    if strays.is_empty():
        return
    one, others = (
        pl.DataFrame(
            {
                "id": ids,
                "bare": _bare(ids),
                "cut": ids.str.strip_chars_start("0").str.find(r"\d[\W_]\d"),
            }
        )
        for ids in (strays, unclaimed)
    )
    same_parts = (pl.col("cut") == pl.col("cut_right")).fill_null(True)  # 1-11 is not 11-1
    if (twins := one.join(others, "bare").filter(same_parts).sort("id", "id_right")).height:
        stray, twin = twins.select("id", "id_right").row(0)
        raise InputError(
            f"{table.name} and {other.name} write some ids differently, such as {stray!r} and "
            f"{twin!r}. Export the ids as text, in one format."
        )


def _unmatched(
    table: Table, strays: pl.Series, count: int, other: Table, known: pl.Series
) -> InputError:
    return InputError(
        f"{len(strays):,} of {count:,} ids, such as {strays[0]!r}, are in only one of "
        f"{table.name} and {other.name}; the other has ids like {known[0]!r}. Export both with "
        "the same ids, or pick this site's rows with `where`. If they are stays that the model "
        "skipped, name a table of every stay as `admissions`."
    )


def _ids(*tables: Table) -> pl.Series:
    return _union([table.frame["id"].unique() for table in tables])


def _among(ids: pl.Series, others: pl.Series) -> pl.Series:
    return ids.filter(ids.is_in(others.implode()))


def _union(parts: list[pl.Series]) -> pl.Series:
    return pl.concat([pl.Series("id", dtype=pl.String), *parts]).drop_nulls().unique().sort()


def _without(ids: pl.Series, others: pl.Series) -> pl.Series:
    return ids.filter(~ids.is_in(others.implode()))


def _shape(ids: pl.Series) -> pl.Series:
    return ids.str.replace_all(r"\d+", "9")


def _bare(ids: pl.Series) -> pl.Series:
    """An id without what spreadsheets add or take away."""
    plain = ids.str.to_lowercase()
    number = plain.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).cast(pl.String)
    plain = number.zip_with(plain.str.contains(r"^\de\+\d+$") & number.is_not_null(), plain)
    return (
        plain.str.replace(r"[.,]0+$", "").str.replace_all(r"[\W_]", "").str.strip_chars_start("0")
    )
