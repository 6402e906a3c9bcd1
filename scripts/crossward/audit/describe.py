"""Who is in each cohort?"""

from collections.abc import Mapping
from typing import cast

import polars as pl

from crossward import cohorts
from crossward.audit.ledger import Ledger
from crossward.config.alerts import SIX_VITALS
from crossward.config.boundaries import Design


def describe(
    ledger: Ledger,
    design: Design,
    admissions: Mapping[str, pl.DataFrame],
    hours: Mapping[str, pl.LazyFrame],
) -> None:
    """Whole stored records, whichever of their hours the boundary counts."""
    for cohort, members in zip(design.cohorts, cohorts.members(design, admissions), strict=True):
        vitals = [name for name in SIX_VITALS if name in hours[cohort.site].collect_schema()]
        own = (
            hours[cohort.site]
            .select("admission", *vitals)
            .filter(pl.col("admission").is_in(members["admission"].implode()))
            .collect()
        )
        length = own["admission"].unique_counts()
        events = members["onset"].count()
        facts = {
            "age_mean": members["age"].mean(),
            "age_sd": members["age"].std(),
            "hours_mean": length.mean(),
            "hours_sd": length.std(),
            "event_share": events / max(len(members), 1),
            **{f"mean:{name}": own[name].cast(pl.Float64).mean() for name in vitals},
        }
        if vitals and len(own):
            facts["vitals_observed"] = sum(own[n].count() for n in vitals) / len(vitals) / len(own)
        if shared := len(cohorts.selected(cohort, admissions[cohort.site])) - len(members):
            facts["left_out_as_source_patients"] = shared
        rows = ledger.under(
            analysis="cohort", cohort=cohort.name, admissions=len(members), events=events
        )
        for metric, value in facts.items():
            if value is not None:
                rows.fact(metric, cast(float, value))
