"""A memo's two explanations: why utility was lost, and the cheapest fix."""

from crossward import wording
from crossward.metrics import MATERIAL
from crossward.report.lookup import Audit, Results
from crossward.report.sections.families import losing_signal
from crossward.wording import bare, capital, cell, listed

BRIEF, ROUNDING = ".2f", 0.01


def why(results: Results, audit: Audit, verdict: dict) -> str:
    cohort = verdict["cohort"]
    parts = audit.at(cohort, "diagnosis", policy="frozen")
    causes = {
        "event_rate": _event_rates(results.outcome, audit, cohort),
        "threshold": "the threshold does not suit the scores here",
        "separation": _separation(audit, cohort),
    }
    blamed = [
        f"{capital(causes[part])}. That costs {bare(parts.one(part), BRIEF)}."
        if parts.one(part).number is not None
        else f"{capital(causes[part])}."
        for part in verdict["blamed"]
    ]
    if "separation" in verdict["blamed"]:
        blamed[-1] = f"{blamed[-1]} {losing_signal(results, verdict)}".strip()
    cost = sum(parts.one(part).number or 0 for part in verdict["blamed"])
    gap = audit.at(cohort, "performance", policy="frozen").one("utility_gap")
    if blamed and cost > (gap.number or 0) + ROUNDING:
        blamed.append("Other differences give some of that back.")
    if blamed:
        return "\n".join(blamed)
    if verdict["worse_than_home"] == "yes":
        return (
            "Unexplained: the loss is real, but none of event rate, threshold and separation "
            "is clearly to blame."
        )
    return ""


def _separation(audit: Audit, cohort: str) -> str:
    """Fewer scored hours and longer stays also cost utility at every threshold."""
    if audit.at(cohort, "performance").one("auroc_gap").side_of() > 0:
        return "even at its best threshold, the model separates cases less well here"
    return (
        "no threshold wins as much here, though AUROC is not shown to fall; "
        "look too at how often scores come, and how long stays are"
    )


def _event_rates(outcome: str, audit: Audit, target: str) -> str:
    here, home = (
        audit.move.rows.where(analysis="cohort", cohort=cohort).one("event_share")
        for cohort in (target, audit.move.source)
    )
    if here.number is None or home.number is None:
        return "the event rate differs"
    word = "rarer" if here.number < home.number else "commoner"
    return (
        f"{outcome} is {word} here, in {cell(here, '.1%')} of admissions "
        f"against {cell(home, '.1%')}"
    )


def cheapest_fix(audit: Audit, verdict: dict) -> str:
    cohort = verdict["cohort"]
    remedy, unconfirmed = verdict["remedy"], verdict["unconfirmed_remedy"]
    aim = "meet the limits" if verdict["limits"] else f"gain over {MATERIAL} in utility"
    if remedy == "frozen":
        return "None is needed to meet the limits."
    tried = audit.at(cohort, "remedy")
    if tried and not verdict["remedies_assessed"]:
        return "There are too few cases to choose a remedy and then confirm it."
    if unconfirmed:
        return (
            f"None is confirmed. One remedy ({wording.remedy(unconfirmed)[0].lower()}) seemed "
            f"to {aim} on half of the admissions, but the other half did not confirm it. "
            "The results of all are under “Diagnosis and remedies”."
        )
    if not remedy:
        return f"None of the remedies tried was shown to {aim}." if tried else ""
    before, after = (
        audit.at(cohort, "remedy_confirmation", policy=policy) for policy in ("frozen", remedy)
    )
    name, needs = wording.remedy(remedy)
    changes = [
        f"{label} from {bare(before.one(metric), form)} to {bare(after.one(metric), form)}"
        for metric, label, form in (
            ("utility", "utility goes", BRIEF),
            ("sensitivity", "cases warned", ".0%"),
            ("alerts_per_100_days", "alerts per 100 patient-days", ",.0f"),
        )
    ]
    threshold = after.one("threshold")
    return (
        f"{name}{f' (alert at {cell(threshold)})' if threshold else ''}. "
        f"Needs: {needs.lower()}."
        f" On admissions not used to choose it, {listed(changes)}."
    )
