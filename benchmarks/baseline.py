"""The usual way: pandas file by file, scikit-learn in a resampling loop, XGBoost on all rows."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import xgboost
from sklearn.metrics import average_precision_score, roc_auc_score

from crossward.config.families import Family, Feature
from crossward.config.learners import Learner
from crossward.features.bedside import SCORES


def read_files(archive: Path) -> pd.DataFrame:
    with zipfile.ZipFile(archive) as opened:
        names = sorted(name for name in opened.namelist() if name.endswith(".psv"))
        tables = [
            pd.read_csv(opened.open(name), sep="|").assign(id=Path(name).stem) for name in names
        ]
    return pd.concat(tables, ignore_index=True)


def features(rows: pd.DataFrame, families: dict[str, Family]) -> pd.DataFrame:
    """The same features as Crossward's, from `id`, `hour`, the facts and the channels."""
    channels = list({name for family in families.values() for name in family.reads} & set(rows))
    last = rows.groupby("id")[channels].ffill()
    parts = [_feature(rows, last, own) for family in families.values() for own in family.features]
    table = pd.concat(parts, axis=1).astype(np.float32)
    return table.set_axis([f"f{index}" for index in range(table.shape[1])], axis=1)


def _feature(rows: pd.DataFrame, last: pd.DataFrame, feature: Feature) -> pd.DataFrame | pd.Series:
    name, channels, stay = feature.transform, feature.channels, rows["id"]

    def window(values: pd.DataFrame | pd.Series, how: str) -> pd.DataFrame | pd.Series:
        by_stay = values.groupby(stay)
        span = (
            by_stay.rolling(feature.hours, min_periods=1) if feature.hours else by_stay.expanding()
        )
        return getattr(span, how)().reset_index(level=0, drop=True)

    if name in SCORES:  # the points are looked up by Crossward's own tables
        points = SCORES[name](
            lambda channel: pl.lit(pl.Series(last[channel].to_numpy()).fill_nan(None))
        )
        values = pd.Series(pl.select(points).to_series().to_numpy(), dtype=float)
        return window(values, "mean") if feature.hours else values
    if name in ("since", "count", "frequency"):
        taken = rows[channels].notna().astype(float)
        taken = taken.mean(axis=1).to_frame() if feature.pooled else taken
        if name == "since":
            when = taken.gt(0).mul(rows["hour"], axis=0).where(taken > 0).groupby(stay).ffill()
            return when.rsub(rows["hour"], axis=0)
        return window(taken, "mean") if name == "frequency" else window(taken.gt(0) * 1.0, "sum")
    if not channels:
        return rows[name]
    values = last[channels]
    return {
        "last": lambda: values,
        "ratio": lambda: (values[channels[0]] / values[channels[1]]).replace(np.inf, np.nan),
        "mean": lambda: window(values, "mean"),
        "highest": lambda: window(values, "max"),
        "deviation": lambda: values - window(values, "mean"),
        "variability": lambda: window(values.groupby(stay).diff().abs(), "mean"),
    }[name]()


def fit(values: pd.DataFrame, label: pd.Series) -> xgboost.XGBClassifier:
    """As many trees, as deep and on as many features as Crossward's."""
    ours = Learner()
    return xgboost.XGBClassifier(
        n_estimators=ours.trees,
        max_depth=ours.depth,
        learning_rate=ours.learning_rate,
        colsample_bytree=ours.feature_share,
        min_child_weight=ours.min_leaf,
    ).fit(values, label)


def metrics(rows: pd.DataFrame, threshold: float) -> dict[str, float]:
    """`rows` has `stay`, `score` and `to_onset`."""
    lead, alert = rows["to_onset"], rows["score"] >= threshold
    label = lead <= 6
    worth = np.select(
        [lead.isna(), lead >= 6, lead >= -3],
        [-0.05, ((12 - lead) / 6).clip(-0.05), 1 + (6 - lead) / 9],
    )
    flags = pd.DataFrame(
        {"event": lead.notna(), "alert": alert, "warned": alert & (lead > 0) & (lead <= 12)}
    )
    stays = flags.groupby(rows["stay"]).any()
    return {
        "auroc": roc_auc_score(label, rows["score"]) if label.any() else np.nan,
        "auprc": average_precision_score(label, rows["score"]) if label.any() else np.nan,
        "utility": worth[alert].sum() / max(worth.clip(0).sum(), 1e-9),
        "sensitivity": stays["warned"][stays["event"]].mean(),
        "false_alarm_share": stays["alert"][~stays["event"]].mean(),
        "alerts_per_100_days": 2400 * alert.mean(),
    }


def resampled(rows: pd.DataFrame, threshold: float, resamples: int) -> list[dict[str, float]]:
    stays, rng, found = [*rows.groupby("stay").indices.values()], np.random.default_rng(0), []
    for _ in range(resamples):
        drawn = [stays[index] for index in rng.integers(len(stays), size=len(stays))]
        sample = rows.iloc[np.concatenate(drawn)]
        renumbered = np.repeat(np.arange(len(drawn)), [len(own) for own in drawn])
        found.append(metrics(sample.assign(stay=renumbered).reset_index(drop=True), threshold))
    return found
