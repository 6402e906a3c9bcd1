"""Cell suppression for sites that are not public, as each metric's declaration directs.

docs/report.md states the rules. Rows are dictionaries here, and are changed in place.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

import polars as pl

from crossward import catalogue
from crossward.config.study import Config
from crossward.disclosure import shares
from crossward.disclosure.cells import REVEALING, SMALL_CELL, Counts, grouped, small, to_hide
from crossward.disclosure.pooled import POOLED, repooled
from crossward.ledger import CURVES, LITTLE_DATA, Note, Row, Status
from crossward.metrics import AUROC, THRESHOLD, Shown
from crossward.questions import go_live
from crossward.questions.remedies import AT_THRESHOLD
from crossward.schemas import UNRECORDED
from crossward.wording import FEW, LEAST, WITHHELD

UNDECLARED = Note(f"{WITHHELD}: nothing says how this metric may be shared", Status.WITHHELD)
AGAINST_THE_REST = {
    1: Note(f"{REVEALING.note}; above the rest", Status.ABOVE_THE_REST),
    -1: Note(f"{REVEALING.note}; below the rest", Status.BELOW_THE_REST),
    0: Note(f"{REVEALING.note}; like the rest", Status.LIKE_THE_REST),
}
MASKED = "(small groups)"  # stands for levels so rare that a name might be an id
OUR_LEVELS = ("female", "male", UNRECORDED)
# One point of a curve in this many is kept. Bins and spreads over draws are no fine grid.
COARSER = defaultdict(lambda: 3, decision_curve=2, calibration=1, learning_curve=1, lead_time=1)


def suppress(table: pl.DataFrame, config: Config, named: Collection[str] = ()) -> pl.DataFrame:
    """Estimates and curves as they may be shared. `named` are the policies that verdicts name."""
    if all(map(config.is_open, config.used_sites)):
        return table
    kept: list[Row] = []
    sites = table.filter(pl.col("analysis") != POOLED)
    for name, rows in grouped(sites.to_dicts(), lambda row: row["boundary"]).items():
        cohorts = config.all_boundaries[name].cohorts
        if closed := {own.name for own in cohorts if not all(map(config.is_open, own.site))}:
            rows = _suppressed(rows, closed, cohorts[0].name, named)
        kept += rows
    return repooled(table, pl.DataFrame(kept, schema=CURVES).unique(maintain_order=True), config)


def _suppressed(
    rows: list[Row], closed: set[str], source: str, named: Collection[str]
) -> list[Row]:
    for row in rows:
        row["declared"] = catalogue.find(row["metric"], row["analysis"])
    unknown = [_undeclared(row) for row in rows if row["declared"] is None]
    rows = [
        row
        for row in _coarse([row for row in rows if row["declared"]], closed)
        # The thresholds that were tried against the limits would make a fine curve.
        if not (row["cohort"] in closed and (row["policy"] or "").startswith(AT_THRESHOLD))
        or (row["policy"] in named and row["analysis"] not in go_live.HALVES)
    ]
    own = [row for row in rows if row["cohort"] in closed]
    _mark_cells(own)
    shares.mark(own)
    _mark_balance(rows)
    _mark_differences(rows, source)
    return [*map(_blanked, _without_rare_names(rows)), *unknown]


def _undeclared(row: Row) -> Row:
    """Only that there was such a row: even its subgroup or its x might be a patient's."""
    keys = {key: row[key] for key in ("analysis", "boundary", "features", "model", "cohort")}
    metric = row["metric"].partition(":")[0]
    return keys | {"subgroup": "all", "metric": metric} | UNDECLARED._asdict()


def _coarse(rows: list[Row], closed: set[str]) -> Iterator[Row]:
    """Grids are thinned at every cohort of the boundary, so that they stay comparable."""
    frozen = {(row["model"], row["estimate"]) for row in rows if _is_frozen_threshold(row)}
    curves = grouped(rows, lambda r: (r["analysis"], r["model"], r["cohort"], r["x"] is not None))
    for (analysis, model, cohort, is_curve), own in curves.items():
        if own[0]["declared"].shown == Shown.AS_HISTOGRAM:
            yield from _wider_bins(own) if cohort in closed else own
        elif is_curve:
            grid = set(sorted({row["x"] for row in own})[:: COARSER[analysis]])
            for row in own:
                row["frozen"] = analysis == "sweep" and (model, row["x"]) in frozen
            yield from (row for row in own if row["x"] in grid or row["frozen"])
        else:
            yield from own


def _wider_bins(rows: list[Row]) -> Iterator[Row]:
    """Join neighbouring bins until each holds the hours of 11 admissions of either kind."""

    def enough(row: Row) -> bool:
        return row["estimate"] is None or row["estimate"] * row["basis"] >= LEAST

    def absorb(wide: list[Row], narrow: list[Row]) -> None:
        for row, other in zip(wide, narrow, strict=True):
            if row["estimate"] is not None:
                row["estimate"] += other["estimate"]

    bins: list[list[Row]] = []
    for pair in grouped(rows, lambda row: row["x"]).values():
        if bins and not all(map(enough, bins[-1])):
            absorb(bins[-1], pair)
        else:
            bins.append(pair)
    if len(bins) > 1 and not all(map(enough, bins[-1])):
        absorb(bins[-2], bins.pop())
    return (row for pair in bins for row in pair)


