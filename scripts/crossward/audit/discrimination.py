"""Does the model still rank the hours before onset above the others?"""

from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored


def overall(ledger: Ledger, crossing: Crossing) -> None:
    for cohort in crossing.evaluated:
        _areas(ledger, cohort)
    if crossing.chose_nothing:  # to pair with models that are only evaluated there
        _areas(ledger.under(analysis="held_out"), crossing.test)


def without_the_clock(ledger: Ledger, crossing: Crossing) -> None:
    """Long stays are mostly events, so the clock alone ranks well. These two deny it that."""
    for cohort in crossing.evaluated:
        matched = cohort.ranking(strata=cohort.hour).auroc(cohort.weights)
        ledger.on(cohort).add("auroc_hour_matched", matched)
        early = cohort.early()
        ledger.on(early).add("auroc_early", early.ranking().auroc(early.weights))


def by_subgroup(ledger: Ledger, crossing: Crossing) -> None:
    for cohort in crossing.evaluated:
        for partition in cohort.partitions():
            for name, mask in partition.items():
                part = cohort.where(mask)
                ledger.on(part).add("auroc", part.ranking().auroc(part.weights), subgroup=name)


def _areas(ledger: Ledger, cohort: Scored) -> None:
    auroc, auprc = cohort.ranking().auroc_and_auprc(cohort.weights)
    ledger.on(cohort).add("auroc", auroc)
    ledger.on(cohort).add("auprc", auprc)
