"""How a claim is marked. A rule's words are written from the conditions that decide it."""

from dataclasses import dataclass

from crossward.estimates import Value
from crossward.replication.lookup import Keys, Lookup, text
from crossward.wording import capital, number

HELD, NOT_HELD, UNDECIDED = "held", "not held", "undecided"


@dataclass(frozen=True)
class Quantity:
    name: str
    keys: Keys

    def above(self, bound: "Side") -> "Above":
        return Above(self, bound, f"{_named(self)} is wholly above {_named(bound)}")

    def below(self, bound: "Side") -> "Above":
        return Above(bound, self, f"{_named(self)} is wholly below {_named(bound)}")

    def undetected_above(self, bound: float) -> "Undetected":
        return Undetected(self, bound, f"{_named(self)} reaches down to {_named(bound)}")

    def __str__(self) -> str:
        return self.name


Side = Quantity | float


@dataclass(frozen=True)
class Above:
    """Held if all of one interval is above the other, and not held if none of it is."""

    upper: Side
    lower: Side
    words: str

    @property
    def sides(self) -> tuple[Side, ...]:
        return self.upper, self.lower

    def mark(self, lookup: Lookup) -> str:
        upper, lower = _ends(self.upper, lookup), _ends(self.lower, lookup)
        if upper is None or lower is None:
            return UNDECIDED
        return HELD if upper[0] > lower[1] else NOT_HELD if upper[1] <= lower[0] else UNDECIDED


@dataclass(frozen=True)
class Undetected:
    """For a study that says it detected nothing. Holding is no proof that there is nothing."""

    quantity: Quantity
    bound: float
    words: str

    @property
    def sides(self) -> tuple[Side, ...]:
        return (self.quantity,)

    def mark(self, lookup: Lookup) -> str:
        ends = _ends(self.quantity, lookup)
        return UNDECIDED if ends is None else HELD if ends[0] <= self.bound else NOT_HELD


class Claim:
    """Held if all its conditions are, not held if any is not, and otherwise undecided."""

    def __init__(self, words: str, *conditions: Above | Undetected) -> None:
        self.words, self.conditions = words, conditions

    @property
    def quantities(self) -> list[Quantity]:
        sides = (side for condition in self.conditions for side in condition.sides)
        return list({side.name: side for side in sides if isinstance(side, Quantity)}.values())

    @property
    def rule(self) -> str:
        held = "; and ".join(condition.words for condition in self.conditions)
        if all(isinstance(condition, Undetected) for condition in self.conditions):
            return f"Held if {held}. Otherwise not held."
        which = "that" if len(self.conditions) == 1 else "any of that"
        return f"Held if {held}. Not held if the intervals rule {which} out. Otherwise undecided."

    def mark(self, lookup: Lookup) -> str:
        marks = {condition.mark(lookup) for condition in self.conditions}
        return next(mark for mark in (NOT_HELD, UNDECIDED, HELD) if mark in marks)

    def evidence(self, lookup: Lookup) -> str:
        parts = (f"{own.name}: {_shown(lookup(own.keys))}." for own in self.quantities)
        return " ".join(map(capital, parts))


def _named(side: Side) -> str:
    return f"the interval of {side}" if isinstance(side, Quantity) else number(side, "g")


def _ends(side: Side, lookup: Lookup) -> tuple[float, float] | None:
    if not isinstance(side, Quantity):
        return side, side
    found = lookup(side.keys)
    return None if found.low is None or found.high is None else (found.low, found.high)


def _shown(found: Value) -> str:
    if not found:
        return f"none ({found.note})"
    return text(found) + (f" ({found.note})" if found.low is None and found.note else "")
