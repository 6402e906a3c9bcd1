"""Do the scores still mean what they meant?"""

from collections.abc import Iterator

from crossward.report import charts
from crossward.report.blocks import Figure, Row, Section, Table, section
from crossward.report.charts import Spec
from crossward.report.lookup import Audit, Study, Value
from crossward.report.sections import common
from crossward.report.sections.common import measures

SUMMARY = ("observed_expected", "calibration_intercept", "calibration_slope", "brier")
MOST_HISTOGRAMS = 12


def build(study: Study) -> Section:
    audits = study.audits
    risks = [audit for audit in audits if audit.model.is_probability]
    batches = [(audit, batch) for audit in risks for batch in common.batches(audit.move)]
    moves, histograms = common.moves(audits), list(common.cohorts(audits))
    return section(
        "calibration",
        "Calibration and net benefit" if risks else "Scores",
        "A calibrated score of 2% is followed by onset in 2% of such hours. That matters wherever "
        "staff read the score as a risk."
        if risks
        else "These scores are not declared to be probabilities, so calibration is not assessed.",
        [
            Figure(
                "calibration",
                "Predicted against observed risk",
                "Hours are grouped by score. Below the dashed line the model overstates the risk; "
                "above it, it understates. Both axes are logarithmic, and groups with too few "
                "cases are not drawn.",
                moves,
                [_reliability(*batch) for batch in batches],
            ),
            Table(
                "calibration",
                "Calibration",
                "Perfect calibration has observed / expected 1, intercept 0 and slope 1. "
                "Recalibration learns a new intercept and slope on a local sample, and is scored "
                "on the other admissions; it changes no ranking.",
                "discrimination",
                moves,
                list(_summaries(risks)),
                groups=1,
            ),
            Figure(
                "decision_curve",
                "Net benefit",
                "Pick the risk at which you would act; higher is then better. The model is useful "
                "where it lies above both 0 (no alerts) and that cohort’s falling dashed line "
                "(alerting in every hour).",
                moves,
                [_net_benefit(*batch) for batch in batches],
            ),
            Figure(
                "scores",
                "Scores by outcome",
                "The further apart the two sets of bars, the better the scores separate. If both "
                "have moved from where they are at home, the scale has shifted. The first and "
                "last bins are open-ended."
                + (
                    f" The first {MOST_HISTOGRAMS} are drawn; curves.parquet has them all."
                    if len(histograms) > MOST_HISTOGRAMS
                    else ""
                ),
                moves,
                [_histogram(audit, cohort) for audit, cohort, _ in histograms[:MOST_HISTOGRAMS]],
                folded=bool(risks),
            ),
        ],
    )


def _summaries(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row in common.cohorts(audits):
        for policy, rows in audit.at(cohort, "calibration").by("policy").items():
            if not policy or rows.one("brier"):
                yield row | {"Scores": policy or "as they are"} | measures(rows, *SUMMARY)


def _lines(audit: Audit, cohorts: list[str], analysis: str, metric: str) -> dict[str, list[Value]]:
    return {audit.move.label(name): audit.at(name, analysis).each(metric) for name in cohorts}


def _reliability(audit: Audit, cohorts: list[str]) -> Spec | None:
    lines = {
        name: [value for value in line if value.x and value.low]  # a log axis has no 0
        for name, line in _lines(audit, cohorts, "calibration", "observed").items()
    }
    ends = [value.x for line in lines.values() for value in line if value.x]
    return charts.curves(
        audit.title,
        ("Predicted risk", "Observed risk"),
        lines,
        forms=("~%", "~%"),
        guides=[[(end, end) for end in (min(ends), max(ends))]] if ends else [],
        log=(True, True),
    )


def _net_benefit(audit: Audit, cohorts: list[str]) -> Spec | None:
    guides = []
    for line in _lines(audit, cohorts, "decision_curve", "net_benefit_alert_all").values():
        guides += [_down_to_zero([(v.x, v.number) for v in line if v.x and v.number is not None])]
    lines = _lines(audit, cohorts, "decision_curve", "net_benefit")
    reach = max((value.x or 0 for line in lines.values() for value in line if value), default=0)
    return charts.curves(
        audit.title,
        ("Risk at which one would act", "Net benefit per hour"),
        lines,
        forms=("~%", "~g"),
        guides=[[(0, 0), (reach, 0)], *guides],
    )


def _down_to_zero(line: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Cut where it crosses the axis: far below, it would flatten everything else."""
    above = [point for point in line if point[1] > 0]
    if not above or len(above) == len(line):
        return above
    (x, y), (next_x, next_y) = above[-1], line[len(above)]
    return [*above, (x + (next_x - x) * y / (y - next_y), 0)]


def _histogram(audit: Audit, cohort: str) -> Spec | None:
    rows = audit.at(cohort, "score_distribution")
    return charts.bars(
        f"{audit.label} at {audit.move.label(cohort)}",
        ("Score, from", "Share of hours"),
        {"Other hours": rows.each("negative_hours"), "Positive hours": rows.each("positive_hours")},
    )
