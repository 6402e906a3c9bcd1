"""Holding a rule's estimates to a committee's limits."""

from crossward.config.limits import Limits
from crossward.estimates import Estimates, Value
from crossward.metrics import MATERIAL

MET, NOT_MET, INCONCLUSIVE = "met", "not met", "inconclusive"
# A rule that is silent in a handful of hours beats always alerting surely, and by next to nothing.
BASELINES = {"utility": 0.0, "utility_over_always": MATERIAL}


def ends(row: Value, caution: float) -> list[float]:
    """The ends of an interval stretched by `caution`: at 0, both are the estimate."""
    if row.estimate is None or row.low is None or row.high is None:
        return []
    return [row.estimate + caution * (end - row.estimate) for end in (row.low, row.high)]


def against(limits: Limits, rows: Estimates, caution: float = 1) -> dict[str, str]:
    """Each limit is met if the whole interval keeps to it, and not met if none of it does.

    An alarm that is no better than none, or than alerting on everyone, can keep to any one limit.
    So where it keeps to them all, they count only as far as it is shown to be better than both.
    """
    found = {}
    for name, bound, limit in limits.each():
        both = ends(rows.one(bound.metric), caution)
        found[name] = _status({end >= limit if bound.at_least else end <= limit for end in both})
    useful = is_useful(rows, caution)
    return dict.fromkeys(found, useful) if overall(found) == MET and useful != MET else found


def is_useful(rows: Estimates, caution: float = 1) -> str:
    """Whether it warns anyone in time, and beats both silence and always alerting."""
    if rows.one("sensitivity").estimate == 0:
        return NOT_MET
    each = {
        name: _status({end > least for end in ends(rows.one(name), caution)})
        for name, least in BASELINES.items()
    }
    return overall(each)


def overall(each: dict) -> str:
    return next((word for word in (NOT_MET, INCONCLUSIVE) if word in each.values()), MET)


def judge(limits: Limits, rows: Estimates, caution: float = 1) -> str:
    return overall({**against(limits, rows, caution), "": is_useful(rows, caution)})


def _status(keeps: set[bool]) -> str:
    return INCONCLUSIVE if len(keeps) != 1 else MET if keeps.pop() else NOT_MET
