"""Reweighting a target's admissions to look like a source's."""

import numpy as np

from crossward.stats.logistic import newton
from crossward.stats.weights import in_blocks, ratio

RIDGE = 1.0  # on standardised covariates: negligible, but keeps a separable fit finite


def propensity(covariates: np.ndarray, in_source: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(admission, draw): the log-odds of being a source admission, refitted in each draw."""
    spread = covariates.std(axis=0)
    scaled = (covariates - covariates.mean(axis=0)) / np.where(spread > 0, spread, 1)
    design = np.column_stack([np.ones(len(scaled)), scaled])
    ridge = np.append(0, np.full(scaled.shape[1], RIDGE))
    start = newton(design, in_source, weights[:, :1] * 1.0, ridge=ridge)

    def refit(block: np.ndarray) -> np.ndarray:
        return newton(design, in_source, block, ridge=ridge, start=np.nan_to_num(start))

    return design @ in_blocks(refit, weights)


def trimmed_odds(log_odds: np.ndarray, counts: np.ndarray, trim: float) -> np.ndarray:
    """(admission, draw): the odds, cut back to their quantiles among the admissions drawn."""
    cuts = [
        np.quantile(np.repeat(draw, count), [trim, 1 - trim]) if count.any() else [np.nan] * 2
        for draw, count in zip(log_odds.T, counts.T, strict=True)
    ]
    return np.exp(log_odds.clip(*np.array(cuts).T))


def standardised_differences(
    source: np.ndarray, target: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    """Each covariate's absolute difference of means, over the unweighted pooled deviation."""
    difference = source.mean(axis=0) - np.average(target, axis=0, weights=weight)
    pooled = np.sqrt((source.var(axis=0) + target.var(axis=0)) / 2)
    return ratio(np.abs(difference), pooled)


def effective_share(weight: np.ndarray) -> float:
    """Kish's effective sample size, as a share of the admissions."""
    return float(weight.sum() ** 2 / (weight**2).sum() / len(weight))
