"""Differences between estimates, taken draw by draw: home against away, model against model."""

from itertools import combinations, permutations
from typing import Any

import numpy as np
import polars as pl

from crossward.audit.ledger import RANKING, Ledger
from crossward.schemas import ENOUGH_EVENTS, KEYS, TOO_LITTLE
from crossward.stats.resampling import fieller
from crossward.stats.weights import ratio

CHANCE = 0.5
SAME_HOURS = 0.02  # of all hours: how far two models' coverage may differ in a ranked pair
Row = dict[str, Any]


def contrasts(table: pl.DataFrame, source: str, models: list[str]) -> pl.DataFrame:
    """For one boundary's rows. Each of `models` is compared with those after it."""
    ledger = Ledger()
    coverage = table.filter(analysis="coverage", metric="scored_hours_share")
    scored = {(row["model"], row["cohort"]): row["estimate"] or 0 for row in coverage.to_dicts()}
    groups = table.drop_nulls("draws").group_by(
        "metric", "policy", "repeat", "subgroup", maintain_order=True
    )
    for (metric, *_), group in groups:
        rows = [row | {"draws": np.array(row["draws"], float)} for row in group.to_dicts()]
        gaps = _gaps(ledger, [row for row in rows if row["analysis"] != "held_out"], source)
        for first, second in permutations(rows, 2):
            if _paired(first, second) and (versus := _versus(first, second, models)):
                shares = [scored.get((row["model"], row["cohort"]), 1) for row in (first, second)]
                unlike = metric in RANKING and np.ptp(shares) > SAME_HOURS
                view = ledger.withholding("the two score different hours" if unlike else None)
                _difference(view, first, second, "difference", versus)
        for first, second in permutations(gaps, 2):
            if _paired(first, second) and _is_ablation_of(first, second):
                _difference(ledger, first, second, "difference", second["features"])
    return ledger.table()


def _gaps(ledger: Ledger, rows: list[Row], source: str) -> list[Row]:
    """Home less away, so that a loss is positive."""
    homes = {_scorer(row): row for row in rows if row["cohort"] == source}
    gaps = []
    for away in rows:
        if away["cohort"] != source and (home := homes.get(_scorer(away))):
            gaps.append(_difference(ledger, away, home, "gap", source, sign=-1))
            if away["metric"] == "auroc":
                _transported_share(ledger, home, away)
    return gaps


def _transported_share(ledger: Ledger, home: Row, away: Row) -> None:
    rows = _between(ledger, away, home, home["cohort"])
    if home["low"] is None:
        rows = rows.withholding(home["note"])
    elif home["low"] <= CHANCE:
        rows = rows.withholding("the internal AUC is not clear of chance")
    signals = away["draws"] - CHANCE, home["draws"] - CHANCE
    ends = fieller(*signals)
    note = "the interval is unbounded" if np.isnan(ends[0]) else None
    rows.add("transported_share", ratio(*signals), ends=ends, note=note, basis=_basis(home, away))


def _difference(
    ledger: Ledger, first: Row, second: Row, kind: str, versus: str, sign: int = 1
) -> Row:
    metric, draws = f"{first['metric']}_{kind}", sign * (first["draws"] - second["draws"])
    _between(ledger, first, second, versus).add(metric, draws, basis=_basis(first, second))
    return ledger.rows[-1] | {"draws": draws}


def _between(ledger: Ledger, first: Row, second: Row, versus: str) -> Ledger:
    keys = {key: first[key] for key in [*KEYS, "admissions", "events"]} | {"versus": versus}
    if keys["analysis"] == "held_out":
        keys["analysis"] = "performance"
    empty = (row["note"] for row in (first, second) if row["estimate"] is None)
    return ledger.under(**keys).withholding(next(empty, None))


def _paired(first: Row, second: Row) -> bool:
    same = all(first[key] == second[key] for key in ("cohort", "admissions"))
    return same and not first["analysis"] == second["analysis"] == "held_out"


def _versus(first: Row, second: Row, models: list[str]) -> str | None:
    if _is_ablation_of(first, second):
        return second["features"]
    headline = {first["analysis"], second["analysis"]} <= {"performance", "held_out", "burden"}
    in_order = (first["model"], second["model"]) in combinations(models, 2)
    return second["model"] if headline and in_order else None


def _is_ablation_of(first: Row, second: Row) -> bool:
    analyses = first["analysis"], second["analysis"]
    return analyses == ("ablation", "performance") and first["model"] == second["model"]


def _scorer(row: Row) -> tuple[str, ...]:
    return row["analysis"], row["model"], row["features"]


def _basis(*rows: Row) -> int:
    """A contrast has too little data if either of its sides has."""
    return ENOUGH_EVENTS - any(row["note"] == TOO_LITTLE for row in rows)
