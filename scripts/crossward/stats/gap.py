"""A loss of utility, split into three parts that add up to it."""

import numpy as np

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
