"""A share of a known number is a count too, and so is the difference between two of them."""

import math
from collections.abc import Hashable

from crossward.disclosure.cells import REVEALING, Counts, grouped, small, to_hide
from crossward.ledger import LITTLE_DATA, Note, Row, Status
from crossward.metrics import Metric, Shown
from crossward.wording import FEW, LEAST, WITHHELD

# Each of these analyses is on some of the admissions of those that it lists.
PART_OF = {
    "scored_only": ("burden",),
    "remedy": ("burden",),
    "remedy_confirmation": ("burden", "remedy"),
}
REMAINDER = "remedy_choice"  # with the confirming half it makes `remedy`, so it is never shared


def mark(rows: list[Row]) -> None:
    """Withhold the shares of one boundary's private cohorts that would give a small count."""
    for row in rows:
        if row["analysis"] == REMAINDER:
            row |= {"withheld": row.get("withheld", REVEALING), "no_events": True}
    shares = [*filter(_is_share, rows)]
    partitions = grouped(shares, lambda row: (_place(row, whole_column=True), *_kind(row))).values()
    places = grouped(rows, lambda row: _place(row | {"x": None})).values()
    for together in places:
        _mark_parts(together)
    for curve in grouped(shares, _curve).values():
        _thin(curve)
    more = True
    while more:  # each one withheld may need another to be
        for partition in partitions:
            cells = [_split(row) for row in partition]
            for index in to_hide(
                cells, (i for i, row in enumerate(partition) if "withheld" in row)
            ):
                _bound(partition[index], *cells[index])
        more = sum(map(_mark_neighbours, places)) > 0


def _mark_parts(rows: list[Row]) -> None:
    """Among the figures of one rule in one group: a whole, less a part of it, gives the rest."""
    sizes = {row["analysis"]: row for row in rows}
    for row in rows:
        for whole in (sizes[name] for name in PART_OF.get(row["analysis"], ()) if name in sizes):
            admissions, events = (whole[key] - row[key] for key in ("admissions", "events"))
            if any(map(small, (admissions, events, admissions - events))):
                row.setdefault("withheld", REVEALING)
                row |= {"no_events": True, "no_admissions": True}


def _mark_neighbours(rows: list[Row]) -> bool:
    """By what each metric declares. It says whether any more were withheld."""
    shares = {_kind(row): row for row in rows if _is_share(row) and row["x"] is None}
    parts = {*PART_OF, REMAINDER}

    def beside(row: Row, metrics: tuple[Metric, ...]) -> list[Row]:
        """Of the same admissions."""
        own = row["analysis"]
        return [
            share
            for (analysis, metric), share in shares.items()
            if metric in metrics and (analysis == own or not {analysis, own} & parts)
        ]

    def gives_away(row: Row) -> bool:
        metric = row["declared"]
        wholes = filter(
            None, (shares.get((name, metric)) for name in PART_OF.get(row["analysis"], ()))
        )
        for other in (*wholes, *beside(row, metric.near)) if _is_share(row) else ():
            gaps = [abs(a - b) for a, b in zip(_split(row), _split(other), strict=True)]
            if any(map(small, gaps)) or ("withheld" in other and not gaps[0]):
                return True
        return any("withheld" in share for share in beside(row, metric.reveals))

    found = [row for row in rows if "withheld" not in row and gives_away(row)]
    for row in found:
        row["withheld"] = REVEALING
    return bool(found)


def _is_share(row: Row) -> bool:
    return row["declared"].shown == Shown.AS_SHARE and row["estimate"] is not None


def _thin(curve: list[Row]) -> None:
    """No two points that are shown differ by a few admissions."""
    shown: list[int] = []
    for row in sorted(curve, key=lambda row: not (row.get("frozen") or row["policy"] == "frozen")):
        count = _split(row)[0]
        if any(small(abs(count - other)) for other in shown):
            row.setdefault("withheld", REVEALING)
        elif "withheld" not in row:
            shown.append(count)


def _bound(share: Row, count: int, rest: int) -> None:
    """Withhold it, but for what "<11" says of it."""
    if "withheld" in share:
        return
    if share["status"] == Status.TOO_LITTLE:
        share["withheld"] = LITTLE_DATA
    elif small(count) == small(rest):
        share["withheld"] = REVEALING
    else:
        most = math.ceil(100 * (LEAST - 1) / (count + rest))
        side, percent = (Status.AT_MOST, most) if small(count) else (Status.AT_LEAST, 100 - most)
        words = f"{WITHHELD}: a count is {FEW}, so it is {side.replace('_', ' ')} {percent}%"
        share |= {"withheld": Note(words, side), "bound": percent / 100}


def _split(share: Row) -> Counts:
    count = round(share["estimate"] * share["basis"])
    return count, share["basis"] - count


def _kind(row: Row) -> tuple:
    return row["analysis"], row["declared"]


def _place(row: Row, *, whole_column: bool = False) -> Hashable:
    subgroup = row["subgroup"].partition("=")[0] if whole_column else row["subgroup"]
    return (*(row[key] for key in ("model", "features", "cohort", "policy", "x")), subgroup)


def _curve(row: Row) -> Hashable:
    """A rule's tiers are points of a curve too."""
    of_tiers = row["analysis"] in ("burden", "encounter")
    if row["x"] is None and not of_tiers:
        return None
    return row["model"], row["cohort"], row["subgroup"], *_kind(row)
