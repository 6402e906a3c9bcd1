"""Where the utility went, and what would bring it back."""

from collections.abc import Iterator

from crossward import wording
from crossward.config.models import CLOCK
from crossward.estimates import Estimates
from crossward.metrics import MATERIAL
from crossward.report import charts
from crossward.report.blocks import Block, Figure, Row, Section, Table, section
from crossward.report.charts import Dot
from crossward.report.lookup import Audit, Results, place
from crossward.report.sections import case_mix, common, families
from crossward.report.sections.common import measures
from crossward.wording import PARTS, cell, heading, listed

ORDER = 30
SHORT = {  # for an axis
    "source_threshold": "Best threshold at home",
    "without_operational": "Drop operational features",
    "budget": "Threshold for a budget",
    "event_rate": "Threshold for the event rate",
    "repicked": "Re-pick the threshold",
    "reestimated": "Re-estimate operational part",
    "updated": "Update the model",
}


def build(results: Results) -> Section:
    audits = results.audits
    return section(
        "diagnosis",
        "Diagnosis and remedies",
        "After a move, the gap in utility is split into three parts that add up to it. This is "
        "accounting, not proof of cause. Remedies are tried, cheapest first, on admissions that "
        "they did not learn from.",
        [
            *_parts(results, audits),
            _over_the_clock(audits),
            *_remedies(results, audits),
            *_labels(audits),
            *case_mix.blocks(results),
            *families.blocks(results),
        ],
    )


def _parts(results: Results, audits: list[Audit]) -> Iterator[Block]:
    rows, points = [], []
    for audit, cohort, row in common.targets(audits):
        parts = audit.at(cohort, "diagnosis")
        gap = audit.at(cohort, policy="frozen").one("utility_gap")
        named = {"Whole gap": gap, **{label: parts.one(part) for part, label in PARTS.items()}}
        blamed = [PARTS[part] for part in _verdict(results, audit, cohort)["blamed"]]
        rows.append(
            row
            | {label: cell(value) for label, value in named.items()}
            | {"Utility at the home event rate": cell(parts.one("utility_at_source_event_rate"))}
            | {"To blame": wording.capital(listed(map(str.lower, blamed))) or wording.ABSENT}
        )
        group = f"{audit.label} at {place(cohort)}"
        points.append((audit.move.title, group, named))
    yield Figure(
        "diagnosis",
        "Where the utility went",
        "Right of the dashed line is a loss. Event rate: the same alerts are worth less where "
        "cases are rarer, although a higher threshold may win some back. Threshold: what "
        "re-picking would change if the event rates were equal. Separation: the rest, which no "
        "threshold can mend; it includes longer stays and hours with no score.",
        common.moves(audits),
        [
            charts.dots(
                title,
                "Utility lost (home less away)",
                [
                    Dot(group, label, "", value)
                    for own_title, group, named in points
                    if own_title == title and any(named.values())
                    for label, value in named.items()
                ],
                0,
                "+.2f",
            )
            for title in dict.fromkeys(title for title, *_ in points)
        ],
    )
    yield Table(
        "diagnosis",
        "The parts of the gap",
        "The three parts’ intervals hold together. A part is blamed only if its interval "
        f"excludes 0 and it exceeds {MATERIAL}.",
        "compare, verdict",
        common.moves(audits),
        rows,
        groups=1,
    )


def _over_the_clock(audits: list[Audit]) -> Table:
    rows = []
    for audit, cohort, row in common.cohorts(audits):
        own = audit.at(cohort, policy="frozen")
        clock = audit.move.rows.where(analysis="performance", model=CLOCK, cohort=cohort)
        added = audit.at(cohort, versus=CLOCK)
        rows.append(
            row
            | measures(own, "utility")
            | {
                "Of always alerting": cell(own.one("utility_always")),
                "Utility of the clock alone": cell(clock.one("utility", policy="frozen")),
                "Utility added to the clock’s": cell(added.one("utility_difference")),
                "AUROC added": cell(added.one("auroc_difference")),
            }
        )
    return Table(
        "clock",
        "What the model adds to the clock, and to always alerting",
        "The clock alerts once a stay has lasted long enough, and reads nothing of the patient. "
        "What is added is measured on admissions that are held out from both.",
        "compare",
        common.moves(audits),
        rows,
        groups=1,
    )


