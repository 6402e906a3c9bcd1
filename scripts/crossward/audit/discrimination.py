"""Does the model still rank the hours before onset above the others?"""

import numpy as np

from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored


def overall(ledger: Ledger, crossing: Crossing) -> None:
    for cohort in crossing.evaluated:
        _areas(ledger, cohort)
    if crossing.chose_nothing:  # to pair with models that are only evaluated there
        _areas(ledger.under(analysis="held_out"), crossing.test)


def coverage(ledger: Ledger, crossing: Crossing) -> None:
    """How much has a score at all. Silent hours cost utility, but ranking never sees them."""
    for cohort in crossing.evaluated:
        scored, rows = ~np.isnan(cohort.score), ledger.under(analysis="coverage").on(cohort)
        stays = np.bincount(cohort.stay, scored, len(cohort.admissions))
        if len(scored):
            rows.fact("scored_hours_share", scored.mean())
            rows.fact("scored_admissions_share", (stays > 0).mean())


def without_the_clock(ledger: Ledger, crossing: Crossing) -> None:
    """Long stays are mostly events, so the clock alone ranks well. These two deny it that."""
    for cohort in crossing.evaluated:
        _auroc(ledger, "auroc_hour_matched", cohort, strata=cohort.hour)
        _auroc(ledger, "auroc_early", cohort.early())


def by_subgroup(ledger: Ledger, crossing: Crossing) -> None:
    for cohort in crossing.evaluated:
        for partition in cohort.partitions():
            for name, mask in partition.items():
                _auroc(ledger.under(subgroup=name), "auroc", cohort.where(mask))


def _auroc(ledger: Ledger, metric: str, cohort: Scored, strata: np.ndarray | None = None) -> None:
    draws = cohort.ranking(strata).auroc(cohort.weights)
    ledger.on(cohort).add(metric, draws, basis=cohort.ranked_events)


def _areas(ledger: Ledger, cohort: Scored) -> None:
    areas = cohort.ranking().auroc_and_auprc(cohort.weights)
    for metric, draws in zip(("auroc", "auprc"), areas, strict=True):
        ledger.on(cohort).add(metric, draws, basis=cohort.ranked_events)
