"""Table 1: who is in each cohort."""

import re

from crossward import wording
from crossward.config.channels import SIX_VITALS
from crossward.estimates import Estimates
from crossward.report.blocks import Row, Table
from crossward.report.lookup import Move, Results
from crossward.wording import Cell, cell

MOST_COLUMNS = 6  # with more cohorts, each gets a row instead


def suffix(results: Results, move: Move) -> str:
    """Ends a boundary's file names. The first provenance boundary, else the first, has none."""
    if move is (results.with_families or results.moves)[0]:
        return ""
    if re.fullmatch(r"[a-z][a-z0-9_]{0,39}", move.name):
        return f"_{move.name}"
    return f"_{[other.name for other in results.moves].index(move.name) + 1}"


def table1(results: Results, move: Move, *, folded: bool = False) -> Table:
    described = {
        move.label(name): _described(results, move.rows.where(analysis="cohort", cohort=name))
        for name in move.cohorts
    }
    facts = dict.fromkeys(fact for own in described.values() for fact in own)
    absent = Cell(wording.ABSENT, missing=True)
    rows: list[Row] = [
        {"Characteristic": fact, **{name: own.get(fact, absent) for name, own in described.items()}}
        for fact in facts
    ]
    if len(described) > MOST_COLUMNS:
        rows = [{"Cohort": name, **own} for name, own in described.items()]
    return Table(
        f"table1{suffix(results, move)}",
        f"{'' if suffix(results, move) else 'Table 1. '}Cohort characteristics: {move.title}",
        "Every admission of each cohort, with its whole stored record.",
        "describe",
        [move],
        rows,
        folded=folded,
    )


def _described(results: Results, rows: Estimates) -> dict[str, Cell]:
    share, held = rows.one("event_share"), rows.by("metric")
    found = {"Admissions": wording.admissions(share)}
    for name, label, form in (("age", "Age", ".1f"), ("hours", "Record length, hours", ".0f")):
        if f"{name}_mean" in held:
            mean, sd = (cell(rows.one(f"{name}_{part}"), form) for part in ("mean", "sd"))
            found[f"{label}, mean ± SD"] = mean if sd.missing else Cell(f"{mean} ± {sd}")
    found[f"Admissions with {results.outcome}"] = wording.events(share)
    found[f"Share with {results.outcome}"] = cell(share, ".1%")
    others = {
        **{
            f"mean:{name}": (
                f"{results.channel_label(name)}, mean",
                ".1f" if name == "Temp" else ".0f",
            )
            for name in SIX_VITALS
        },
        "vitals_observed": ("Vitals observed per hour", ".0%"),
        "left_out_as_source_patients": ("Left out, as patients of the source", ",.0f"),
    }
    return found | {
        label: cell(rows.one(metric), form)
        for metric, (label, form) in others.items()
        if metric in held
    }
