"""Smaller judgements that the report words. They read shared estimates, and so reveal nothing."""

from statistics import median

from crossward.estimates import Estimates, Value
from crossward.ledger import Status
from crossward.metrics import CHANCE

AGAINST_THE_REST = {Status.ABOVE_THE_REST: 1, Status.BELOW_THE_REST: -1, Status.LIKE_THE_REST: 0}


def against_the_rest(burden: Estimates, subgroup: str, metric: str) -> int | None:
    """1 if a group is above the rest of its cohort, -1 if below, 0 if alike; None if not told."""
    difference = burden.one(f"{metric}_difference", subgroup=subgroup)
    if difference.low is None:
        return AGAINST_THE_REST.get(difference.status) if difference.status else None
    return difference.side_of()


def beats_chance(auroc: Value) -> bool:
    return auroc.side_of(CHANCE) > 0


def spread(splits: list[Value]) -> Value:
    """The median over repeated splits, with their lowest and highest as its ends."""
    if not (known := [value.number for value in splits if value.number is not None]):
        return splits[0] if splits else Value()
    return Value(median(known), min(known), max(known), form=splits[0].form)


def mostly_late(late: Value, lead: Value, enough: float) -> bool:
    """Whether most warnings are too late: by their share, its bound, or else the median lead."""
    if late.status == Status.AT_LEAST or late.number is not None:
        return (late.number or late.bound or 0) > 0.5
    return late.status != Status.AT_MOST and lead.number is not None and lead.number < enough


def better(difference: Value) -> int | None:
    """1 if the first of two is clearly ahead, -1 if behind, 0 if the data cannot tell."""
    return None if difference.low is None else difference.side_of()
