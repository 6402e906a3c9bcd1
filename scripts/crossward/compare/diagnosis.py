"""Where did the utility go? Accounting, not cause: three parts that add up to the gap."""

from collections.abc import Callable
from functools import cache

import polars as pl

from crossward.compare.contrasts import basis, between, with_draws
from crossward.ledger import Ledger
from crossward.metrics import AT_SOURCE_RATE, GAP_PARTS, UTILITY
from crossward.questions.case_mix import REMAINING, REWEIGHTED
from crossward.stats.gap import parts
from crossward.stats.resampling import simultaneous
from crossward.stats.utility import Books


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
