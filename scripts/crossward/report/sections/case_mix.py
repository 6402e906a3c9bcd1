"""Is it only that the patients differ? Part of the diagnosis section."""

from collections.abc import Iterator

from crossward.report import charts
from crossward.report.blocks import Block, Figure, Row, Table
from crossward.report.charts import Dot, Spec
from crossward.report.lookup import Move, Results, place
from crossward.report.sections import common
from crossward.wording import capital, cell

COVARIATES = {"case_mix_admission": "Facts at admission", "case_mix_early": "And the first 6 hours"}
FACTS = {"hours_in_hospital": "Hours in hospital before", "male": "Male sex"}
BALANCED = 0.1


def blocks(results: Results) -> Iterator[Block]:
    yield Table(
        "case_mix",
        "Case mix",
        "The target is reweighted to resemble the patients at home. What that explains overlaps "
        "the three parts of the gap, so never add it to them. Imbalance is the mean absolute "
        "standardised difference of the covariates. Care in the first hours is not fixed at "
        "admission, so the second set can explain too much.",
        "reweighting, case_mix",
        common.moves(results.audits),
        list(_rows(results)),
        groups=2,
    )
    moves = results.with_models
    yield Figure(
        "balance",
        "Balance before and after reweighting",
        "Each covariate’s difference between home and the target, in standard deviations. "
        f"Reweighting should pull it left; under the dashed line, at {BALANCED}, is usually "
        "called balanced.",
        moves,
        [_balance(results, move, target) for move in moves for target in move.targets],
        folded=True,
    )


def _rows(results: Results) -> Iterator[Row]:
    for audit, cohort, row in common.targets(results.audits):
        for analysis, label in COVARIATES.items():
            own = audit.at(cohort, analysis)
            if not own:
                continue
            weights = audit.move.rows.where(analysis=analysis, model=None, cohort=cohort)
            before, after = (cell(weights.one(f"mean_smd_{when}")) for when in ("before", "after"))
            yield row | {
                "Covariates": label,
                "Imbalance before": before,
                "Imbalance after": after,
                "Propensity AUC": cell(weights.one("propensity_auc")),
                "Effective sample": cell(weights.one("effective_share")),
                "Utility, reweighted": cell(own.one("utility_reweighted")),
                "Gap explained": cell(own.one("gap_explained")),
                "Gap remaining": cell(own.one("gap_remaining")),
            }


def _balance(results: Results, move: Move, target: str) -> Spec | None:
    """For the fuller set of covariates."""
    sets = [move.rows.where(analysis=name, model=None, cohort=target) for name in COVARIATES]
    rows = sets[1] or sets[0]
    names = [name for name in dict.fromkeys(m.partition(":")[2] for m in rows.by("metric")) if name]
    points = [
        Dot("", _label(results, name), when.capitalize(), rows.one(f"smd_{when}:{name}"))
        for name in names
        for when in ("before", "after")
    ]
    title = f"{place(target)}, weighted to {place(move.source)}"
    return charts.dots(title, "Absolute standardised difference", points, BALANCED, ".2f")


def _label(results: Results, covariate: str) -> str:
    if (channel := covariate.removesuffix(" tests")) != covariate:
        return f"{results.channel_label(channel)}, tests"
    return FACTS.get(covariate) or capital(results.channel_label(covariate))
