"""The published studies beside this run."""

from collections.abc import Iterator

from crossward.estimates import Estimates
from crossward.ledger import Row
from crossward.replication.rules import NOT_HELD
from crossward.report.blocks import Facts, Section, Table, section
from crossward.report.lookup import Results

ORDER = 70


def build(results: Results) -> Section:
    found = results.shared.replication
    return section(
        "replication",
        "Replication",
        " ".join(["This run beside published work.", *found["credits"]]),
        [
            *_tallies(found["claims"]),
            Table(
                "claims",
                "The published claims",
                "Each is marked held, not held or undecided by the rule beside it.",
                "report",
                results.moves,
                found["claims"],
                groups=2,
                folded=True,
            ),
            Table(
                "replication",
                "The published figures beside ours",
                "Nothing here was tuned toward a published figure.",
                "report",
                results.moves,
                found["figures"],
                groups=1,
                folded=True,
            ),
        ],
    )


def _tallies(claims: list[Row]) -> Iterator[Facts]:
    for name, own in Estimates(claims).by("Study").items():
        entries = {}
        for cohort, rows in own.by("Cohort").items():
            marks = rows.by("Mark")
            tally = ", ".join(f"{len(marks[mark].rows)} {mark}" for mark in sorted(marks))
            failed = (f"\nNot held: “{row['Claim']}”" for row in rows.where(Mark=NOT_HELD).rows)
            entries[cohort] = f"Claims: {tally}.{''.join(failed)}"
        yield Facts(name, entries)
