"""Each published figure beside ours, with a remark on whether they agree."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import yaml
from pydantic import Field

from crossward import wording
from crossward.config.base import Section
from crossward.estimates import Value
from crossward.paths import RESOURCES
from crossward.replication.lookup import Keys, Lookup, text

UNDEFINED = "none"  # what a study prints where it gives no value


class Figure(Section):
    """One published number."""

    name: str
    value: str
    """As printed, since its digits are the precision of the comparison."""
    interval: tuple[str, str] | None = None
    keys: dict[str, str] = Field({})
    """Of our matching estimate."""
    over: dict[str, str] | None = None
    """Where the figure is a ratio: the keys of its denominator."""
    field: Literal["estimate", "admissions"] = "estimate"
    unmatched: str | None = None
    """Why no estimate of ours matches it."""
    incomparable: str | None = None
    """Why ours is shown, but not compared."""

    @property
    def form(self) -> str:
        """The number format that it was printed in."""
        digits = len(self.value.removesuffix("%").partition(".")[2])
        return (
            ".2f" if self.value == UNDEFINED else f",.{digits}{'%' if '%' in self.value else 'f'}"
        )

    def like_it(self, value: float) -> str:
        return wording.number(value, self.form)


class Group(Section):
    """Figures that share a source and some keys."""

    source: str
    keys: dict[str, str] = Field({})
    caveat: str | None = None
    figures: list[Figure]


class Study(Section):
    name: str
    credit: str
    groups: list[Group]


@cache
def published() -> dict[str, Study]:
    # The base loader leaves numbers as text, with their last zeros.
    studies = yaml.load((RESOURCES / "published.yaml").read_bytes(), yaml.CBaseLoader)
    return {name: Study(**study) for name, study in studies.items()}


def matched(study: Study) -> Iterator[tuple[Figure, Keys]]:
    """The figures that have a matching estimate, with its keys."""
    for group in study.groups:
        yield from ((own, group.keys | own.keys) for own in group.figures if not own.unmatched)


def rows(study: Study, lookup: Lookup) -> Iterator[tuple[str, str, str, str, str]]:
    """Source, figure, the published value, ours, and the remark."""
    for group in study.groups:
        for figure in group.figures:
            ours = _ours(figure, group, lookup)
            remarks = [_agreement(figure, ours), _spread(figure, group, lookup)]
            remark = " ".join(filter(None, [*remarks, group.caveat if ours else None]))
            yield group.source, figure.name, _as_published(figure), text(ours, figure.form), remark


def number(printed: str) -> float:
    plain = printed.removesuffix("%").replace(",", "").replace("−", "-")
    return float(plain) / (100 if printed.endswith("%") else 1)


def _as_published(figure: Figure) -> str:
    if figure.value == UNDEFINED:
        return UNDEFINED
    interval = " ({} to {})".format(*figure.interval) if figure.interval else ""
    return figure.like_it(number(figure.value)) + interval.replace("-", "−")


def _ours(figure: Figure, group: Group, lookup: Lookup) -> Value:
    if figure.unmatched:
        return Value(note=figure.unmatched)
    found = lookup(group.keys | figure.keys)
    if figure.field == "admissions":
        return Value(found.admissions) if found.admissions else found
    if figure.over is None or found.number is None:
        return found
    whole = lookup(group.keys | figure.over)
    if whole.number is None or whole.side_of(0) != 1:
        return Value(note=whole.note or "its denominator is not clear of zero")
    return Value(found.number / whole.number)


def _agreement(figure: Figure, ours: Value) -> str:
    if ours.number is None:
        if figure.value == UNDEFINED and ours.admissions:
            return f"Ours is undefined too: {ours.note}."
        return f"Not compared: {ours.note}."
    if figure.value == UNDEFINED:
        return "Agrees: no signal is left." if ours.number <= 0 else "Differs: ours is positive."
    if figure.incomparable:
        return f"Not comparable: {figure.incomparable}."
    value, shown = number(figure.value), number(figure.like_it(ours.number))
    if shown == value:
        return "Agrees at the printed precision."
    low, high = map(number, figure.interval or (figure.value, figure.value))
    if low <= ours.number <= high:
        return "Agrees: ours is inside the published interval."
    if ours.low is not None and ours.high is not None:
        if ours.low <= value <= ours.high:
            return "Agrees: the published value is inside our interval."
        if ours.low <= high and low <= ours.high:
            return "Compatible: the intervals overlap."
    by = figure.like_it(abs(shown - value))
    by = by.replace("%", " percentage point" + "s" * (by != "1%"))
    caution = "" if figure.interval or ours.low is not None else " Neither has an interval."
    return f"Differs: ours is {'higher' if shown > value else 'lower'} by {by}.{caution}"


def _spread(figure: Figure, group: Group, lookup: Lookup) -> str:
    if figure.unmatched or figure.field != "estimate" or figure.over is not None:
        return ""
    splits = lookup.repeats(group.keys | figure.keys)
    values = [split.number for split in splits if split.number is not None]
    if not values:
        return ""
    count = len(splits) if len(values) == len(splits) else f"{len(values)} of {len(splits)}"
    ends = " to ".join(map(figure.like_it, (min(values), max(values))))
    return f"Over {count} further splits: {ends}."
