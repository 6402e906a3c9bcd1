"""Differences between estimates, taken draw by draw: home against away, model against model."""

from itertools import combinations, permutations

import numpy as np
import polars as pl

from crossward import catalogue
from crossward.ledger import ENOUGH_EVENTS, KEYS, Ledger, Note, Row, Status
from crossward.metrics import AUROC, CHANCE, TRANSPORTED_SHARE, Metric
from crossward.questions.discrimination import SCORED_HOURS
from crossward.stats.resampling import fieller
from crossward.stats.weights import ratio

SAME_HOURS = 0.02  # of all hours: how far two models' coverage may differ in a ranked pair


def contrasts(ledger: Ledger, table: pl.DataFrame, source: str, models: list[str]) -> None:
    """For one boundary's rows. Each of `models` is compared with those after it."""
    coverage = table.filter(metric=SCORED_HOURS.name)
    scored = {(row["model"], row["cohort"]): row["estimate"] or 0 for row in coverage.to_dicts()}
    paired = table.filter(pl.col("versus").is_null()).drop_nulls("draws")
    for (name, *_), group in paired.group_by(
        "metric", "policy", "repeat", "subgroup", maintain_order=True
    ):
        metric, rows = catalogue.metric(str(name)), with_draws(group)
        gaps = _gaps(ledger, metric, [row for row in rows if row["analysis"] != "held_out"], source)
        for first, second in filter(_on_the_same_admissions, permutations(rows, 2)):
            if versus := _versus(first, second, models):
                shares = [scored.get((row["model"], row["cohort"]), 1) for row in (first, second)]
                unlike = metric.ranks and np.ptp(shares) > SAME_HOURS
                view = ledger.withholding(Note("the two score different hours") if unlike else None)
                _difference(view, metric.derived("difference"), first, second, versus)
        for first, second in filter(_on_the_same_admissions, permutations(gaps, 2)):
            if _is_ablation_of(first, second):
                change = metric.derived("gap").derived("difference")
                _difference(ledger, change, first, second, second["features"])


def with_draws(table: pl.DataFrame) -> list[Row]:
    rows = zip(table.drop("draws").to_dicts(), table["draws"], strict=True)
    return [row | {"draws": draws.to_numpy()} for row, draws in rows]


def between(ledger: Ledger, first: Row, second: Row, versus: str) -> Ledger:
    """Rows with the keys of `first`, which are empty if either side is."""
    keys = {key: first[key] for key in [*KEYS, "admissions", "events"]} | {"versus": versus}
    empty = (Note(row["note"], row["status"]) for row in (first, second) if row["estimate"] is None)
    return ledger.under(**keys | {"analysis": _analysis(first)}).withholding(next(empty, None))


def basis(*rows: Row) -> int:
    """A contrast rests on what the lesser of its sides does."""
    return int(min(row["basis"] or ENOUGH_EVENTS for row in rows))


def _gaps(ledger: Ledger, metric: Metric, rows: list[Row], source: str) -> list[Row]:
    """Home less away, so that a loss is positive."""
    homes = {_scorer(row): row for row in rows if row["cohort"] == source}
    gaps = []
    for away in rows:
        if away["cohort"] != source and (home := homes.get(_scorer(away))):
            gaps.append(_difference(ledger, metric.derived("gap"), away, home, source, sign=-1))
            if metric == AUROC:
                _transported_share(ledger, home, away)
    return gaps


def _transported_share(ledger: Ledger, home: Row, away: Row) -> None:
    rows = between(ledger, away, home, home["cohort"])
    if home["low"] is None:
        rows = rows.withholding(Note(home["note"], home["status"]))
    elif home["low"] <= CHANCE:
        rows = rows.withholding(Note("the internal AUC is not clear of chance", Status.NEAR_CHANCE))
    signals = away["draws"] - CHANCE, home["draws"] - CHANCE
    ends = fieller(*signals)
    note = Note("the interval is unbounded", Status.UNBOUNDED) if np.isnan(ends[0]) else None
    rows.add(TRANSPORTED_SHARE, ratio(*signals), ends=ends, note=note, basis=basis(home, away))


def _difference(
    ledger: Ledger, metric: Metric, first: Row, second: Row, versus: str, sign: int = 1
) -> Row:
    draws = sign * (first["draws"] - second["draws"])
    between(ledger, first, second, versus).add(metric, draws, basis=basis(first, second))
    return {"estimate": None} | ledger.rows[-1] | {"draws": draws}


def _on_the_same_admissions(pair: tuple[Row, ...]) -> bool:
    first, second = pair
    same = all(first[key] == second[key] for key in ("cohort", "admissions"))
    return same and not first["analysis"] == second["analysis"] == "held_out"


def _versus(first: Row, second: Row, models: list[str]) -> str | None:
    if _is_ablation_of(first, second):
        return str(second["features"])
    alike = _analysis(first) == _analysis(second) != "ablation" and first["repeat"] is None
    in_order = (first["model"], second["model"]) in combinations(models, 2)
    return second["model"] if alike and in_order else None


def _analysis(row: Row) -> str:
    return "performance" if row["analysis"] == "held_out" else row["analysis"]


def _is_ablation_of(first: Row, second: Row) -> bool:
    analyses = first["analysis"], second["analysis"]
    return analyses == ("ablation", "performance") and first["model"] == second["model"]


def _scorer(row: Row) -> tuple[str, ...]:
    return row["analysis"], row["model"], row["features"]
