"""Where did the utility go? Accounting, not cause: three parts that add up to the gap."""

import numpy as np

from crossward.audit.ledger import Ledger
from crossward.audit.thresholds import Accounts
from crossward.schemas import GAP_PARTS
from crossward.stats.resampling import simultaneous


def parts(home: Accounts, away: Accounts) -> np.ndarray:
    """(part, draw), averaged over taking either side's event rate as the common one."""
    gap = home.at_frozen() - away.at_frozen()
    splits = []
    for rate in (home.frozen.event_rate, away.frozen.event_rate):
        at_common_rate = home.at_frozen(rate) - away.at_frozen(rate)
        separation = home.repicked(rate) - away.repicked(rate)
        splits.append([gap - at_common_rate, at_common_rate - separation, separation])
    return np.mean(splits, axis=0)


def diagnose(ledger: Ledger, home: Accounts, away: Accounts) -> None:
    ledger = ledger.under(analysis="diagnosis", versus=home.cohort.name).on(away.cohort)
    basis = min(home.cohort.event.sum(), away.cohort.event.sum())
    draws = parts(home, away)
    for part, own, (low, high) in zip(GAP_PARTS, draws, simultaneous(draws), strict=True):
        ledger.add(part, own, ends=(low, high), basis=basis)
    ledger.add("utility_at_source_event_rate", away.at_frozen(home.frozen.event_rate), basis=basis)
