"""Each published figure beside ours, with a remark on whether they agree."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import yaml
from pydantic import Field

from crossward.config.base import Section
from crossward.paths import RESOURCES
from crossward.report.replication_lookup import Found, Keys, Lookup, printed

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

    def like_it(self, value: float) -> str:
        return printed(value, _digits(self.value), percent=self.value.endswith("%"))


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
            remarks = [_agreement(figure, ours)]
            if ours.estimate is not None:
                remarks += [_spread(figure, group, lookup), group.caveat or ""]
            shown = ours.text(_digits(figure.value), percent=figure.value.endswith("%"))
            remark = " ".join(filter(None, remarks))
            yield group.source, figure.name, _as_published(figure), shown, remark


def number(text: str) -> float:
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _digits(text: str) -> int:
    return 2 if text == UNDEFINED else len(text.removesuffix("%").partition(".")[2])


def _as_published(figure: Figure) -> str:
    if figure.value == UNDEFINED:
        return UNDEFINED
    interval = " ({} to {})".format(*figure.interval) if figure.interval else ""
    return figure.like_it(number(figure.value)) + interval.replace("-", "−")


def _ours(figure: Figure, group: Group, lookup: Lookup) -> Found:
    if figure.unmatched:
        return Found(note=figure.unmatched)
    found = lookup(group.keys | figure.keys)
    if figure.field == "admissions":
        return Found(found.admissions, note=None if found.admissions else found.note)
    if figure.over is None or found.estimate is None:
        return found
    whole = lookup(group.keys | figure.over)
    if whole.estimate is None or whole.low is None or whole.low <= 0:
        return Found(note=whole.note or "its denominator is not clear of zero")
    return Found(found.estimate / whole.estimate, note="a ratio of two estimates, with no interval")


def _agreement(figure: Figure, ours: Found) -> str:
    if figure.value == UNDEFINED:
        if ours.estimate is None:
            return (
                f"Ours is undefined too: {ours.note}." if ours.admissions else _not_compared(ours)
            )
        if ours.estimate <= 0:
            return "Agrees: ours leaves no signal either."
        return "Differs: ours is positive."
    if ours.estimate is None:
        return _not_compared(ours)
    if figure.incomparable:
        return f"Not comparable: {figure.incomparable}."
    value = number(figure.value)
    if figure.like_it(ours.estimate) == figure.like_it(value):
        return "Agrees at the printed precision."
    low, high = map(number, figure.interval or (figure.value, figure.value))
    if low <= ours.estimate <= high:
        return "Agrees: ours is inside the published interval."
    if ours.low is not None and ours.high is not None:
        if ours.low <= value <= ours.high:
            return "Agrees: the published value is inside our interval."
        if ours.low <= high and low <= ours.high:
            return "Compatible: the intervals overlap."
    side = "higher" if ours.estimate > value else "lower"
    # Between the printed values, so that the row adds up as it is read.
    shown = number(figure.like_it(ours.estimate).replace(",", "").replace("−", "-"))
    by = figure.like_it(abs(shown - value)).replace("%", " percentage points")
    return f"Differs: ours is {side} by {by}" + (f" ({ours.note})." if ours.note else ".")


def _not_compared(ours: Found) -> str:
    return f"Not compared: {ours.note or 'ours is undefined'}."


def _spread(figure: Figure, group: Group, lookup: Lookup) -> str:
    if figure.field != "estimate" or figure.over is not None:
        return ""
    splits = lookup.repeats(group.keys | figure.keys)
    values = [split.estimate for split in splits if split.estimate is not None]
    if not values:
        return ""
    count = len(splits) if len(values) == len(splits) else f"{len(values)} of {len(splits)}"
    ends = " to ".join(map(figure.like_it, (min(values), max(values))))
    return f"Over {count} further splits: {ends}."
