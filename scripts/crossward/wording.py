"""How numbers and terms are put to readers."""

from collections.abc import Iterable
from dataclasses import dataclass

from crossward import catalogue
from crossward.estimates import Value
from crossward.ledger import TOO_LITTLE, Status
from crossward.metrics import GAP_PARTS, PLAIN
from crossward.questions.remedies import AT_THRESHOLD

LEAST = 11  # the smallest count of a private site that is shared
ABSENT, FEW, WITHHELD = "–", f"<{LEAST}", "withheld"
PARTS = {part.name: part.label for part in GAP_PARTS}
SCANT = (Status.TOO_LITTLE, Status.NO_SCORES, Status.FEW_ADMISSIONS, Status.FEW_EVENTS)
HIDDEN = (
    Status.WITHHELD,
    Status.FEW_OTHERS,
    Status.ABOVE_THE_REST,
    Status.BELOW_THE_REST,
    Status.LIKE_THE_REST,
)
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
    text, low, high = ("" if end is None else number(end, form or value.form) for end in ends)
    return Cell(text, low, high)


def bare(value: Value, form: str | None = None) -> Cell:
    """Without its interval."""
    whole = cell(value, form)
    return Cell(whole.text, missing=whole.missing)


def reason(value: Value) -> str:
    if value.status in SCANT:
        return TOO_LITTLE
    if value.status in HIDDEN:
        return WITHHELD
    if value.bound is not None:
        return f"at {'least' if value.status == Status.AT_LEAST else 'most'} {value.bound:.0%}"
    return FEW if value.status == Status.FEW else value.note or ABSENT


def admissions(value: Value) -> Cell:
    return _count(value.admissions, value, value.status == Status.FEW_ADMISSIONS)


def events(value: Value) -> Cell:
    return _count(value.events, value, value.status in (Status.FEW_ADMISSIONS, Status.FEW_EVENTS))


def heading(metric: str) -> str:
    return catalogue.metric(metric).label


def remedy(policy: str) -> tuple[str, str]:
    return POLICIES[AT_THRESHOLD if policy.startswith(AT_THRESHOLD) else policy]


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
    return Cell(FEW if few else WITHHELD if value.status else ABSENT, missing=True)


def _without_negative_zero(form: str) -> str:
    return f"+z{form[1:]}" if form.startswith("+") else f"z{form}"
