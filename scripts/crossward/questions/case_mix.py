"""Is the gap only that the patients differ? Shown beside the diagnosis, which it overlaps."""

from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl
from pydantic import Field

from crossward.asking.question import About, Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.records import Records
from crossward.config.alerts import Utility
from crossward.config.base import Names, Section
from crossward.config.channels import SIX_VITALS
from crossward.ledger import Ledger, Note
from crossward.metrics import SIGNED, Metric, Shown, rate
from crossward.schemas import COVARIATE, UNRECORDED
from crossward.scorers import Depth
from crossward.stats import balance
from crossward.stats.ranking import Ranking

FIRST_HOURS = 6
RARE_UNIT, MOST_UNITS = 11, 20  # smaller and further units are pooled, as the reference
ANALYSES = ("case_mix_admission", "case_mix_early")
REWEIGHTED = rate(
    "utility_reweighted", "Utility, reweighted", "Utility with the source's case mix", paired=True
)
EXPLAINED = rate("gap_explained", "Gap explained", "What that reweighting adds to utility", SIGNED)
REMAINING = rate("gap_remaining", "Gap remaining", "What it leaves of the utility gap", SIGNED)
OVERLAP = Metric(
    "propensity_auc",
    "Propensity AUC",
    "How well the covariates tell the cohorts apart",
    Shown.AS_BALANCE,
)
EFFECTIVE = Metric(
    "effective_share", "Effective sample", "Of the target, once weighted", Shown.AS_BALANCE, ".0%"
)
IMBALANCE = tuple(
    Metric(
        f"mean_smd_{when}",
        f"Imbalance {when}",
        "The mean of the covariates' SMDs",
        Shown.AS_BALANCE,
    )
    for when in ("before", "after")
)
SMD = tuple(
    Metric(
        f"smd_{when}",
        when.capitalize(),
        f"`smd_{when}:<covariate>`: its absolute standardised mean difference {when} reweighting",
        Shown.AS_BALANCE,
    )
    for when in ("before", "after")
)


class CaseMix(Section):
    """The reweighting of a target to its source's patients."""

    means: Names = SIX_VITALS
    """Channels whose mean over the first six hours is an early covariate."""
    counts: Names = Field(["WBC", "Lactate", "Creatinine", "BUN", "Platelets"])
    """Channels whose count over the first six hours is one."""
    resamples: int = Field(200, ge=20, le=2000)
    """The propensity model is refitted in each."""
    trim: float = Field(0.01, ge=0, lt=0.5)
    """Odds are cut back to this quantile, at both ends."""
    max_auc: float = Field(0.99, gt=0.5, le=1)
    """Guard: the cohorts must overlap, with a propensity AUC under this."""
    min_effective: float = Field(0.05, ge=0, lt=1)
    """Guard: the effective sample must be over this share of the target."""


def reweight(ledger: Ledger, subject: Subject, *, case_mix: CaseMix) -> None:
    """Keeps the odds that weight the target to the source, for each set of covariates."""
    sides, used = (subject.source.records, subject.records), list[str]()
    fixed = _fixed_at_admission(*(side.admissions for side in sides))
    tables = [side.admissions.select("admission", *fixed) for side in sides]
    with_early = [
        table.join(_early(side, case_mix), on="admission", how="left", maintain_order="left")
        for table, side in zip(tables, sides, strict=True)
    ]
    for analysis, covariates in zip(ANALYSES, (tables, with_early), strict=True):
        pooled = _usable([table.drop("admission") for table in covariates])
        if pooled.columns != used:  # else there is none, or nothing new to weight by
            used = pooled.columns
            rows = ledger.under(analysis=analysis, versus=sides[0].name).on(sides[1])
            rows = rows.under(
                behind=min(_fewest(side[name]) for side in covariates for name in used)
            )
            odds, failed = _odds(rows, pooled, *sides, case_mix)
            ledger.keep(analysis, odds)
            ledger.keep(f"{analysis} guard", np.array(failed))


def explain(ledger: Ledger, subject: Subject, *, utility: Utility) -> None:
    """The target's frozen utility with the source's case mix."""
    target, rule = subject.scored, subject.rule
    for analysis in ANALYSES:
        if (odds := subject.kept(REWEIGHTING, analysis)) is None:
            continue
        counts = target.weights[:, : odds.shape[1]]
        before, after = (
            rule.utility(replace(target, weights=weights), utility)
            for weights in (counts, counts * odds)
        )
        failed = str(subject.kept(REWEIGHTING, f"{analysis} guard"))
        rows = rule.rows(ledger, "frozen").withholding(Note(failed) if failed else None)
        rows = rows.under(analysis=analysis, versus=target.design.source.name).on(target)
        rows.add(REWEIGHTED, after, paired=True)
        rows.add(EXPLAINED, after - before)


