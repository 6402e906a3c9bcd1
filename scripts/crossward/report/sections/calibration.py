"""Do the scores still mean what they meant?"""

from collections.abc import Iterator
from dataclasses import replace

from crossward.estimates import Value
from crossward.report import charts, terms
from crossward.report.blocks import Figure, Row, Section, Table, section
from crossward.report.charts import Spec
from crossward.report.lookup import Audit, Results
from crossward.report.sections import common
from crossward.report.sections.common import measures

ORDER = 40
SUMMARY = ("observed_expected", "calibration_intercept", "calibration_slope", "brier")
HOURS = {"positive_hours": "Positive hours", "negative_hours": "Other hours"}


def build(results: Results) -> Section:
    audits = results.audits
    risks = [audit for audit in audits if audit.model.is_probability]
    batches = [(audit, batch) for audit in risks for batch in common.batches(audit.move)]
    moves = common.moves(audits)
    return section(
        "calibration",
        "Calibration and net benefit" if risks else "Scores",
        "If scores are calibrated, 2% of the hours that score 2% are positive. That matters where "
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
                "ranking",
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
                "The share of hours that would alert at each threshold. The scores separate well "
                "where positive hours stay high while the other hours have fallen. If a place’s "
                "lines lie beside home’s in both panels, the scale has shifted there.",
                moves,
                [
                    _distribution(audit, batch, metric)
                    for audit in audits
                    for batch in common.batches(audit.move)
                    for metric in HOURS
                ],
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
    alert_all = {
        name: _down_to_zero([(v.x, v.number) for v in line if v.x and v.number is not None])
        for name, line in _lines(audit, cohorts, "decision_curve", "net_benefit_alert_all").items()
    }
    lines = _lines(audit, cohorts, "decision_curve", "net_benefit")
    reach = max((value.x or 0 for line in lines.values() for value in line if value), default=0)
    return charts.curves(
        audit.title,
        ("Risk at which one would act", "Net benefit per hour"),
        lines,
        forms=("~%", "~g"),
        guides=[[(0, 0), (reach, 0)]],
        baselines=alert_all,
    )


def _down_to_zero(line: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Cut where it crosses the axis: far below, it would flatten everything else."""
    above = [point for point in line if point[1] > 0]
    if not above or len(above) == len(line):
        return above
    (x, y), (next_x, next_y) = above[-1], line[len(above)]
    return [*above, (x + (next_x - x) * y / (y - next_y), 0)]


def _distribution(audit: Audit, cohorts: list[str], metric: str) -> Spec | None:
    """Bins are summed from the top: suppression can leave cohorts with bins of unlike widths."""
    lines = {
        name: [
            replace(start, estimate=sum(value.estimate or 0 for value in bins[index:]))
            for index, start in enumerate(bins)
            if index and start  # the first bin has no lower end
        ]
        for name, bins in _lines(audit, cohorts, "score_distribution", metric).items()
    }
    axes = "Score", f"{HOURS[metric]} at this score or {terms.side(audit)}"
    return charts.curves(audit.title, axes, lines, forms=("~f", "~%"))
