"""The five scores of the PhysioNet Challenge 2019, from the official scorer's files."""

import warnings
from pathlib import Path

import numpy as np
import polars as pl

from crossward.config.alerts import Utility
from crossward.errors import InputError
from crossward.sources import archive
from crossward.sources.physionet import LABEL_LEAD, not_binary
from crossward.stats.ranking import Ranking
from crossward.stats.utility import gains, utility
from crossward.stats.weights import once

LABEL, PROBABILITY, ALERT = "SepsisLabel", "PredictedProbability", "PredictedLabel"


def score(labels: Path, predictions: Path) -> str:
    """The scorer's two lines of output, from two folders or zips whose files pair by name."""
    metrics = _metrics(_paired(labels, predictions))
    return f"{'|'.join(metrics)}\n{'|'.join(str(float(value)) for value in metrics.values())}"


def _paired(labels: Path, predictions: Path) -> pl.DataFrame:
    truth = archive.read(labels, {LABEL: pl.Float64})
    archive.refuse_rows(labels, truth, {f"{LABEL} must be 0 or 1.": not_binary(LABEL)})
    if truth[LABEL].n_unique() == 1:
        raise InputError(
            f"{labels}: {LABEL} is {truth[LABEL][0]:g} in every row, so the scores are undefined. "
            "Include both septic and other admissions."
        )
    predicted = archive.read(predictions, {PROBABILITY: pl.Float64, ALERT: pl.Float64})
    outside = ~pl.col(PROBABILITY).is_between(0, 1).fill_null(False)
    faults = {
        f"{ALERT} must be 0 or 1.": not_binary(ALERT),
        f"{PROBABILITY} must be from 0 to 1.": outside,
    }
    archive.refuse_rows(predictions, predicted, faults)
    _refuse_unpaired(labels, truth, predictions, predicted)
    _warn_of_inconsistency(predictions, predicted)
    return truth.hstack(predicted.drop("id"))


def _refuse_unpaired(
    labels: Path, truth: pl.DataFrame, predictions: Path, predicted: pl.DataFrame
) -> None:
    wanted, given = (dict(table["id"].value_counts().rows()) for table in (truth, predicted))
    for stem in sorted(wanted.keys() | given.keys()):
        if stem not in wanted or stem not in given:
            has, lacks = (labels, predictions) if stem in wanted else (predictions, labels)
            raise InputError(
                f"{stem}.psv is in {has} but not in {lacks}. Give both the same file names."
            )
        if wanted[stem] != given[stem]:
            raise InputError(
                f"{predictions}: {stem}.psv has {given[stem]} rows for {wanted[stem]} labels. "
                "Give one prediction for each row."
            )


def _warn_of_inconsistency(predictions: Path, predicted: pl.DataFrame) -> None:
    """Rounded probabilities can cause this, so the official scorer too only warns."""
    probability, alert = pl.col(PROBABILITY), pl.col(ALERT) == 1
    files = predicted.group_by("id").agg(
        crossed=probability.filter(alert).min() <= probability.filter(~alert).max()
    )
    if len(stems := files.filter("crossed")["id"].sort()):
        warnings.warn(
            f"{predictions}: in {len(stems):,} of the files, such as {stems[0]}.psv, a row with "
            f"{ALERT} 1 is no more probable than a row with 0.",
            stacklevel=1,
        )


def _metrics(rows: pl.DataFrame) -> dict[str, float]:
    row = pl.int_range(pl.len())
    rows = rows.with_columns(admission=pl.col("id").rle_id(), row=row).with_columns(
        onset=pl.when(pl.col(LABEL) == 1).then("row").min().over("admission") + LABEL_LEAD
    )
    label, alert = rows[LABEL].to_numpy() == 1, rows[ALERT].to_numpy() == 1
    admission = rows["admission"].to_numpy()
    weights = once(int(admission[-1]) + 1)
    ranking = Ranking(rows[PROBABILITY].to_numpy(), label, admission, len(weights))
    auroc, auprc = ranking.auroc_and_auprc(weights)[:, 0]
    gain = gains((rows["onset"] - rows["row"]).cast(pl.Float64).to_numpy(), Utility())
    return {
        "AUROC": auroc,
        "AUPRC": auprc,
        "Accuracy": np.mean(label == alert),
        "F-measure": 2 * np.sum(label & alert) / (label.sum() + alert.sum()),
        "Utility": utility(alert, gain, admission, weights)[0],
    }
