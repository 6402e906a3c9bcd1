"""What the alerts mean for staff and patients, and for whom most."""

from collections.abc import Iterator

from crossward import wording
from crossward.compare.findings import against_the_rest
from crossward.estimates import Estimates
from crossward.questions.measures import MEASURES
from crossward.report import charts, terms
from crossward.report.blocks import Figure, Row, Section, Table, section
from crossward.report.charts import Dot, Spec
from crossward.report.lookup import Audit, Results
from crossward.report.sections import common
from crossward.report.sections.common import counts, measures
from crossward.report.sections.timing import TIMING
from crossward.wording import capital, heading

ORDER = 50
COMPARED = ("sensitivity", "false_alarm_share")
MOST_UNFOLDED = 100
ELSEWHERE = (*COMPARED, *TIMING, "alert_ppv", "alerts_per_true_alert")
AMOUNTS = [*COMPARED, *(own.name for own in MEASURES if own.name not in ELSEWHERE)]


def build(results: Results) -> Section:
    audits = results.audits
    moves, groups = common.moves(audits), list(_rows(audits))
    overall = [
        (row, audit.at(cohort, "burden", policy=policy))
        for audit, cohort, row, policy in common.tiers(audits)
    ]
    overall += [
        (row | {"At": f"{row['At']}, scored stays only"}, own)
        for audit, cohort, row in common.cohorts(audits)
        if (own := audit.at(cohort, "scored_only"))
    ]
    overall.sort(
        key=lambda entry: [own.title for own in audits].index(str(entry[0][common.SUBJECT]))
    )
    return section(
        "burden",
        "Alarm burden",
        f"A case is an admission with {results.outcome}. It is warned in time if an alert sounds "
        f"{terms.in_time(results)}. All figures here are at the frozen threshold.",
        [
            Table(
                "burden",
                "Alerts and warnings",
                "“Non-cases alerted” is the share of the other admissions with at least one alert. "
                "A stay with no score counts as one with no alert.",
                "alerts",
                moves,
                [
                    row | counts(own, "sensitivity") | measures(own, *AMOUNTS)
                    for row, own in overall
                ],
                groups=1,
            ),
            Figure(
                "subgroups",
                "Warnings and false alarms by group",
                "A group fares worse if it lies further left in cases warned, or further right in "
                "non-cases alerted. Wide lines mean few admissions.",
                moves,
                [
                    _panel(audit, batch, metric)
                    for audit in audits
                    for batch in common.batches(audit.move)
                    for metric in COMPARED
                ],
                folded=len(groups) > MOST_UNFOLDED,
            ),
            Table(
                "subgroups",
                "Every group",
                "A group is flagged where it differs from the rest of its cohort, by intervals "
                "that allow for the number of groups compared in that column of the data. "
                "A unit has the time spent and the alerts fired in it, and the onsets in it.",
                "ranking, alerts",
                moves,
                groups,
                groups=2,
                folded=True,
            ),
        ],
    )


def group_label(subgroup: str) -> str:
    column, _, level = subgroup.partition("=")
    plain = column == "sex" and level in ("female", "male")
    return level if plain else f"{column.replace('_', ' ')} {level}"


def flag(rows: Estimates, subgroup: str) -> list[str]:
    """How a group fares worse than the rest, and whether that could not be told."""
    warned, alerted = (against_the_rest(rows, subgroup, metric) for metric in COMPARED)
    flags = {
        "Fewer cases warned than the rest": warned == -1,
        "More non-cases alerted than the rest": alerted == 1,
        "Too few cases to compare": warned is None,
    }
    return [words for words, raised in flags.items() if raised]


def _groups(audit: Audit, cohort: str) -> list[str]:
    names = [name for name in audit.at(cohort, "burden").by("subgroup") if name != "all"]
    columns = [name.partition("=")[0] for name in names]
    return sorted(names, key=lambda name: columns.index(name.partition("=")[0]))


def _panel(audit: Audit, cohorts: list[str], metric: str) -> Spec | None:
    points = []
    for cohort in cohorts:
        rows = audit.at(cohort, "burden", policy="frozen")
        for name in _groups(audit, cohort):
            column, _, level = name.partition("=")
            group = capital(column.replace("_", " "))
            points.append(
                Dot(group, level, audit.move.label(cohort), rows.one(metric, subgroup=name))
            )
    return charts.dots(audit.title, heading(metric), points, form=".0%")


def _rows(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row in common.cohorts(audits):
        for name in _groups(audit, cohort):
            own, burden = (audit.at(cohort, of, subgroup=name) for of in ("performance", "burden"))
            utility = own.one("utility")
            yield row | {
                "Group": capital(group_label(name)),
                "Admissions": wording.admissions(utility),
                "Cases": wording.events(utility),
                "AUROC": wording.cell(own.one("auroc")),
                "Utility": wording.cell(utility),
                **{
                    heading(metric): wording.cell(burden.one(metric))
                    for metric in (*COMPARED, "alerts_per_100_days")
                },
                "Flag": capital("; ".join(flag(burden, name)).lower()),
            }
