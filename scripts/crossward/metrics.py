"""What a metric is, and the metrics that several modules share. A question declares its own."""

from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum

PLAIN, SIGNED, PERCENT = ".3f", "+.3f", ".1%"
CHANCE = 0.5  # of an AUROC
MATERIAL = 0.02  # a smaller change in utility or AUROC is not blamed, and not advised


class Shown(Enum):
    """When a private site's figure may be shared. None is, of fewer than 11 admissions."""

    FREELY = "Shared: it reads no outcome"
    AS_RATE = "A rate: withheld with 1 to 10 cases or non-cases"
    AS_SHARE = "As a rate; as a bound where it stands for 1 to 10 admissions"
    AS_MEDIAN = "As a rate, where it has an interval"
    AS_MEAN = "Withheld where 1 to 10 admissions have a value"
    AS_COUNT = "Withheld from 1 to 10"
    AS_BALANCE = "Withheld with all of its analysis, where any could give a small count"
    AS_BIN = "As a rate, in a curve that never hides one bin alone"
    AS_HISTOGRAM = "As a rate, in bins joined until each holds 11 admissions' hours"


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    counts: str  # what it counts, for the docs
    shown: Shown
    form: str = PLAIN
    _: KW_ONLY
    paired: bool = False  # its draws are stored, so that it has gaps and differences
    ranks: bool = False  # it sees only scored hours, so models with other gaps are not compared
    early: bool = False  # its events are some of the cohort's, so their count is not shared
    reveals: tuple["Metric", ...] = ()  # the shares whose counts follow from it
    near: tuple["Metric", ...] = ()  # shares that count the same admissions, and a few more or less
    of: "Metric | None" = None  # for a difference, what it is a difference in
    only_in: str | None = None  # its analysis, where another metric has the same name

    def derived(self, kind: str) -> "Metric":
        """A `gap` or a `difference` in this metric."""
        return Metric(
            f"{self.name}_{kind}",
            f"{self.label} {kind}",
            self.counts,
            Shown.AS_RATE,
            "+" + self.form.lstrip("+"),
            ranks=self.ranks,
            early=self.early,
            of=self,
        )

    def about(self, subject: str) -> "Metric":
        """For a metric with one value for each channel or covariate: `mean:HR`."""
        return replace(self, name=f"{self.name}:{subject}")


def rate(name: str, label: str, counts: str, form: str = PLAIN, **more: object) -> Metric:
    """The usual kind of metric: one that reads outcomes, and stands for no count."""
    return Metric(name, label, counts, Shown.AS_RATE, form, **more)  # type: ignore[arg-type]


AUROC = rate(
    "auroc",
    "AUROC",
    "How often a scored hour within the horizon of an onset outranks another scored hour",
    paired=True,
    ranks=True,
)
TRANSPORTED_SHARE = rate(
    "transported_share",
    "Transported share",
    "(AUROC away − 0.5) / (AUROC at home − 0.5)",
    ".2f",
    of=AUROC,
)
THRESHOLD = rate("threshold", "Threshold", "The score from which the rule alerts", ".4g")
UTILITY = rate(
    "utility", "Utility", "What the alerts win: 0 for none, and 1 for the best", paired=True
)
OVER_ALWAYS = rate(
    "utility_over_always",
    "Utility over always alerting",
    "Utility, less that of an alert for everyone in every hour",
    SIGNED,
)
GAIN = rate("utility_gain", "Gain in utility", "Utility, less that of the frozen rule", SIGNED)
GAP_PARTS = tuple(
    rate(name, label, f"The part of the utility gap that {counts}", SIGNED, only_in="diagnosis")
    for name, label, counts in (
        ("event_rate", "Event rate", "goes when both sides are restated at one event rate"),
        ("threshold", "Threshold", "then goes when both sides re-pick their threshold"),
        ("separation", "Separation", "is left at each side's best threshold"),
    )
)
AT_SOURCE_RATE = rate(
    "utility_at_source_event_rate",
    "Utility at the home event rate",
    "The target's utility, were events as common as at the source",
)
