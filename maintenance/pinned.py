"""Pinned results: the estimates that the docs publish may move only when their baseline does."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

import pinned_docs
from crossward.errors import InputError
from crossward.ledger import ESTIMATES
from crossward.metrics import GAP_PARTS
from crossward.replication import claims as replication_claims
from crossward.replication import figures as replication_figures
from crossward.replication.lookup import NAMING, address
from crossward.storage import write_text

TOLERANCE = 0.001  # absolute up to 1, and relative beyond
MEASURED, COUNTED = ("estimate", "low", "high"), ("admissions", "events")
BASELINE = pl.Schema({name: ESTIMATES[name] for name in (*NAMING, *MEASURED, *COUNTED)})
AUDITED = "boosted"  # the model that the docs are about
OF_EVERY_MODEL = {
    "cohort": ["event_share"],
    "probe": ["site_auc", "site_auc_common_precision"],
    "performance": ["auroc", "auroc_hour_matched", "auroc_early", "transported_share", "utility"],
}
OF_THE_AUDITED: dict[str, Sequence[str]] = {
    "performance": [
        *("auprc", "auroc_gap", "threshold"),
        *("utility_early", "utility_gap", "utility_gain", "utility_difference"),
    ],
    "ablation": ["auroc", "utility"],
    "burden": ["sensitivity", "false_alarm_share", "alerts_per_100_days", "lead_time"],
    "calibration": ["observed_expected", "calibration_slope"],
    "diagnosis": [part.name for part in GAP_PARTS],
    "remedy": ["utility", "utility_gain"],
    "remedy_confirmation": ["utility_gain"],
    "case_mix_admission": ["gap_explained"],
    "case_mix_early": ["gap_explained"],
    "leakage_by_hour": ["auroc_inflation", "utility_inflation"],
}


def check(name: str, results: Path, root: Path) -> list[str]:
    """What differs from the baseline and the docs under `root`; nothing, if all is well."""
    file = _baseline_file(name, root)
    if not file.is_file():
        raise InputError(
            f"{file} is missing. Write it with: python maintenance/pin.py update {name}"
        )
    estimates = _estimates(results)
    moved = differences(pl.read_csv(file, schema=BASELINE), published(estimates))
    return moved + pinned_docs.stale(pinned_docs.wanted(name, results, estimates, root), root)


def update(name: str, results: Path, root: Path) -> list[Path]:
    """Rewrite the baseline and the docs from the run, and return the files that changed."""
    estimates, baseline = _estimates(results), io.StringIO()
    published(estimates).write_csv(baseline, float_precision=5)
    files = {_baseline_file(name, root): baseline.getvalue()}
    files |= pinned_docs.wanted(name, results, estimates, root)
    changed = [f for f, text in files.items() if not f.is_file() or f.read_text("utf-8") != text]
    for file in changed:
        write_text(files[file], file)
    return changed


def published(estimates: pl.DataFrame) -> pl.DataFrame:
    """The headline rows of whole cohorts, and those that the replication rests on."""
    studies = replication_figures.published().values()
    claims = (claim for own in replication_claims.OF_STUDY.values() for _, claim in own)
    cited = {address(keys) for study in studies for _, keys in replication_figures.matched(study)}
    cited |= {address(quantity.keys) for claim in claims for quantity in claim.quantities}
    headline = _among(OF_EVERY_MODEL) | _among(OF_THE_AUDITED) & (pl.col("model") == AUDITED)
    main = estimates.filter(pl.col("repeat").is_null())
    is_cited = pl.Series([keys in cited for keys in main.select(NAMING).rows()], dtype=pl.Boolean)
    kept = main.filter(headline & (pl.col("subgroup") == "all") | is_cited)
    return kept.select(*BASELINE).sort(NAMING)


def differences(baseline: pl.DataFrame, run: pl.DataFrame) -> list[str]:
    """One line for each estimate that moved, appeared or disappeared."""
    before, after = (
        table.rows_by_key(NAMING, named=True, unique=True) for table in (baseline, run)
    )
    lines = []
    for keys in before | after:
        label = " ".join(f"{key}={value}" for key, value in zip(NAMING, keys, strict=True) if value)
        if keys not in after:
            lines.append(f"disappeared: {label}")
        elif keys not in before:
            lines.append(f"appeared: {label}")
        elif changes := [
            f"{field} {_shown(was)} -> {_shown(after[keys][field])}"
            for field, was in before[keys].items()
            if _moved(was, after[keys][field], 0 if field in COUNTED else TOLERANCE)
        ]:
            lines.append(f"moved: {label}: {', '.join(changes)}")
    return lines


def _among(metrics: Mapping[str, Sequence[str]]) -> pl.Expr:
    return pl.any_horizontal(
        (pl.col("analysis") == analysis) & pl.col("metric").is_in(own)
        for analysis, own in metrics.items()
    )


def _moved(was: float | None, now: float | None, tolerance: float) -> bool:
    if was is None or now is None:
        return was != now
    return not abs(now - was) <= tolerance * max(1, abs(was))


def _shown(value: float | None) -> str:
    return "empty" if value is None else str(round(value, 5))


def _estimates(results: Path) -> pl.DataFrame:
    file = results / "estimates.parquet"
    if not file.is_file():
        raise InputError(f"{file} is missing. Finish the run, or name its folder with --results.")
    return pl.read_parquet(file)


def _baseline_file(name: str, root: Path) -> Path:
    return root / "resources" / "pinned" / f"{name}.csv"
