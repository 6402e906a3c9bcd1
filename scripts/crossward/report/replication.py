"""The published studies' figures and claims, beside this run. See docs/replication.md."""

import polars as pl

from crossward.report import replication_claims, replication_figures
from crossward.report.replication_lookup import Lookup

FIGURES = ("Study", "Source", "Figure", "Published", "Ours", "Remark")
CLAIMS = ("Study", "Cohort", "Claim", "Mark", "Rule", "Evidence")


def table(estimates: pl.DataFrame, studies: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The figures and the claims of these studies, as text to display."""
    lookup = Lookup(estimates)
    figures: list[tuple[str, ...]] = []
    claims: list[tuple[str, ...]] = []
    for name in studies:
        study = replication_figures.published()[name]
        figures += [(study.name, *row) for row in replication_figures.rows(study, lookup)]
        claims += [
            (
                study.name,
                cohort,
                claim.words,
                claim.mark(lookup),
                claim.rule,
                claim.evidence(lookup),
            )
            for cohort, claim in replication_claims.OF_STUDY[name]
        ]
    return _text(figures, FIGURES), _text(claims, CLAIMS)


def credits(studies: list[str]) -> list[str]:
    """Whose work each study is."""
    return [replication_figures.published()[name].credit for name in studies]


def _text(rows: list[tuple[str, ...]], columns: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
