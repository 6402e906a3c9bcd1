"""Who is in each cohort?"""

from typing import cast

import polars as pl

from crossward.asking.question import About, Question
from crossward.asking.subject import Subject
from crossward.config.channels import SIX_VITALS
from crossward.ledger import Ledger
from crossward.metrics import PERCENT, Metric, Shown, rate

AGE = Metric("age_mean", "Age", "Mean age in years", Shown.AS_MEAN, ".1f")
AGE_SD = Metric("age_sd", "SD of age", "Its standard deviation", Shown.AS_MEAN, ".1f")
HOURS = Metric("hours_mean", "Record length, hours", "Mean hours in a record", Shown.FREELY, ".0f")
HOURS_SD = Metric("hours_sd", "SD of length", "Its standard deviation", Shown.FREELY, ".0f")
EVENT_SHARE = rate("event_share", "Event rate", "Cases, of all admissions", PERCENT)
MEAN = Metric("mean", "Mean", "`mean:<channel>`: the mean of a vital sign", Shown.AS_MEAN, ".0f")
OBSERVED = Metric(
    "vitals_observed",
    "Vitals observed per hour",
    "The share of six vital signs with a value in an hour",
    Shown.AS_MEAN,
    ".0%",
)
DAYS = Metric(
    "days_spanned", "Days covered", "From the first admission to the last", Shown.FREELY, ",.0f"
)
LEFT_OUT = Metric(
    "left_out_as_source_patients",
    "Left out, as patients of the source",
    "A target's admissions whose patient a model was fitted on",
    Shown.AS_COUNT,
    ",.0f",
)


def run(ledger: Ledger, subject: Subject) -> None:
    """Whole stored records, whichever of their hours the boundary counts."""
    cohort, rows = subject.records, ledger.under(analysis="cohort").on(subject.records)
    stored, age = cohort.table("hours"), cohort.admissions["age"]
    vitals = [name for name in SIX_VITALS if name in stored.collect_schema()]
    own = pl.col("admission").is_in(cohort.admissions["admission"].implode())
    hours = stored.select("admission", *vitals).filter(own).collect()
    length = hours["admission"].unique_counts()

    def having(*channels: str) -> int:
        return hours.filter(pl.any_horizontal(pl.col(channels).is_not_null())).n_unique("admission")

    facts = [
        (AGE, age.mean(), age.count()),
        (AGE_SD, age.std(), age.count()),
        (HOURS, length.mean(), None),
        (HOURS_SD, length.std(), None),
        (EVENT_SHARE, cohort.event.sum() / max(len(age), 1), None),
        *((MEAN.about(name), hours[name].cast(pl.Float64).mean(), having(name)) for name in vitals),
    ]
    if vitals and len(hours):
        observed = sum(hours[name].count() for name in vitals) / len(vitals) / len(hours)
        facts.append((OBSERVED, observed, having(*vitals)))
    facts.append((DAYS, cohort.days, None))
    facts.append((LEFT_OUT, len(cohort.members) - len(age) or None, None))
    for metric, value, basis in facts:
        if value is not None:
            rows.fact(metric, cast(float, value), basis=basis)


DESCRIBE = Question("describe", run, about=About.COHORT)
