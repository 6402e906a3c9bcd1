"""How much would a leak have flattered the results?"""

from dataclasses import replace

import numpy as np

from crossward.audit import thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored
from crossward.config.alerts import Sweep, Utility


def inflation(
    ledger: Ledger, honest: Crossing, leaky_score: np.ndarray, costs: Utility, sweep: Sweep
) -> None:
    """Leaky against honest scores on the same source hours, each at a held-out threshold."""
    scored = ~np.isnan(leaky_score)
    present = np.bincount(honest.source.stay, scored, len(honest.source.admissions)) > 0
    fair, leaky = (
        cohort.during(scored).where(present)
        for cohort in (honest.source, replace(honest.source, score=leaky_score))
    )

    def measures(cohort: Scored) -> np.ndarray:
        accounts = thresholds.accounts(cohort, np.inf, costs, sweep, honest.design.seed)
        return np.stack([cohort.ranking().auroc(cohort.weights), accounts.repicked()])

    ledger = ledger.on(fair)
    for metric, with_leak, without in zip(
        ("auroc", "utility"), measures(leaky), measures(fair), strict=True
    ):
        ledger.add(metric, with_leak)
        ledger.add(f"{metric}_inflation", with_leak - without, versus="honest")
