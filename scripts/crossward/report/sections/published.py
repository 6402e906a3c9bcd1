"""The published studies beside this run."""

from crossward.report import replication
from crossward.report.blocks import Section, Table, section
from crossward.report.lookup import Study


def build(study: Study) -> Section:
    studies = study.config.replicate
    figures, claims = replication.table(study.shared.estimates, studies)
    return section(
        "replication",
        "Replication",
        " ".join(["This run beside published work.", *replication.credits(studies)]),
        [
            Table(
                "claims",
                "The published claims",
                "Each is marked held, not held or undecided by the rule beside it.",
                "report",
                study.moves,
                claims.fill_null("").to_dicts(),
                groups=2,
            ),
            Table(
                "replication",
                "The published figures beside ours",
                "Nothing here was tuned toward a published figure.",
                "report",
                study.moves,
                figures.fill_null("").to_dicts(),
                groups=2,
                folded=True,
            ),
        ],
    )
