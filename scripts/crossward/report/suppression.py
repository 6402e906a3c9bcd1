"""Cell suppression for sites that are not public: done once, before anything is shared.

docs/report.md states the rules. Rows are dictionaries here, and are changed in place.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from crossward.config.study import Config
from crossward.schemas import AT_THRESHOLD, CURVES, TOO_LITTLE, UNRECORDED

Row = dict[str, Any]
Counts = tuple[int, ...]

LEAST = 11
FEW, WITHHELD = f"<{LEAST}", "withheld"
FEW_ADMISSIONS = f"{TOO_LITTLE}: {FEW} admissions"
FEW_EVENTS = f"{TOO_LITTLE}: {FEW} events"
FEW_OTHERS = f"{WITHHELD}: {FEW} admissions without an event"
REVEALING = f"{WITHHELD}: it would reveal a small count"
SMALL_CELL = (FEW_ADMISSIONS, FEW_EVENTS, FEW_OTHERS)
ABOVE, BELOW, ALIKE = (f"{REVEALING}; {side} the rest" for side in ("above", "below", "like"))
BOUNDED = f"{WITHHELD}: a count is {FEW}, so it is "  # then `at least 90%` or `at most 5%`
MASKED = "(small groups)"  # stands for levels so rare that a name might be an id
OUR_LEVELS = ("female", "male", UNRECORDED)
COARSER = {"sweep": 3, "decision_curve": 2}  # one point in this many is kept
# Each share, with the measures that give its count away.
SHARES = {
    "sensitivity": ("alerted_per_case",),
    "false_alarm_share": ("alerted_per_case",),
    "early_share": (),
    "only_early_share": (),
    "scored_admissions_share": (),
}


def small(count: float) -> bool:
    return 0 < count < LEAST


def suppress(table: pl.DataFrame, config: Config, named: Collection[str] = ()) -> pl.DataFrame:
    """Estimates and curves as they may be shared. `named` are the policies that verdicts name."""
    if all(map(config.is_open, config.used_sites)):
        return table
    kept: list[Row] = []
    for name, rows in _grouped(table.to_dicts(), lambda row: row["boundary"]).items():
        cohorts = config.all_boundaries[name].cohorts
        closed = {cohort.name for cohort in cohorts if not config.is_open(cohort.site)}
        rows = [
            row
            for row in _coarse(rows, closed)
            # The thresholds that were tried against the limits would make a fine curve.
            if not (row["cohort"] in closed and (row["policy"] or "").startswith(AT_THRESHOLD))
            or row["policy"] in named
        ]
        own = [row for row in rows if row["cohort"] in closed]
        _mark_cells(own)
        _mark_shares(own)
        _mark_differences(rows, cohorts[0].name)
        kept += map(_blanked, _without_rare_names(rows))
    return pl.DataFrame(kept, schema=CURVES).unique(maintain_order=True)


def to_hide(cells: Sequence[Counts]) -> set[int]:
    """The small cells of a partition, and the smallest others, until no sum gives one away."""
    hidden = {index for index, counts in enumerate(cells) if any(map(small, counts))}
    others = sorted(set(range(len(cells))) - hidden, key=lambda i: (0 in cells[i], cells[i]))
    for index in others if hidden else ():
        remainders = map(sum, zip(*(cells[i] for i in hidden), strict=True))
        if len(hidden) > 1 and not any(map(small, remainders)):
            break
        hidden.add(index)
    return hidden


def _coarse(rows: list[Row], closed: set[str]) -> Iterator[Row]:
    """Grids are thinned at every cohort of the boundary, so that they stay comparable."""
    frozen = {(row["model"], row["estimate"]) for row in rows if _is_frozen_threshold(row)}
    curves = _grouped(rows, lambda row: (row["analysis"], row["model"], row["cohort"]))
    for (analysis, model, cohort), own in curves.items():
        if closed and analysis in COARSER:
            grid = set(sorted({row["x"] for row in own})[:: COARSER[analysis]])
            yield from (row for row in own if row["x"] in grid or (model, row["x"]) in frozen)
        elif cohort in closed and analysis == "score_distribution":
            yield from _wider_bins(own)
        else:
            yield from own


def _wider_bins(rows: list[Row]) -> Iterator[Row]:
    """Join neighbouring bins until each holds the hours of 11 admissions of either kind."""

    def enough(row: Row) -> bool:
        size = row["events" if row["metric"] == "positive_hours" else "admissions"]
        return row["estimate"] is None or row["estimate"] * size >= LEAST

    def absorb(wide: list[Row], narrow: list[Row]) -> None:
        for row, other in zip(wide, narrow, strict=True):
            if row["estimate"] is not None:
                row["estimate"] += other["estimate"]

    bins: list[list[Row]] = []
    for pair in _grouped(rows, lambda row: row["x"]).values():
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
        if reason := _small_cell(row):
            row |= {"counts": reason, "nameless": reason == FEW_ADMISSIONS}
            if reason == FEW_ADMISSIONS or _reads_outcomes(row):
                row["withheld"] = reason
        if row["metric"] == "left_out_as_source_patients" and small(row["estimate"]):
            row["withheld"] = f"{WITHHELD}: {FEW}"
        if row["metric"].endswith("lead_time") and row["note"] == TOO_LITTLE:
            row.setdefault("withheld", TOO_LITTLE)  # it may be one patient's
        if "_early" in row["metric"] and row["metric"] not in SHARES:
            row["no_events"] = True  # else the late events follow by subtraction

    for partition in _grouped(rows, _partition).values():
        cells = list(_grouped(partition, lambda row: (row["subgroup"], row["x"])).values())
        hidden = [row for i in to_hide([_counts(own[0]) for own in cells]) for row in cells[i]]
        few_admissions = any(row.get("nameless") for row in hidden)
        for row in hidden:
            row.setdefault("withheld", REVEALING)
            row |= {"no_events": True, "no_admissions": few_admissions}


def _mark_shares(rows: list[Row]) -> None:
    """A share of a known number is a count too: those warned, those missed, those alerted."""

    def place(row: Row) -> Hashable:
        column = row["subgroup"].partition("=")[0]
        return (*(row[key] for key in ("analysis", "model", "cohort", "policy", "x")), column)

    for partition in _grouped(rows, place).values():
        by_metric = _grouped(partition, lambda row: (row["subgroup"], row["metric"]))
        for metric, related in SHARES.items():
            shares = [r for r in partition if r["metric"] == metric and r["estimate"] is not None]
            cells = [_split(row) for row in shares]
            for index in to_hide(cells):
                share = shares[index]
                share.setdefault("withheld", _bound(share, *cells[index]))
                for name in related:
                    for row in by_metric.get((share["subgroup"], name), ()):
                        row.setdefault("withheld", REVEALING)


def _bound(share: Row, count: int, rest: int) -> str:
    """What "<11" says of a share, and no more."""
    total = count + rest
    if share["note"] == TOO_LITTLE:
        return TOO_LITTLE
    if small(count) == small(rest):
        return REVEALING
    most = math.ceil(100 * (LEAST - 1) / total)
    return BOUNDED + (f"at most {most}%" if small(count) else f"at least {100 - most}%")


def _mark_differences(rows: list[Row], source: str) -> None:
    """A difference and one of its sides would give the other: a cohort's, or a model's."""

    def basis(row: Row) -> Hashable:
        return row["model"], row["repeat"], "_early" in row["metric"]

    hidden = {
        basis(row)
        for row in rows
        if (row["cohort"], row["subgroup"]) == (source, "all")
        and row["analysis"] in ("performance", "repeats", "cohort")
        and row["metric"] in ("auroc", "auroc_early", "age_mean")
        and "withheld" in row
    }
    figures = {
        (row["model"], row["cohort"], row["subgroup"], row["metric"])
        for row in rows
        if "withheld" in row and row["analysis"] in ("performance", "burden")
    }

    def has_hidden_side(row: Row) -> bool:
        model, cohort, versus = row["model"], row["cohort"], row["versus"]
        measure = row["subgroup"], row["metric"].rpartition("_")[0]
        sides = (model, cohort), (model, versus), (versus, cohort)
        return any((*side, *measure) in figures for side in sides)

    for row in rows:
        of_source = row["versus"] == source and basis(row) in hidden
        if of_source or (row["versus"] and has_hidden_side(row)):
            row.setdefault("withheld", TOO_LITTLE if row["note"] == TOO_LITTLE else REVEALING)


def _without_rare_names(rows: list[Row]) -> Iterator[Row]:
    rare = [row for row in rows if row.get("nameless") and row["subgroup"] != "all"]
    balanced = {row["subgroup"].replace("=", " ", 1) for row in rare}
    for row in rare:
        column, _, level = row["subgroup"].partition("=")
        if column != "age" and level not in OUR_LEVELS:
            row["subgroup"] = f"{column}={MASKED}"
    for row in sorted(rows, key=lambda row: row["subgroup"].endswith(MASKED)):  # nor their order
        rare_bin = row["metric"] == "observed" and row.get("nameless")  # its x is their mean score
        if not rare_bin and row["metric"].partition(":")[2] not in balanced:
            yield row


def _blanked(row: Row) -> Row:
    if "counts" in row or row.get("no_events"):
        row["events"] = None
    if row.get("nameless") or row.get("no_admissions"):
        row["admissions"] = None
    if row.get("withheld") == REVEALING and row["versus"] == "rest" and row["low"] is not None:
        # That a group fares worse gives no count away, and a committee must hear it.
        row["withheld"] = ABOVE if row["low"] > 0 else BELOW if row["high"] < 0 else ALIKE
    if "withheld" in row:
        row |= {"estimate": None, "low": None, "high": None, "note": row["withheld"]}
    row["note"] = row["note"] or row.get("counts")
    return {key: row[key] for key in CURVES}


def _small_cell(row: Row) -> str | None:
    return next((why for why, n in zip(SMALL_CELL, _counts(row), strict=True) if small(n)), None)


def _counts(row: Row) -> Counts:
    return row["admissions"], row["events"], row["admissions"] - row["events"]


def _split(share: Row) -> Counts:
    admissions, events, others = _counts(share)
    totals = {"false_alarm_share": others, "scored_admissions_share": admissions}
    total = totals.get(share["metric"], events)
    count = round(share["estimate"] * total)
    return count, total - count


def _partition(row: Row) -> Hashable:
    """What the cells that add up to a whole share; None for a row that is in no partition."""
    if row["subgroup"] != "all":
        return row["model"], row["cohort"], row["subgroup"].partition("=")[0]
    return (row["model"], row["cohort"]) if row["metric"] == "observed" else None


def _reads_outcomes(row: Row) -> bool:
    if row["model"] is None:
        return row["metric"] == "event_share"
    return not _is_frozen_threshold(row)


def _is_frozen_threshold(row: Row) -> bool:
    return (row["analysis"], row["policy"], row["metric"]) == ("performance", "frozen", "threshold")


def _grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        if (found := key(row)) is not None:
            groups[found].append(row)
    return groups
