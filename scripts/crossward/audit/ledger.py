"""Collects numbers as rows of the one estimates table, and says why where there is none."""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import polars as pl

from crossward.schemas import CURVES, ENOUGH_EVENTS, TOO_LITTLE
from crossward.stats.resampling import interval

# Estimates have no `x`. The draws let a later step take paired differences.
LEDGER = pl.Schema({**CURVES, "draws": pl.List(pl.Float64)})
RANKING = {"auroc", "auprc", "auroc_hour_matched", "auroc_early"}
BURDEN = {"sensitivity", "false_alarm_share", "alerts_per_100_days"}
PAIRED = RANKING | BURDEN | {"utility", "utility_early"}
PAIRED_IN = ["performance", "held_out", "burden", "ablation", "repeats"]
NO_SCORES = f"{TOO_LITTLE}: no scores"


class HasEvents(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def event(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Ledger:
    """A view that fills in some keys. Views made by `under` and `on` write to the same rows."""

    keys: dict[str, Any] = field(default_factory=lambda: {"subgroup": "all"})
    rows: list[dict[str, Any]] = field(default_factory=list)
    withheld: str | None = None

    def under(self, **keys: Any) -> "Ledger":
        return replace(self, keys=self.keys | keys)

    def on(self, cohort: HasEvents) -> "Ledger":
        event = cohort.event
        rows = self.under(cohort=cohort.name, admissions=len(event), events=int(event.sum()))
        return rows if getattr(cohort, "has_scores", True) else rows.withholding(NO_SCORES)

    def withholding(self, reason: str | None) -> "Ledger":
        """Rows are still written, but empty and with this reason."""
        return replace(self, withheld=self.withheld or reason)

    def add(
        self,
        metric: str,
        draws: np.ndarray,
        *,
        basis: int | None = None,
        ends: tuple[float, float] | None = None,
        note: str | None = None,
        **keys: Any,
    ) -> None:
        """An estimate with its interval. `basis` counts what it rests on: by default, events."""
        keys = self.keys | keys
        basis = keys["events"] if basis is None else basis
        estimate, (low, high) = draws[0], ends or interval(draws)
        if self.withheld or basis < 2 or not np.isfinite(estimate):
            estimate = low = high = np.nan
            note = self.withheld or (TOO_LITTLE if basis < 2 else note or "undefined")
        elif basis < ENOUGH_EVENTS:
            low, high, note = np.nan, np.nan, TOO_LITTLE
        elif np.isnan(low) and len(draws) > 1:
            note = note or "undefined in too many resamples for an interval"
        of_unit = metric == "utility" and keys["subgroup"].startswith("unit=")
        whole = metric in PAIRED and keys["subgroup"] == "all"
        paired = (whole or of_unit) and keys.get("analysis") in PAIRED_IN
        values = {"estimate": _number(estimate), "low": _number(low), "high": _number(high)}
        kept = draws.tolist() if paired else None
        self.rows.append({**keys, "metric": metric, **values, "note": note, "draws": kept})

    def fact(self, metric: str, value: float, *, if_none: str | None = None, **keys: Any) -> None:
        """A number with no sampling error to show, such as a threshold or a count."""
        note = None if np.isfinite(value) else if_none
        self.add(metric, np.array([value], float), basis=ENOUGH_EVENTS, note=note, **keys)

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, schema=LEDGER)


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
