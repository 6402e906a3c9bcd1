"""The published studies beside this run."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from crossward.report import replication
from crossward.report.blocks import Facts, Section, Table, section
from crossward.report.lookup import Study


def build(study: Study) -> Section:
    studies = study.config.replicate
    figures, claims = replication.table(study.shared.estimates, studies)
    return section(
        "replication",
        "Replication",
        " ".join(["This run beside published work.", *replication.credits(studies)]),
        [
            *_tallies(claims),
            Table(
                "claims",
                "The published claims",
                "Each is marked held, not held or undecided by the rule beside it.",
                "report",
                study.moves,
                claims.fill_null("").to_dicts(),
                groups=2,
                folded=True,
            ),
            Table(
                "replication",
                "The published figures beside ours",
                "Nothing here was tuned toward a published figure.",
                "report",
                study.moves,
                figures.fill_null("").to_dicts(),
                groups=1,
                folded=True,
            ),
        ],
    )


def _tallies(claims: pl.DataFrame) -> Iterator[Facts]:
    for (name,), own in claims.group_by("Study", maintain_order=True):
        entries = {}
        for (cohort,), rows in own.group_by("Cohort", maintain_order=True):
            counts = Counter(rows["Mark"].sort())
            tally = ", ".join(f"{count} {mark}" for mark, count in counts.items())
            failed = (f"\nNot held: “{claim}”" for claim in rows.filter(Mark="not held")["Claim"])
            entries[str(cohort)] = f"Claims: {tally}.{''.join(failed)}"
        yield Facts(str(name), entries)