def _fixed_at_admission(source: pl.DataFrame, target: pl.DataFrame) -> list[pl.Expr]:
    # A unit that only one side has defines the move; it is no covariate.
    shared = source["unit"].value_counts().join(target["unit"].value_counts(), on="unit")
    shared = shared.with_columns(least=pl.min_horizontal("count", "count_right"))
    common = shared.filter(pl.col("least") >= RARE_UNIT).sort("least", "unit", descending=True)
    units = sorted(common["unit"][:MOST_UNITS]) if len(shared) > 1 else []
    own = [name for name in source.columns if name.startswith(COVARIATE) and name in target]
    return [
        pl.col("age", "hours_in_hospital"),
        pl.when(pl.col("sex") != UNRECORDED).then(pl.col("sex") == "male").alias("male"),
        *((pl.col("unit") == unit).alias(f"unit {unit}") for unit in units),
        *(pl.col(name).name.map(lambda name: name.removeprefix(COVARIATE) + " ") for name in own),
    ]


def _early(cohort: Records, settings: CaseMix) -> pl.DataFrame:
    """One row an admission: its vitals and tests in the first hours."""
    hours = cohort.table("hours")
    held = hours.collect_schema()
    place = pl.col("hour") - pl.col("hour").min().over("admission")
    summaries = [
        *(pl.col(name).cast(pl.Float64).mean() for name in settings.means if name in held),
        *(pl.col(name).count().alias(f"{name} tests") for name in settings.counts if name in held),
    ]
    return hours.filter(place < FIRST_HOURS).group_by("admission").agg(summaries).collect()


def _usable(sides: list[pl.DataFrame]) -> pl.DataFrame:
    """Both sides' covariates, without those that a side lacks or that never vary."""
    names = [n for n in sides[0].columns if all(n in side and side[n].count() for side in sides)]
    pooled = pl.concat(side.select(names).cast(pl.Float64) for side in sides)
    varied = [name for name in names if pooled[name].drop_nulls().n_unique() > 1]
    return pooled.select(varied).fill_null(strategy="mean")


def _fewest(values: pl.Series) -> int:
    """The admissions that a covariate's mean rests on: those that differ from the commonest."""
    counts = values.drop_nulls().unique_counts()
    return int(counts.sum() - cast(int, counts.max()) or counts.sum())


def _odds(
    ledger: Ledger, pooled: pl.DataFrame, source: Records, target: Records, settings: CaseMix
) -> tuple[np.ndarray, str]:
    """With the guard that they fail, if any."""
    covariates, split = pooled.to_numpy(), len(source.admissions)
    place = np.arange(len(covariates))
    counts = np.concatenate([own.weights[:, : 1 + settings.resamples] for own in (source, target)])
    log_odds = balance.propensity(covariates, place < split, counts)
    odds = balance.trimmed_odds(log_odds[split:], counts[split:], settings.trim)

    before, after = (
        balance.standardised_differences(covariates[:split], covariates[split:], weight)
        for weight in (None, odds[:, 0])
    )
    auc = Ranking(log_odds[:, 0], place < split, place, len(place)).auroc(counts[:, :1])[0]
    effective = balance.effective_share(odds[:, 0])
    ledger.fact(OVERLAP, auc)
    ledger.fact(EFFECTIVE, effective)
    for mean, each, differences in zip(IMBALANCE, SMD, (before, after), strict=True):
        ledger.fact(mean, differences.mean())
        for name, difference in zip(pooled.columns, differences, strict=True):
            ledger.fact(each.about(name.strip()), difference)

    guards = {
        "the cohorts hardly overlap": auc < settings.max_auc,
        "the effective sample is too small": effective > settings.min_effective,
        "reweighting does not improve balance": after.mean() < before.mean(),
    }
    failed = next((f"withheld: {reason}" for reason, held in guards.items() if not held), "")
    return odds.astype(np.float32), failed


REWEIGHTING = Question(
    "reweighting",
    reweight,
    about=About.COHORT,
    depth=Depth.FULL,
    when=lambda scorer, place: not place.is_source,
    needs=Need.SOURCE,
)
CASE_MIX = Question(
    "case_mix",
    explain,
    depth=Depth.FULL,
    when=REWEIGHTING.when,
    needs=Need.RULE,
    after=(REWEIGHTING,),
)