def _remedies(results: Results, audits: list[Audit]) -> Iterator[Block]:
    rows: list[Row] = []
    points: dict[str, list[Dot]] = {}
    for audit, cohort, first in common.cohorts(audits):
        tried = audit.at(cohort, "remedy").by("policy")
        if not any(own.one("utility") for own in tried.values()):
            continue
        verdict = _verdict(results, audit, cohort)
        status = {verdict["remedy"]: "Advised", verdict["unconfirmed_remedy"]: "Not confirmed"}
        on_grid = {  # such a threshold is scored only on the halves
            policy: audit.at(cohort, "remedy_confirmation", policy=policy)
            for policy in status
            if policy and policy not in tried
        }
        for policy, own in (tried | on_grid).items():
            name, needs = wording.remedy(policy)
            rows.append(
                first
                | {
                    "Remedy": name + " (on the confirming half)" * (policy in on_grid),
                    "Needs": needs,
                }
                | measures(own, "threshold", "utility", "utility_gain")
                | (measures(own, "utility_added") if audit.model.fitted else {})
                | measures(own, "sensitivity", "alerts_per_100_days")
                | {"Status": status.get(policy, "")}
            )
            if policy in SHORT:
                group = f"{audit.label} at {place(cohort)}"
                dot = Dot(group, SHORT[policy], "", own.one("utility_gain"))
                points.setdefault(audit.move.title, []).append(dot)
    size = results.config.remedies.local_admissions
    yield Figure(
        "remedies",
        "What each remedy gains",
        "Cheapest first. A line wholly right of the dashes is a gain, beyond chance, over "
        "keeping the model and its threshold as they are.",
        common.moves(audits),
        [
            charts.dots(title, heading("utility_gain"), own, 0, "+.2f")
            for title, own in points.items()
        ],
    )
    yield Table(
        "remedies",
        "The remedies, cheapest first",
        f"Remedies learn from a local sample of up to {size:,} admissions, and never over a third "
        "of the cohort. All are scored on the rest, so the first row differs a little from the "
        "whole cohort’s. One is advised only if half of the rest chooses it and the other half "
        "confirms it. Saved policies, with exact thresholds, are in private/policies/.",
        "remedies, verdict",
        common.moves(audits),
        rows,
        groups=2,
    )


def _labels(audits: list[Audit]) -> Iterator[Block]:
    panels, answers = [], []
    for audit, cohort, _ in common.cohorts(audits):
        if not (rows := audit.at(cohort, "learning_curve")):
            continue
        title = f"{audit.label} at {place(cohort)}"
        learnt = {policy: own for policy, own in rows.by("policy").items() if policy != "frozen"}
        lines = {SHORT[policy]: own.each("utility") for policy, own in learnt.items()}
        sizes = [value.x for line in lines.values() for value in line if value.x]
        frozen = rows.one("utility", policy="frozen").number
        if frozen is None or not sizes:
            continue
        panels.append(
            charts.curves(
                title,
                ("Labelled local admissions", "Utility"),
                lines,
                forms=(",d", "~g"),
                guides=[[(min(sizes), frozen), (max(sizes), frozen)]],
                log=(True, False),
                joined=False,
            )
        )
        answers.append(
            f"{title}. {' '.join(_needed(policy, own) for policy, own in learnt.items())}"
        )
    yield Figure(
        "learning_curve",
        "How many admissions must be labelled?",
        "Each point is one random draw of that many admissions, scored on others. The dashed line "
        "is the frozen model. The scatter shows the luck of the draw; it is no interval.",
        common.moves(audits),
        panels,
    )
    yield from answers


def _needed(policy: str, rows: Estimates) -> str:
    needed = rows.one("labels_needed")
    if not needed:
        return f"{SHORT[policy]}: {wording.reason(needed)}."
    return (
        f"{SHORT[policy]}: every draw gains over {MATERIAL} from {cell(needed, ',.0f')} labels on."
    )


def _verdict(results: Results, audit: Audit, cohort: str) -> dict:
    return next(entry for entry in results.verdicts(audit) if entry["cohort"] == cohort)
