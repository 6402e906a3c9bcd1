"""How many admissions must a target label? A spread over draws, with no interval."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from crossward import cohorts
from crossward.audit import thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.remedies import Bench
from crossward.audit.scored import Scored
from crossward.schemas import MATERIAL
from crossward.stats.weights import once


def learning_curve(
    ledger: Ledger,
    bench: Bench,
    target: Scored,
    frozen: float,
    updates: Iterable[tuple[str, np.ndarray]] | None,
) -> None:
    """`updates` has a fitted model's scores after each sample, named by its size and draw."""
    target = replace(target, weights=once(len(target.admissions)))
    judged, samples = cohorts.learning_samples(bench.crossing.design, target.admissions)
    rows = ledger.under(analysis="learning_curve").on(target.where(judged))
    at_frozen = thresholds.utility(target.where(judged), frozen, bench.costs)
    thresholds.at(rows, "frozen", frozen).add("utility", at_frozen)

    by_name = {str(key): key for key in samples}
    tried = {"repicked": ((key, target.score) for key in samples)}
    if updates is not None:
        tried["updated"] = ((by_name[name], score) for name, score in updates)
    for policy, scores in tried.items():
        gained = dict.fromkeys(samples, False)
        for (size, draw), score in scores:
            threshold = bench.relearnt(target, score, samples[size, draw]).threshold
            part = replace(target, score=score).where(judged)
            utility = thresholds.utility(part, threshold, bench.costs)
            thresholds.at(rows, policy, threshold).add("utility", utility, x=size, repeat=draw)
            gained[size, draw] = utility[0] - at_frozen[0] > MATERIAL
        reason = "no size tried gains in every draw"
        rows.fact("labels_needed", _enough(gained), policy=policy, if_none=reason)


def _enough(gained: dict[tuple[int, int], bool]) -> float:
    """The least size from which every draw gains."""
    failed = max((size for (size, _), gain in gained.items() if not gain), default=0)
    return min((size for size, _ in gained if size > failed), default=np.nan)
