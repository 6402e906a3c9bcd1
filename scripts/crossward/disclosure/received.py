"""Another run's shared files, from this version or a released one, as pooling reads them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from crossward.compare.pooling import ANALYSES
from crossward.config.boundaries import Boundary, Cohort
from crossward.config.limits import Limits
from crossward.config.models import CLOCK, FITTED
from crossward.disclosure.shareable import FORMAT
from crossward.errors import InputError
from crossward.estimates import Estimates
from crossward.ledger import TOO_LITTLE, Row, Status
from crossward.wording import FEW, WITHHELD

# What release 0.1.0 always did, and so did not record.
UNRECORDED = {"consecutive": 1, "least_warning": 0, "direction": "higher"}


@dataclass(frozen=True)
class Audited:
    """One model at one cohort that got a verdict."""

    folder: Path
    boundary: str
    cohort: Cohort
    model: str
    label: str
    settings: dict[str, Any]  # as the run resolved them; all that must agree
    limits: Limits
    simulated: bool
    rows: Estimates

    @property
    def threshold(self) -> float | None:
        return self.rows.one("threshold", analysis="performance", policy="frozen").estimate

    def repeats(self, other: "Audited") -> bool:
        """Whether both count some of the same admissions, as far as shared files can show."""
        if self.folder.resolve() == other.folder.resolve():
            return self.cohort.may_overlap(other.cohort)
        one, two = (own.rows.one("auroc", analysis="performance") for own in (self, other))
        same = (one.estimate, one.admissions) == (two.estimate, two.admissions)
        return same and one.estimate is not None


def received(folder: Path, boundaries: Sequence[str] = ()) -> list[Audited]:
    """Of all its boundaries, or of those named."""
    for name in ("run.json", "estimates.parquet"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Name a run's folder: results/<name>.")
    try:
        record = json.loads((folder / "run.json").read_bytes())
        if record["format"] > FORMAT:
            raise InputError(f"{folder} is from a newer Crossward. Upgrade this one.")
        table = pl.read_parquet(folder / "estimates.parquet", glob=False)
        table = table.filter(
            pl.col("analysis").is_in(ANALYSES), pl.col("versus").is_null(), subgroup="all"
        )
        rows = Estimates([_with_status(row) for row in table.to_dicts()])
        found = list(_audited(folder, record["config"], rows, boundaries))
    except (ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{folder}: its run.json or estimates.parquet is damaged ({type(error).__name__}). "
            "Ask for them again."
        ) from None
    if not found:
        where = f" in {' or '.join(boundaries)}" if boundaries else ""
        raise InputError(f"{folder} audits no model{where}.")
    return found


def _audited(folder: Path, config: Row, rows: Estimates, only: Sequence[str]) -> Iterator[Audited]:
    given = config["boundaries"] or {site: {"source": site} for site in config["sites"]}
    for name, keys in given.items():
        if keys.get("study") == "provenance" or (only and name not in only):
            continue
        for move, boundary in Boundary(**keys).moves(name).items():
            models = {
                own: config["models"][own]
                for own in boundary.models or config["models"]
                if own != CLOCK
            }
            audited = {own: keys for own, keys in models.items() if not _is_baseline(keys)}
            for cohort in boundary.cohorts[1:] or boundary.cohorts:
                for model, own in (audited or models).items():
                    yield Audited(
                        folder,
                        move,
                        cohort,
                        model,
                        own["label"] or model,
                        _settings(config, boundary, model),
                        Limits(**config["limits"]),
                        any(config["sites"][site]["simulate"] for site in boundary.sites),
                        rows.where(boundary=move, cohort=cohort.name, model=model),
                    )


def _is_baseline(model: Row) -> bool:
    return bool(model["kind"] == "rule" if model["baseline"] is None else model["baseline"])


def _settings(config: Row, boundary: Boundary, name: str) -> Row:
    model, outcome = UNRECORDED | config["models"][name], config["outcome"]
    own = {key: value for key, value in model.get("alerts", {}).items() if value is not None}
    alerts = UNRECORDED | config["alerts"] | own
    of_model = {key: model.get(key) for key in ("kind", "rule", "direction", "valid_for")}
    of_model["threshold"] = "picked" if model["threshold"] is None else model["threshold"]
    if model["kind"] in FITTED:
        of_model |= {key: model.get(key) or None for key in ("features", "estimator", "params")}
        of_model |= {f"fit.{key}": value for key, value in model["fit"].items()}
    if model["kind"] == "saved":
        of_model["path (the digest of its model)"] = model["origin"]["digest"]
    return {
        "outcome.name": " ".join(outcome["name"].lower().split()),
        "outcome.horizon": outcome["horizon"],
        "outcome.after_onset": boundary.after_onset or outcome["after_onset"],
        "skip_hours": boundary.skip_hours,
        **{f"utility.{key}": value for key, value in config["utility"].items()},
        **{f"alerts.{k}": alerts[k] for k in ("consecutive", "mute", "window", "least_warning")},
        **{f"models.{name}.{key}": value for key, value in of_model.items()},
    }


def _with_status(row: Row) -> Row:
    """Release 0.1.0 gave only a note."""
    if "status" in row or not (note := row["note"]):
        return row
    if row["estimate"] is None and (WITHHELD in note or FEW in note):
        return row | {"status": Status.WITHHELD}
    return row | {"status": Status.TOO_LITTLE if note.startswith(TOO_LITTLE) else None}
