"""Figures over time, as a private site may share them.

Periods, units, signals and the time before a change overlap each other and the totals in many ways.
So none of them has a count, and all are rounded until they stand for no exact fraction.
"""

import polars as pl

from crossward import catalogue
from crossward.config.study import Config
from crossward.disclosure.cells import REVEALING, Counts, grouped, small, to_hide
from crossward.ledger import CURVES, Note, Row, Status
from crossward.metrics import Shown
from crossward.questions.periods import BEFORE, CUSUM, MEAN_SCORE, PEAK_SCORE, PERIOD, SIGNAL
from crossward.wording import FEW, WITHHELD

OWN = pl.col("analysis").is_in(["monitor", PERIOD, SIGNAL, BEFORE])
DIGITS = 2  # significant ones
OF_OUTCOMES = ("events", "cases", "adjusted")  # the CUSUMs that step with each case


def suppress(table: pl.DataFrame, config: Config) -> pl.DataFrame:
    closed = {
        (name, cohort.name)
        for name, boundary in config.all_boundaries.items()
        for cohort in boundary.cohorts
        if not all(map(config.is_open, cohort.site))
    }
    rows, kept = table.to_dicts(), []
    for key, own in grouped(rows, lambda r: (r["boundary"], r["cohort"], r["model"])).items():
        kept += _suppressed(own) if key[:2] in closed else own
    return pl.DataFrame(kept, schema=CURVES).select(table.columns)


def _suppressed(rows: list[Row]) -> list[Row]:
    rows = [row for row in rows if catalogue.find(row["metric"], row["analysis"])]
    for row in rows:
        row["shown"] = catalogue.metric(row["metric"], row["analysis"]).shown
        row["hidden"] = row["shown"] != Shown.FREELY and any(map(small, _counts(row)))
    periods = [row for row in rows if row["analysis"] == PERIOD]
    _hide_complements(grouped(periods, lambda row: (row["metric"], row["subgroup"])))
    units = [row for row in periods if row["subgroup"] != "all"]
    _hide_complements(grouped(units, lambda row: (row["metric"], row["x"])))

    few = {
        r["x"]
        for r in periods
        if (r["metric"], r["subgroup"], r["hidden"]) == ("event_share", "all", True)
    }
    for row in periods:
        name, _, chart = row["metric"].partition(":")
        row["hidden"] |= name == CUSUM.name and chart in OF_OUTCOMES and row["x"] in few
    # A unit that is never large enough to show may have a patient's id for its name.
    named = {"all"} | {row["subgroup"] for row in units if not row["hidden"] and row["admissions"]}
    return [_shared(row) for row in rows if row["analysis"] != PERIOD or row["subgroup"] in named]


def _hide_complements(partitions: dict[object, list[Row]]) -> None:
    for cells in partitions.values():
        for index in to_hide([_counts(row) for row in cells]):
            cells[index]["hidden"] = True


def _counts(row: Row) -> Counts:
    """All that a figure could give away."""
    if row["shown"] == Shown.AS_COUNT:
        return (int(row["estimate"] or 0),)
    admissions, basis, behind = row["admissions"], row["basis"] or 0, row["behind"] or 0
    if row["shown"] == Shown.AS_MEAN:
        return admissions, basis, behind
    of_outcomes = row["metric"] not in ("alerts_per_100_days", "scored_hours_share")
    events = row["events"] * of_outcomes
    rest = (basis - behind) * (row["shown"] == Shown.AS_SHARE)
    return admissions, events, admissions - events, basis, behind, rest


def _shared(row: Row) -> Row:
    values = ("estimate", "low", "high")
    if row["hidden"]:
        few = Note(f"{WITHHELD}: {FEW}", Status.FEW)
        row |= (
            dict.fromkeys(values) | (few if row["shown"] == Shown.AS_COUNT else REVEALING)._asdict()
        )
    elif row["shown"] not in (Shown.FREELY, Shown.AS_COUNT):
        digits = DIGITS + (row["metric"] in (MEAN_SCORE.name, PEAK_SCORE.name))
        row |= {key: row[key] and float(f"{row[key]:.{digits}g}") for key in values}
    no_events = row["analysis"] == "monitor" and row["events"] == 0
    counts = dict.fromkeys(("admissions", "basis", "behind")) | {"events": 0 if no_events else None}
    return {key: row[key] for key in CURVES} | counts
