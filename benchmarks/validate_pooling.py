"""How often does the range for the next site hold a new site's true figure?

    python benchmarks/validate_pooling.py [NETWORKS]

Each network's sites differ in how well three measurements foretell the outcome, and in how common
it is. A site has one score an admission, so that thousands of networks take a minute or two.
The rows go through the same pooling as a run's. The model is fixed, or else fitted with each
site left out; the new site then gets a model of them all.
"""

import sys

import numpy as np
from scipy.special import expit, ndtr
from scipy.stats import rankdata

from crossward.compare.pooling import NEXT_SITE, summary
from crossward.config.limits import Limits
from crossward.estimates import Estimates
from crossward.stats.resampling import Z

SIGNAL = np.array([0.9, 0.6, 0.3])
SPREADS = {"much": 0.2, "little": 0.05}  # between sites, of each measurement's signal
SPECIFICITY_Z = 0.85


def site(rng, spread):
    """Its cases' mean measurements, its cases and its other admissions."""
    shift = SIGNAL + rng.normal(0, spread, len(SIGNAL))
    admissions = int(np.exp(rng.uniform(np.log(300), np.log(3000))))
    cases = max(rng.binomial(admissions, expit(rng.normal(-2.7, 0.3))), 3)
    draws = rng.normal(size=(admissions, len(SIGNAL)))
    return shift, draws[:cases] + shift, draws[cases:]


def fitted(sites):
    """Linear discriminant analysis, on measurements known to be independent."""
    cases, others = (np.concatenate([own[part] for own in sites]).mean(axis=0) for part in (1, 2))
    return cases - others


def rows(weights, cases, others):
    """A site's estimates as a run stores them, with DeLong's error in place of resamples."""
    unit = weights / np.linalg.norm(weights)
    ill, well = cases @ unit, others @ unit
    ranks = rankdata(np.concatenate([ill, well]))
    above = (ranks[: len(ill)] - rankdata(ill)) / len(well)
    below = (ranks[len(ill) :] - rankdata(well)) / len(ill)
    error = np.sqrt(above.var(ddof=1) / len(ill) + below.var(ddof=1) / len(well))
    keys = {"subgroup": "all", "features": None, "events": len(ill), "admissions": len(ranks)}
    auroc = {"analysis": "performance", "metric": "auroc", "estimate": above.mean()}
    if len(ill) >= 30:
        auroc |= {"low": above.mean() - Z * error, "high": above.mean() + Z * error}
    warned = {"analysis": "burden", "policy": "frozen", "metric": "sensitivity"}
    return Estimates(
        [
            keys | auroc,
            keys | {"metric": "standard_error:auroc", "estimate": error},
            keys | warned | {"estimate": (ill >= SPECIFICITY_Z).mean()},
        ]
    )


def covered(rng, count, spread):
    """(model, figure): the share of many new sites that one network's ranges hold."""
    sites, shares = [site(rng, spread) for _ in range(count)], []
    new = SIGNAL + rng.normal(0, spread, (200, len(SIGNAL)))
    left_out = [fitted(sites[:index] + sites[index + 1 :]) for index in range(count)]
    for each, final in (([SIGNAL] * count, SIGNAL), (left_out, fitted(sites))):
        own = {str(i): rows(each[i], *sites[i][1:]) for i in range(count)}
        pooled = Estimates(summary(own, Limits()))
        apart = new @ final / np.linalg.norm(final)
        truths = {"auroc": ndtr(apart / 2**0.5), "sensitivity": ndtr(apart - SPECIFICITY_Z)}
        ranges = [pooled.one(name, cohort=NEXT_SITE) for name in truths]
        pairs = zip(ranges, truths.values(), strict=True)
        shares.append([((r.low <= true) & (true <= r.high)).mean() for r, true in pairs])
    return shares


def main(networks=400):
    print(
        "| Sites differ | Sites | AUROC | AUROC, left out | Sensitivity | Sensitivity, left out |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    errors = []
    for words, spread in SPREADS.items():
        for count in (5, 10, 20):
            rng = np.random.default_rng(count)
            shares = np.array([covered(rng, count, spread) for _ in range(networks)])
            errors.append(shares.std(axis=0).max() / networks**0.5)
            cells = " | ".join(f"{share:.1%}" for share in shares.mean(axis=0).T.ravel())
            print(f"| {words.capitalize()} | {count} | {cells} |")
    print(f"\nThe largest standard error is {max(errors):.1%}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
