"""How numbers and terms are put to readers."""

from collections.abc import Iterable
from dataclasses import dataclass

from crossward.report.lookup import Value
from crossward.report.suppression import (
    BOUNDED,
    FEW,
    FEW_ADMISSIONS,
    FEW_EVENTS,
    FEW_OTHERS,
    REVEALING,
    WITHHELD,
)
from crossward.schemas import AT_THRESHOLD, TOO_LITTLE

ABSENT = "–"
PLAIN, SIGNED, PERCENT = ".3f", "+.3f", ".1%"
# Each measure's heading and number format. A gap or difference is its measure's, signed.
MEASURES = {
    "auroc": ("AUROC", PLAIN),
    "auprc": ("AUPRC", PLAIN),
    "auroc_hour_matched": ("AUROC, hour-matched", PLAIN),
    "auroc_early": ("AUROC, first 48 hours", PLAIN),
    "utility": ("Utility", PLAIN),
    "utility_early": ("Utility, first 48 hours", PLAIN),
    "utility_gain": ("Gain in utility", SIGNED),
    "utility_added": ("Gain over a new threshold alone", SIGNED),
    "scored_hours_share": ("Hours with a score", PERCENT),
    "scored_admissions_share": ("Admissions with a score", PERCENT),
    "threshold": ("Threshold", ".4g"),
    "sensitivity": ("Cases warned in time", PERCENT),
    "false_alarm_share": ("Non-cases alerted", PERCENT),
    "alerts_per_100_days": ("Alerts per 100 patient-days", ",.1f"),
    "alerted_per_case": ("Admissions alerted per case warned", ",.1f"),
    "lead_time": ("Median hours of warning", ".1f"),
    "first_alert_lead_time": ("Median hours from first alert", ".1f"),
    "early_share": ("Cases first alerted too early", PERCENT),
    "only_early_share": ("Cases alerted only too early", PERCENT),
    "brier": ("Brier score", ".4f"),
    "observed_expected": ("Observed / expected", ".2f"),
    "calibration_intercept": ("Intercept", "+.2f"),
    "calibration_slope": ("Slope", ".2f"),
    "transported_share": ("Transported share", ".2f"),
    "site_auc": ("Site AUC", PLAIN),
    "site_auc_common_precision": ("Site AUC, common precision", PLAIN),
}
PARTS = {"event_rate": "Event rate", "threshold": "Threshold", "separation": "Separation"}
# Each policy's name, and what it needs from the target.
POLICIES = {
    "frozen": ("Keep the model and its threshold", "Nothing"),
    "source_threshold": ("Use the threshold that is best at home", "Nothing"),
    "without_operational": ("Drop the operational features", "Nothing"),
    "budget": ("Set the threshold for an alert budget", "Scores, no labels"),
    "event_rate": ("Set the threshold for the local event rate", "The event rate"),
    "repicked": ("Re-pick the threshold", "Labels"),
    AT_THRESHOLD: ("Set the threshold for the limits", "Labels"),
    "reestimated": ("Re-estimate the operational part", "Labels and a fit"),
    "updated": ("Update the model", "Labels and a fit"),
}


@dataclass(frozen=True)
class Cell:
    """A number as it is printed, or in its place the reason that there is none."""

    text: str
    low: str = ""
    high: str = ""
    missing: bool = False

    @property
    def interval(self) -> str:
        return f"{self.low} to {self.high}" if self.low else ""

    def __str__(self) -> str:
        return f"{self.text} ({self.interval})" if self.low else self.text


def number(value: float, form: str = PLAIN) -> str:
    text = format(value, form if form.endswith("g") else _without_negative_zero(form))
    if "e+" in text:
        text = f"{value:,.0f}"
    return text.replace("-", "−", 1) if text.startswith("-") else text


def cell(value: Value, form: str | None = None) -> Cell:
    if value.number is None:
        return Cell(reason(value), missing=True)
    ends = (value.number, value.low, value.high)
    text, low, high = (
        "" if end is None else number(end, form or form_of(value.metric)) for end in ends
    )
    return Cell(text, low, high)


def bare(value: Value, form: str | None = None) -> Cell:
    """Without its interval."""
    whole = cell(value, form)
    return Cell(whole.text, missing=whole.missing)


def reason(value: Value) -> str:
    note = value.note or ABSENT
    if note.startswith(TOO_LITTLE):
        return TOO_LITTLE
    if note.startswith((REVEALING, FEW_OTHERS)):
        return WITHHELD
    return FEW if note == f"{WITHHELD}: {FEW}" else note.removeprefix(BOUNDED)


def is_bound(value: Value) -> bool:
    return (value.note or "").startswith(BOUNDED)


def admissions(value: Value) -> Cell:
    return _count(value.admissions, value, value.note == FEW_ADMISSIONS)


def events(value: Value) -> Cell:
    return _count(value.events, value, value.note in (FEW_ADMISSIONS, FEW_EVENTS))


def heading(metric: str) -> str:
    return MEASURES[metric][0]


def remedy(policy: str) -> tuple[str, str]:
    return POLICIES[AT_THRESHOLD if policy.startswith(AT_THRESHOLD) else policy]


def form_of(metric: str) -> str:
    if metric in MEASURES:
        return MEASURES[metric][1]
    measure, _, kind = metric.rpartition("_")
    signed = kind in ("gap", "difference", "inflation")
    return "+" + form_of(measure).lstrip("+") if signed else PLAIN


def listed(items: Iterable[str], most: int = 6) -> str:
    """As `a, b and c`; a long list ends with how many more there are."""
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_sentence(label: str) -> str:
    """A label in mid-sentence. An abbreviation keeps its capitals."""
    return label[:1].lower() + label[1:] if label[1:2].islower() else label


def hours(count: float) -> str:
    return "1 hour" if count == 1 else f"{count:g} hours"


def _count(count: int | None, value: Value, few: bool) -> Cell:
    if count is not None:
        return Cell(f"{count:,}")
    return Cell(FEW if few else WITHHELD if value.note else ABSENT, missing=True)


def _without_negative_zero(form: str) -> str:
    return f"+z{form[1:]}" if form.startswith("+") else f"z{form}"
