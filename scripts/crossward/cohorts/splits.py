"""Seeded splits of a cohort. Each keeps a patient whole, and each site's share of each outcome."""

import numpy as np
import polars as pl

from crossward.cohorts.places import Design
from crossward.stats import resampling

TEST = -1  # the fold of the source's admissions that no fit or choice sees


def hold_out(admissions: pl.DataFrame, share: float, rng: np.random.Generator) -> np.ndarray:
    return resampling.hold_out(*_patient_and_stratum(admissions), share, rng)


def folds(admissions: pl.DataFrame, count: int, rng: np.random.Generator) -> np.ndarray:
    return resampling.folds(*_patient_and_stratum(admissions), count, rng)


def source_folds(design: Design, source: pl.DataFrame, repeat: int = 0) -> np.ndarray:
    """Each source admission's development fold, or TEST."""
    rng = resampling.stream(design.seed, "split", repeat)
    development = ~hold_out(source, design.test_share, rng)
    fold = np.full(len(source), TEST)
    fold[development] = folds(source.filter(development), design.folds, rng)
    return fold


def local_sample(design: Design, target: pl.DataFrame, size: int) -> np.ndarray:
    """The target admissions that remedies may learn from."""
    share = min(size / max(len(target), 1), 1 / 3)
    return hold_out(target, share, resampling.stream(design.seed, "local"))


def _patient_and_stratum(admissions: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    stratum = 2 * admissions["site"].rle_id() + admissions["onset"].is_not_null()
    return admissions["patient"].to_numpy(), stratum.to_numpy()
