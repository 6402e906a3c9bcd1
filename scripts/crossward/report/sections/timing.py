"""Do the warnings come in time to act on, and before the staff have acted anyway?"""

from collections.abc import Iterator

from crossward.compare.findings import mostly_late
from crossward.questions.timing import TIME_TO_ACT
from crossward.report import charts
from crossward.report.blocks import Figure, Row, Section, Table, section
from crossward.report.charts import Spec
from crossward.report.lookup import Audit, Results
from crossward.report.sections import common
from crossward.report.sections.common import measures
from crossward.wording import bare, cell, hours

ORDER = 54
TIMING = ("lead_time", "early_share", "only_early_share", "first_alert_lead_time")
AHEAD_OF_STAFF = ("warned_before_treatment", "lead_over_treatment")


def build(results: Results) -> Section:
    audits, moves = results.audits, common.moves(results.audits)
    window = hours(results.config.alerts.window)
    return section(
        "timing",
        "Time to act",
        "A warning helps only if it leaves time to act, and comes before staff have acted anyway.",
        [
            Figure(
                "lead_time",
                "Cases warned at least so many hours ahead",
                "Any alert before onset counts here, however early. Each dashed line is what as "
                "many alerts would give if they came at random; the model adds only what lies "
                "above it.",
                moves,
                [_curve(audit, batch) for audit in audits for batch in common.batches(audit.move)],
            ),
            Table(
                "timing",
                "How early the alerts come",
                f"An alert over {window} before onset is too early. Hours of warning count only "
                "alerts in time. Hours from the first alert count early ones too, and flatter a "
                f"model that alerts all the time. Too late is under {_enough(results)} ahead.",
                "alerts",
                moves,
                [
                    row
                    | measures(audit.at(cohort, "burden", policy="frozen"), *TIMING)
                    | measures(audit.at(cohort, "timing"), "too_late_share")
                    for audit, cohort, row in common.cohorts(audits)
                ],
                groups=1,
            ),
            Table(
                "treatment",
                "Ahead of the staff",
                "A case is warned before staff acted if an alert in time came before treatment, or "
                "if it was never treated. Every case stays in the count. Scores can react to "
                "treatment, so the AUROCs here use only those from before it; by stay, one "
                "that was treated before its first score ranks lowest.",
                "alerts",
                moves,
                list(_treatment(audits)),
                groups=1,
            ),
        ],
    )


def answers(results: Results, audit: Audit, verdict: dict) -> dict[str, str]:
    cohort, window = verdict["cohort"], hours(results.config.alerts.window)
    burden = audit.at(cohort, "burden", policy="frozen")
    late, said = audit.at(cohort, "timing").one("too_late_share"), []
    if mostly_late(
        late, burden.one("lead_time"), results.config.alerts.least_warning or TIME_TO_ACT
    ):
        share = f": {bare(late, '.0%')} leave" if late or late.bound else ", leaving"
        said.append(f"Most warnings come too late to act on{share} under {_enough(results)}.")
    if early := burden.one("early_share"):
        said.append(f"{bare(early, '.0%')} of cases are first alerted over {window} before onset.")
    if first := audit.at(cohort, policy="frozen").one("utility_early"):
        said.append(f"In a stay’s first 48 hours, utility is {cell(first, '.2f')}.")
    ahead = ""
    if "warned_before_treatment" in burden.by("metric"):
        before, warned = (burden.one(name) for name in ("warned_before_treatment", "sensitivity"))
        ahead = (
            f"Cases warned in time and before staff acted: {cell(before, '.0%')}. "
            f"Warned in time at all: {bare(warned, '.0%')}."
        )
    return {"Ahead of staff": ahead, "Timing": " ".join(said)}


def _enough(results: Results) -> str:
    return hours(results.config.alerts.least_warning or TIME_TO_ACT)


def _curve(audit: Audit, cohorts: list[str]) -> Spec | None:
    rows = {audit.move.label(name): audit.at(name, "lead_time") for name in cohorts}
    return charts.curves(
        audit.title,
        ("Hours before onset", "Cases alerted by then"),
        {name: own.each("warned_ahead") for name, own in rows.items()},
        forms=("~f", "~%"),
        baselines={
            name: [(v.x or 0, v.number or 0) for v in own.each("warned_ahead_at_random") if v]
            for name, own in rows.items()
            if any(own.each("warned_ahead"))
        },
    )


def _treatment(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row in common.cohorts(audits):
        burden = audit.at(cohort, "burden", policy="frozen")
        if AHEAD_OF_STAFF[0] in burden.by("metric"):
            by_hour, by_stay = (audit.at(cohort, of) for of in ("performance", "encounter"))
            yield (
                row
                | measures(burden, "sensitivity", *AHEAD_OF_STAFF)
                | {
                    "AUROC before staff acted, by hour": cell(
                        by_hour.one("auroc_before_treatment")
                    ),
                    "By stay": cell(by_stay.one("auroc_before_treatment")),
                }
            )
