"""Each piece of work in the usual way. Each returns its seconds, and a result or None."""

from pathlib import Path
from time import perf_counter as now

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import baseline
from crossward.config.channels import dictionary
from crossward.config.families import built_in
from crossward.stats.resampling import hold_out, stream

FAMILIES = {name: own for name, own in built_in(dictionary()).items() if not own.of}
THRESHOLD = 0.03
RESAMPLES, TIMED = 1000, 5  # the loop takes the same time each turn, so a few are scaled up


def ingest(data: Path, folder: Path) -> tuple[float, None]:
    start = now()
    for site in "AB":
        baseline.read_files(data / f"training_set{site}.zip").to_parquet(folder / f"usual{site}")
    return now() - start, None


def features(data: Path, folder: Path) -> tuple[float, None]:
    start = now()
    names = {"ICULOS": "hour", "Age": "age", "Gender": "male", "HospAdmTime": "hours_in_hospital"}
    for site in "AB":
        rows = pd.read_parquet(folder / f"usual{site}").rename(columns=names)
        baseline.features(rows, FAMILIES).to_parquet(folder / f"usual{site}features")
    return now() - start, None


def fit(data: Path, folder: Path) -> tuple[float, float]:
    rows, test = _split(folder)
    start = now()
    values = pd.read_parquet(folder / "usualAfeatures")
    model = baseline.fit(values[~test], rows["SepsisLabel"][~test])
    seconds = now() - start
    away = pd.read_parquet(folder / "usualB", columns=["id", "ICULOS", "SepsisLabel"])
    away["score"] = model.predict_proba(pd.read_parquet(folder / "usualBfeatures"))[:, 1]
    _to_onset(away).to_parquet(folder / "usualBscores")
    return seconds, roc_auc_score(
        rows["SepsisLabel"][test], model.predict_proba(values[test])[:, 1]
    )


def ablations(data: Path, folder: Path) -> tuple[float, None]:
    """Operational features alone, the others alone, and a split by hour."""
    rows, test = _split(folder)
    widths = [baseline.features(_one_row(), {name: own}).shape[1] for name, own in FAMILIES.items()]
    operational = np.repeat([own.provenance == "operational" for own in FAMILIES.values()], widths)
    start = now()
    values, away = (pd.read_parquet(folder / f"usual{site}features") for site in "AB")
    for columns in (operational, ~operational):
        model = baseline.fit(values.loc[~test, columns], rows["SepsisLabel"][~test])
        model.predict_proba(values.loc[test, columns]), model.predict_proba(away.loc[:, columns])
    by_hour = np.random.default_rng(0).permutation(test)
    baseline.fit(values[~by_hour], rows["SepsisLabel"][~by_hour]).predict_proba(values[by_hour])
    return now() - start, None


def intervals(data: Path, folder: Path) -> tuple[float, None]:
    return _resampling(pd.read_parquet(folder / "usualBscores"), THRESHOLD), None


def score(data: Path, folder: Path) -> tuple[float, None]:
    (folder / "predictions").mkdir()
    for name, own in pd.read_parquet(folder / "usualBscores").groupby("stay"):
        lines = (f"{score:.5f}|{int(score >= THRESHOLD)}" for score in own["score"].round(5))
        text = "\n".join(["PredictedProbability|PredictedLabel", *lines])
        (folder / "predictions" / f"{name}.psv").write_text(text)
    start = now()
    rows = baseline.read_files(data / "training_setB.zip")
    files = sorted((folder / "predictions").iterdir())
    rows["score"] = pd.concat(pd.read_csv(file, sep="|") for file in files).iloc[:, 0].to_numpy()
    baseline.metrics(_to_onset(rows), THRESHOLD)
    return now() - start, None


def audit(folder: Path) -> tuple[float, None]:
    """Only the headline metrics with their intervals, for each site and subgroup."""
    seconds = 0.0
    for file in folder.glob("*.csv"):
        start = now()
        rows = pd.read_csv(file, parse_dates=["time", "onset"]).rename(
            columns={"admission": "stay"}
        )
        rows["to_onset"] = (rows["onset"] - rows["time"]) / pd.Timedelta(hours=1)
        groups = [own for _, own in rows.groupby("group")] if rows["group"].nunique() > 1 else []
        seconds += now() - start
        seconds += sum(
            _resampling(part[["stay", "score", "to_onset"]], 1.5) for part in [rows, *groups]
        )
    return seconds, None


def _resampling(rows: pd.DataFrame, threshold: float) -> float:
    start = now()
    baseline.resampled(rows, threshold, 0)
    setup, start = now() - start, now()
    baseline.resampled(rows, threshold, TIMED)
    return setup + (now() - start - setup) * RESAMPLES / TIMED


def _split(folder: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The same test admissions as Crossward's."""
    rows = pd.read_parquet(folder / "usualA", columns=["id", "SepsisLabel"])
    event = rows.groupby("id")["SepsisLabel"].max().to_numpy()
    test = hold_out(np.arange(len(event)), event, 0.15, stream(0, "split", 0))
    return rows, test[rows.groupby("id").ngroup()]


def _to_onset(rows: pd.DataFrame) -> pd.DataFrame:
    onset = rows["ICULOS"].where(rows["SepsisLabel"] == 1).groupby(rows["id"]).transform("min") + 6
    return pd.DataFrame(
        {"stay": rows["id"], "score": rows["score"], "to_onset": onset - rows["ICULOS"]}
    )


def _one_row() -> pd.DataFrame:
    names = ["id", "hour", "age", "male", "hours_in_hospital", *dictionary()]
    return pd.DataFrame(1.0, index=[0], columns=names)
