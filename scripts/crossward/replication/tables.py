"""The published studies' figures and claims, beside this run. See docs/replication.md."""

import polars as pl

from crossward.ledger import Row
from crossward.replication import claims, figures
from crossward.replication.lookup import Lookup

FIGURES = ("Study", "Source", "Figure", "Published", "Ours", "Remark")
CLAIMS = ("Study", "Cohort", "Claim", "Mark", "Rule", "Evidence")


def beside(estimates: pl.DataFrame, studies: list[str]) -> Row:
    """Whose work each study is, and its figures and claims as rows of text."""
    lookup = Lookup(estimates if studies else estimates.clear())
    found: Row = {"credits": [], "figures": [], "claims": []}
    for name in studies:
        study = figures.published()[name]
        found["credits"].append(study.credit)
        for row in figures.rows(study, lookup):
            found["figures"].append(dict(zip(FIGURES, (study.name, *row), strict=True)))
        for cohort, claim in claims.OF_STUDY[name]:
            marked = claim.words, claim.mark(lookup), claim.rule, claim.evidence(lookup)
            found["claims"].append(dict(zip(CLAIMS, (study.name, cohort, *marked), strict=True)))
    return found
