"""Collects numbers as rows of the one estimates table, and says why where there is none."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl

from crossward.metrics import Metric
from crossward.stats.resampling import interval

Row = dict[str, Any]
KEYS = pl.Schema(
    {
        **dict.fromkeys(
            ["analysis", "boundary", "features", "model", "cohort", "subgroup", "policy", "versus"],
            pl.String,
        ),
        "repeat": pl.Int32,
        "metric": pl.String,
    }
)
VALUES = pl.Schema(
    {
        **dict.fromkeys(["estimate", "low", "high"], pl.Float64),
        **dict.fromkeys(["admissions", "events"], pl.Int64),
        **dict.fromkeys(["note", "status"], pl.String),
        "basis": pl.Int64,  # the admissions that it rests on: for a share, its denominator
        "behind": pl.Int64,  # for a ratio, the admissions that add to its numerator
        "bound": pl.Float64,  # on a share that is withheld
    }
)
ESTIMATES = pl.Schema({**KEYS, **VALUES})
CURVES = pl.Schema({**KEYS, "x": pl.Float64(), **VALUES})
LEDGER = pl.Schema({**CURVES, "draws": pl.List(pl.Float64)})
TIER = "tier="  # starts the policy of a rule's further tier
ENOUGH_EVENTS = 30  # with fewer, intervals cover too rarely to show: see docs/validation.md


class Status(StrEnum):
    """Why an estimate or its interval is empty. Code reads this; people read the note."""

    TOO_LITTLE = auto()
    NO_SCORES = auto()
    UNDEFINED = auto()
    UNBOUNDED = auto()
    NEAR_CHANCE = auto()
    # The rest come from disclosure.
    FEW = auto()
    FEW_ADMISSIONS = auto()
    FEW_EVENTS = auto()
    FEW_OTHERS = auto()
    WITHHELD = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    ABOVE_THE_REST = auto()
    BELOW_THE_REST = auto()
    LIKE_THE_REST = auto()


class Note(NamedTuple):
    note: str
    status: Status = Status.UNDEFINED


TOO_LITTLE = "too little data"
LITTLE_DATA = Note(TOO_LITTLE, Status.TOO_LITTLE)
NO_SCORES = Note(f"{TOO_LITTLE}: no scores", Status.NO_SCORES)


class HasEvents(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def event(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Ledger:
    """A view that fills in some keys. Views made by `under` and `on` write to the same rows.

    Under `paired=True`, a paired metric's draws are stored, and it gets gaps and differences.
    """

    keys: Row = field(default_factory=lambda: {"subgroup": "all"})
    rows: list[Row] = field(default_factory=list)
    kept: dict[str, np.ndarray] = field(default_factory=dict)
    withheld: Note | None = None

    def under(self, **keys: Any) -> "Ledger":
        return replace(self, keys=self.keys | keys)

    def on(self, cohort: HasEvents) -> "Ledger":
        event = cohort.event
        rows = self.under(cohort=cohort.name, admissions=len(event), events=int(event.sum()))
        return rows if getattr(cohort, "has_scores", True) else rows.withholding(NO_SCORES)

    def withholding(self, reason: Note | None) -> "Ledger":
        """Rows are still written, but empty and with this reason."""
        return replace(self, withheld=self.withheld or reason)

    def add(
        self,
        metric: Metric,
        draws: np.ndarray,
        *,
        basis: int | None = None,
        ends: tuple[float, float] | None = None,
        note: Note | None = None,
        **keys: Any,
    ) -> None:
        """An estimate with its interval. `basis` counts what it rests on: by default, events."""
        keys = self.keys | keys
        basis = int(keys["events"] if basis is None else basis)
        estimate, (low, high) = draws[0], ends or interval(draws)
        if self.withheld or basis < 2 or not np.isfinite(estimate):
            estimate = low = high = np.nan
            note = self.withheld or (LITTLE_DATA if basis < 2 else note or Note("undefined"))
        elif basis < ENOUGH_EVENTS:
            low, high, note = np.nan, np.nan, LITTLE_DATA
        elif np.isnan(low) and len(draws) > 1:
            note = note or Note("undefined in too many resamples for an interval")
        values = {"estimate": estimate, "low": low, "high": high}
        row = {name: float(value) for name, value in values.items() if np.isfinite(value)}
        if metric.paired and keys.get("paired"):
            row["draws"] = draws.tolist()
        why = note._asdict() if note else {}
        self.rows.append(keys | row | why | {"metric": metric.name, "basis": basis})

    def fact(
        self,
        metric: Metric,
        value: float,
        *,
        basis: int | None = None,
        if_none: str = "undefined",
        **keys: Any,
    ) -> None:
        """A number with no sampling error to show, such as a threshold or a count."""
        note = None if np.isfinite(value) else Note(if_none)
        self.add(metric, np.array([value], float), basis=ENOUGH_EVENTS, note=note, **keys)
        self.rows[-1]["basis"] = basis

    def keep(self, name: str, array: np.ndarray) -> None:
        """Store an array that is no estimate, for a later question or comparison."""
        self.kept[kept_as(self.keys, name)] = array

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, schema=LEDGER)


def kept_as(keys: Row, name: str) -> str:
    return repr((keys.get("model"), keys.get("features"), name))
