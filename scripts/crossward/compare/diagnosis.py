"""Where did the utility go? Accounting, not cause: three parts that add up to the gap."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from crossward.compare.contrasts import basis, between, with_draws
from crossward.ledger import Ledger
from crossward.metrics import AT_SOURCE_RATE, GAP_PARTS, UTILITY
from crossward.questions.case_mix import REMAINING, REWEIGHTED
from crossward.stats.resampling import simultaneous
from crossward.stats.utility import Books


def parts(home: Books, away: Books) -> np.ndarray:
    """(part, draw), averaged over taking either side's event rate as the common one."""
    gap = home.at_frozen() - away.at_frozen()
    splits = []
    for rate in (home.frozen.event_rate, away.frozen.event_rate):
        at_common_rate = home.at_frozen(rate) - away.at_frozen(rate)
        separation = home.repicked(rate) - away.repicked(rate)
        splits.append([gap - at_common_rate, at_common_rate - separation, separation])
    return np.mean(splits, axis=0)


def diagnose(
    ledger: Ledger, table: pl.DataFrame, source: str, books: Callable[[str], Books]
) -> None:
    """For one model's rows. `books` gives what was stored of it at a cohort."""
    frozen = table.filter(analysis="performance", policy="frozen", subgroup="all")
    home, *targets = with_draws(frozen.filter(metric=UTILITY.name))
    at_home = cache(lambda: books(source))
    for away in targets:
        rows, own = between(ledger, away, home, source), books(away["cohort"])
        rows, count, draws = (
            rows.under(analysis="diagnosis"),
            basis(home, away),
            parts(at_home(), own),
        )
        for part, each, (low, high) in zip(GAP_PARTS, draws, simultaneous(draws), strict=True):
            rows.add(part, each, ends=(low, high), basis=count)
        rows.add(AT_SOURCE_RATE, own.at_frozen(at_home().frozen.event_rate), basis=count)
    for reweighted in with_draws(table.filter(metric=REWEIGHTED.name)):
        left = home["draws"][: len(reweighted["draws"])] - reweighted["draws"]
        rows = between(ledger, reweighted, home, source)
        rows.add(REMAINING, left, basis=basis(home, reweighted))
