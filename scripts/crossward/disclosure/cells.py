"""What a small count is, and how a few cells are hidden so that no sum gives one away."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from crossward.ledger import TOO_LITTLE, Note, Row, Status
from crossward.wording import FEW, LEAST, WITHHELD

Counts = tuple[int, ...]

SMALL_CELL = (
    Note(f"{TOO_LITTLE}: {FEW} admissions", Status.FEW_ADMISSIONS),
    Note(f"{TOO_LITTLE}: {FEW} events", Status.FEW_EVENTS),
    Note(f"{WITHHELD}: {FEW} admissions without an event", Status.FEW_OTHERS),
)
REVEALING = Note(f"{WITHHELD}: it would reveal a small count", Status.WITHHELD)


def small(count: float | None) -> bool:
    return 0 < (count or 0) < LEAST


def to_hide(cells: Sequence[Counts], already: Iterable[int] = ()) -> set[int]:
    """The small cells of a partition, and the smallest others, until no sum gives one away."""
    hidden = {index for index, counts in enumerate(cells) if any(map(small, counts))} | {*already}
    others = sorted(set(range(len(cells))) - hidden, key=lambda i: (0 in cells[i], cells[i]))
    for index in others if hidden else ():
        remainders = map(sum, zip(*(cells[i] for i in hidden), strict=True))
        if len(hidden) > 1 and not any(map(small, remainders)):
            break
        hidden.add(index)
    return hidden


def grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        if (found := key(row)) is not None:
            groups[found].append(row)
    return groups