def _mark_cells(rows: list[Row]) -> None:
    """Cells with few admissions, events or non-events, and their complements."""
    for row in rows:
        shown = row["declared"].shown
        reason = next(
            (why for why, n in zip(SMALL_CELL, _counts(row), strict=True) if small(n)), None
        )
        if reason:
            row |= {"counts": reason, "nameless": reason.status == Status.FEW_ADMISSIONS}
            reads_outcomes = shown not in (Shown.FREELY, Shown.AS_MEAN, Shown.AS_COUNT)
            if row["nameless"] or (reads_outcomes and not _is_frozen_threshold(row)):
                row["withheld"] = reason
        if shown == Shown.AS_COUNT and small(row["estimate"]):
            row["withheld"] = Note(f"{WITHHELD}: {FEW}", Status.FEW)
        if shown == Shown.AS_MEAN and small(row["basis"]):
            row.setdefault("withheld", REVEALING)
        if (
            shown == Shown.AS_RATE
            and row["behind"] is not None
            and any(map(small, (row["behind"], row["basis"])))
        ):
            row.setdefault("withheld", REVEALING)
        if shown == Shown.AS_MEDIAN and row["status"] == Status.TOO_LITTLE:
            row.setdefault("withheld", LITTLE_DATA)  # it may be one patient's
        if row["declared"].early:
            row["no_events"] = True  # else the late events follow by subtraction

    for partition in grouped(rows, _partition).values():
        cells = list(grouped(partition, lambda row: (row["subgroup"], row["x"])).values())
        hidden = [row for i in to_hide([_counts(own[0]) for own in cells]) for row in cells[i]]
        few_admissions = any(row.get("nameless") for row in hidden)
        for row in hidden:
            row.setdefault("withheld", REVEALING)
            row |= {"no_events": True, "no_admissions": few_admissions}


def _mark_balance(rows: list[Row]) -> None:
    """A covariate's difference of means gives its count, and their mean gives any one left out."""
    unsized = {row["cohort"] for row in rows if row.get("nameless") or row.get("no_admissions")}
    for row in rows:
        exposed = small(row["behind"]) or unsized & {row["cohort"], row["versus"]}
        if row["declared"].shown == Shown.AS_BALANCE and exposed:
            row.setdefault("withheld", REVEALING)


def _mark_differences(rows: list[Row], source: str) -> None:
    """A difference and one of its sides would give the other: a cohort's, or a model's."""

    def basis(row: Row) -> Hashable:
        return row["model"], row["repeat"], row["declared"].early

    hidden = {
        basis(row)
        for row in rows
        if (row["cohort"], row["subgroup"]) == (source, "all")
        and row["analysis"] in ("performance", "repeats", "cohort")
        and (row.get("nameless") if row["model"] is None else _is_an_auroc(row))
        and "withheld" in row
    }
    figures = {
        (row["model"], row["cohort"], row["subgroup"], row["policy"], row["declared"])
        for row in rows
        if "withheld" in row and row["analysis"] in ("performance", "burden")
    }

    def has_hidden_side(row: Row) -> bool:
        model, cohort, versus, of = row["model"], row["cohort"], row["versus"], row["declared"].of
        sides = (model, cohort), (model, versus), (versus, cohort)
        return bool(of) and any(
            (*side, row["subgroup"], row["policy"], of) in figures for side in sides
        )

    for row in rows:
        of_source = row["versus"] == source and basis(row) in hidden
        if of_source or (row["versus"] and has_hidden_side(row)):
            row.setdefault(
                "withheld", LITTLE_DATA if row["status"] == Status.TOO_LITTLE else REVEALING
            )


def _without_rare_names(rows: list[Row]) -> Iterator[Row]:
    rare = [row for row in rows if row.get("nameless") and row["subgroup"] != "all"]
    balanced = {row["subgroup"].replace("=", " ", 1) for row in rare}
    for row in rare:
        column, _, level = row["subgroup"].partition("=")
        if column != "age" and level not in OUR_LEVELS:
            row["subgroup"] = f"{column}={MASKED}"
    for row in sorted(rows, key=lambda row: row["subgroup"].endswith(MASKED)):  # nor their order
        rare_bin = row["declared"].shown == Shown.AS_BIN and row.get("nameless")  # x is their mean
        if not rare_bin and row["metric"].partition(":")[2] not in balanced:
            yield row


def _blanked(row: Row) -> Row:
    if "counts" in row or row.get("no_events"):
        row["events"] = None
    if row.get("nameless") or row.get("no_admissions"):
        row["admissions"] = None
    if row.get("withheld") == REVEALING and row["versus"] == "rest" and row["low"] is not None:
        # That a group fares worse gives no count away, and a committee must hear it.
        row["withheld"] = AGAINST_THE_REST[(row["low"] > 0) - (row["high"] < 0)]
    if "withheld" in row:
        row |= {"estimate": None, "low": None, "high": None} | row["withheld"]._asdict()
    elif "counts" in row and row["note"] is None:
        row |= row["counts"]._asdict()
    return {key: row[key] for key in CURVES} | {"basis": None, "behind": None}


def _counts(row: Row) -> Counts:
    return row["admissions"], row["events"], row["admissions"] - row["events"]


def _partition(row: Row) -> Hashable:
    """What the cells that add up to a whole share; None for a row that is in no partition."""
    if row["subgroup"] != "all":
        return row["model"], row["cohort"], row["subgroup"].partition("=")[0]
    return (row["model"], row["cohort"]) if row["declared"].shown == Shown.AS_BIN else None


def _is_an_auroc(row: Row) -> bool:
    return row["declared"] == AUROC or (row["declared"].ranks and row["declared"].early)


def _is_frozen_threshold(row: Row) -> bool:
    return (row["analysis"], row["policy"], row["declared"]) == ("performance", "frozen", THRESHOLD)
