"""The figures that papers give: by stay and by alert, beside published ones."""

from collections.abc import Iterator

from crossward.questions.encounter import AIMS, ANALYSIS, TABLE
from crossward.report.blocks import Row, Section, Table, section
from crossward.report.lookup import Audit, Results
from crossward.report.sections import common
from crossward.wording import cell, hours

ORDER = 52
COLUMNS = ("Source", "Model", "By stay", "At a threshold", "By alert or prediction")
PUBLISHED = (
    (
        "Wong et al. 2026",
        "Epic’s sepsis model, version 2, at four health systems",
        "AUROC 0.82 to 0.92",
        "At 60% sensitivity: thresholds 14 to 37, and PPV 0.13 to 0.26",
        "PPV 0.03 to 0.05, within 12 hours",
    ),
    (
        "Wong et al. 2021",
        "Epic’s sepsis model, version 1",
        "AUROC 0.63",
        "At 6: sensitivity 33%, PPV 12%, and 18% of stays alerted",
        "",
    ),
    (
        "Kamran et al. 2024",
        "Epic’s sepsis model",
        "AUROC 0.62; 0.47 on scores from before treatment began",
        "",
        "",
    ),
)


def build(results: Results) -> Section:
    audits, moves = results.audits, common.moves(results.audits)
    window, sepsis = hours(results.config.alerts.window), "sepsis" in results.outcome.lower()
    return section(
        "encounter",
        "By stay and by alert",
        "Most papers count each stay, or encounter, once. A case then counts as found if an alert "
        "sounded at any time before onset, however early, so these figures are kinder than “warned "
        "in time”. PPV is the share of those flagged that are cases; NPV, the share of the rest "
        "that are not.",
        [
            Table(
                "encounter",
                "At the threshold",
                "The figures by stay count admissions. The last two count alerts: one is right if "
                f"onset follows within {window}.",
                "alerts",
                moves,
                list(_at_the_threshold(audits)),
                groups=1,
            ),
            Table(
                "encounter_curve",
                "At any threshold",
                "A stay’s score is its highest before onset; a stay with no score ranks lowest. "
                "The thresholds describe these admissions, and are no advice: see “Go-live”.",
                "alerts",
                moves,
                list(_at_any_threshold(audits)),
                groups=1,
            ),
            Table(
                "comparators",
                "Published figures for sepsis alarms",
                "As their abstracts and summaries give them, not from this run. Their patients and "
                "their definitions of sepsis differ from yours, and PPV rises with the event rate.",
                "report",
                moves,
                [dict(zip(COLUMNS, row, strict=True)) for row in PUBLISHED if sepsis and audits],
            ),
        ],
    )


def _at_the_threshold(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row, policy in common.tiers(audits):
        stays, alerts = (audit.at(cohort, of, policy=policy) for of in (ANALYSIS, "burden"))
        by_stay = {own.label: cell(stays.one(own.name)) for own in TABLE}
        yield row | by_stay | common.measures(alerts, "alert_ppv", "alerts_per_true_alert")


def _at_any_threshold(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row in common.cohorts(audits):
        own = audit.at(cohort, ANALYSIS)
        aims = (f"{name}_at_{aim}" for aim in AIMS for name in ("threshold", "ppv"))
        yield row | {"AUROC, by stay": cell(own.one("auroc"))} | common.measures(own, *aims)
