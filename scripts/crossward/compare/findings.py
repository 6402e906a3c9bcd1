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
