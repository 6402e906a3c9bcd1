"""Shapes that several sections share."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from crossward import wording
from crossward.compare import findings
from crossward.estimates import Estimates, Value
from crossward.ledger import TIER
from crossward.report.blocks import Row
from crossward.report.charts import MOST_SERIES
from crossward.report.lookup import Audit, Move

MOVE, SUBJECT = "Move", "Model and move"


def measures(rows: Estimates, *metrics: str) -> Row:
    return {wording.heading(metric): wording.cell(rows.one(metric)) for metric in metrics}


def counts(rows: Estimates, metric: str) -> Row:
    value = rows.one(metric)
    return {"Admissions": wording.admissions(value), "Cases": wording.events(value)}


def spread(splits: list[Value]) -> wording.Cell:
    return wording.cell(findings.spread(splits))


def moves(audits: Iterable[Audit]) -> list[Move]:
    return [audit.move for audit in audits]


def cohorts(audits: Iterable[Audit]) -> Iterator[tuple[Audit, str, Row]]:
    """Each model at each cohort, with the cells that start its row."""
    for audit in audits:
        for cohort in audit.move.cohorts:
            yield audit, cohort, {SUBJECT: audit.title, "At": audit.move.label(cohort)}


def tiers(audits: Iterable[Audit]) -> Iterator[tuple[Audit, str, Row, str]]:
    """The same, once for the alert itself and once for each further tier, with its policy."""
    for audit, cohort, row in cohorts(audits):
        for policy, rows in audit.at(cohort, "burden").by("policy").items():
            level, name = wording.cell(rows.one("threshold")), policy.removeprefix(TIER)
            tier = "" if policy == "frozen" else f", {name.replace('_', ' ')} tier at {level}"
            yield audit, cohort, row | {"At": f"{row['At']}{tier}"}, policy


def per_unit_of(bins: list[Value], last: float) -> list[Value]:
    """Each bin's share over its width, at its middle: suppression can join bins."""
    edges = [*(value.x or 0 for value in bins), last]
    return [
        replace(value, estimate=(value.number or 0) / (end - start), x=(start + end) / 2)
        for value, (start, end) in zip(bins, pairwise(edges), strict=True)
        if value
    ]


def targets(audits: Iterable[Audit]) -> Iterator[tuple[Audit, str, Row]]:
    return (found for found in cohorts(audits) if found[1] != found[0].move.source)


def batches(move: Move) -> list[list[str]]:
    """Home with a few targets at a time: as many lines as one panel can tell apart."""
    size = MOST_SERIES - 1
    starts = range(0, max(len(move.targets), 1), size)
    return [[move.source, *move.targets[start : start + size]] for start in starts]
