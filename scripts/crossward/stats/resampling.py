"""Resamples and splits that keep each patient whole, and intervals from the resamples."""

import zlib

import numpy as np

LEVEL = 0.95
Z = 1.959963984540054  # the normal quantile for LEVEL
MOST_UNDEFINED = 0.025  # beyond this share, undefined resamples could fill a whole tail


def stream(seed: int, *purpose: object) -> np.random.Generator:
    """A generator of its own for each purpose, so that no draw depends on what else ran."""
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in purpose)])


def bootstrap(patient: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """(admission, 1 + resamples) counts. The first columns do not depend on how many follow."""
    patients = int(patient.max(initial=0)) + 1
    counts = np.ones((1 + resamples, patients), np.uint8)
    for draw in counts[1:]:
        draw[:] = np.bincount(rng.integers(patients, size=patients), minlength=patients)
    return np.ascontiguousarray(counts.T)[patient]


def dealing_order(patient: np.ndarray, stratum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each admission's place in a shuffle of patients, sorted by their highest stratum."""
    patients, patient = np.unique(patient, return_inverse=True)
    highest = np.zeros(len(patients), int)
    np.maximum.at(highest, patient, stratum)
    return np.lexsort([rng.random(len(patients)), highest]).argsort()[patient]


def folds(
    patient: np.ndarray, stratum: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Each admission's fold, stratified."""
    return dealing_order(patient, stratum, rng) % count


def hold_out(
    patient: np.ndarray, stratum: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """A mask of `share` of the patients, stratified."""
    place = dealing_order(patient, stratum, rng)
    return np.ceil((place + 1) * share) > np.ceil(place * share)


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The percentile interval of the resamples; NaN where too many are undefined."""
    defined = draws[1:][np.isfinite(draws[1:])]
    if len(defined) < max(2, (1 - MOST_UNDEFINED) * (len(draws) - 1)):
        return np.nan, np.nan
    low, high = np.quantile(defined, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)


def wilson(share: float, count: int) -> tuple[float, float]:
    """Wilson's interval for a share of `count`."""
    half = Z * np.sqrt(count * share * (1 - share) + Z**2 / 4)
    low, high = (count * share + Z**2 / 2 + np.array([-half, half])) / (count + Z**2)
    return max(float(low), 0), min(float(high), 1)


def simultaneous(draws: np.ndarray) -> np.ndarray:
    """(statistic, 2): intervals that hold for all rows of `draws` together (largest t)."""
    estimate, resampled = draws[:, :1], draws[:, 1:]
    defined = resampled[:, np.isfinite(resampled).all(axis=0)]
    if defined.shape[1] < max(2, (1 - MOST_UNDEFINED) * resampled.shape[1]):
        return np.full((len(draws), 2), np.nan)
    spread = defined.std(axis=1, ddof=1, keepdims=True)
    largest = (np.abs(defined - estimate) / np.where(spread > 0, spread, np.inf)).max(axis=0)
    return estimate + np.quantile(largest, LEVEL) * spread * [-1, 1]


def fieller(numerator: np.ndarray, denominator: np.ndarray) -> tuple[float, float]:
    """Fieller's interval for a ratio; NaN where it is unbounded."""
    resampled = np.stack([numerator[1:], denominator[1:]])
    resampled = resampled[:, np.isfinite(resampled).all(axis=0)]
    if resampled.shape[1] < 2:
        return np.nan, np.nan
    (top, both), (_, bottom) = np.cov(resampled) * Z**2
    a = denominator[0] ** 2 - bottom
    b = numerator[0] * denominator[0] - both
    c = numerator[0] ** 2 - top
    if not a > 0:
        return np.nan, np.nan
    root = np.sqrt(max(b**2 - a * c, 0))
    return float((b - root) / a), float((b + root) / a)
