"""Is the gap only that the patients differ? Shown beside the diagnosis, which it overlaps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.audit import thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, site_weights
from crossward.config.alerts import CaseMix, Utility
from crossward.config.boundaries import Design
from crossward.schemas import COVARIATE, UNRECORDED
from crossward.stats import balance
from crossward.stats.ranking import Ranking

FIRST_HOURS = 6
ODDS = pl.Schema(
    {
        "analysis": pl.String(),
        "cohort": pl.String(),
        "withheld": pl.String(),
        "odds": pl.List(pl.Float32),
    }
)


@dataclass(frozen=True)
class Side:
    name: str
    event: np.ndarray
    covariates: pl.DataFrame
    counts: np.ndarray


def early_covariates(hours: pl.LazyFrame, settings: CaseMix) -> pl.DataFrame:
    """One row an admission of the site: its vitals and tests in the first hours."""
    held = hours.collect_schema()
    place = pl.col("hour") - pl.col("hour").min().over("admission")
    summaries = [
        *(pl.col(name).cast(pl.Float64).mean() for name in settings.means if name in held),
        *(pl.col(name).count().alias(f"{name} tests") for name in settings.counts if name in held),
    ]
    first = hours.filter(place < FIRST_HOURS).group_by("admission").agg(summaries)
    return first.sort("admission").collect()


def reweight(
    ledger: Ledger,
    design: Design,
    admissions: Mapping[str, pl.DataFrame],
    early: Mapping[str, pl.DataFrame],
    settings: CaseMix,
) -> pl.DataFrame:
    """The odds that weight each target to the source: a row a target and set of covariates."""
    counts = site_weights(design.seed, admissions, settings.resamples)
    members = cohorts.members(design, admissions)
    found = [ODDS.to_frame()]
    for index in range(1, len(members)):
        fixed = _fixed_at_admission(members[0], members[index])
        used: list[str] = []
        for analysis in ("case_mix_admission", "case_mix_early"):
            sides = []
            for cohort, table in ((design.cohorts[i], members[i]) for i in (0, index)):
                covariates = table.select("admission", *fixed)
                if analysis == "case_mix_early":
                    covariates = covariates.join(
                        early[cohort.site], on="admission", how="left", maintain_order="left"
                    )
                event = table["onset"].is_not_null().to_numpy()
                own = counts[cohort.site][table["admission"].to_numpy()]
                sides.append(Side(cohort.name, event, covariates.drop("admission"), own))
            pooled = _usable(*sides)
            if pooled.columns != used:  # else there is none, or nothing new to weight by
                used = pooled.columns
                rows = ledger.under(analysis=analysis, versus=sides[0].name).on(sides[1])
                odds, withheld = _odds(rows, pooled, sides[0], sides[1], settings)
                row = pl.Series("odds", odds.ravel()).implode().to_frame()
                keys = {"analysis": analysis, "cohort": sides[1].name, "withheld": withheld}
                found.append(row.select(**{key: pl.lit(keys[key]) for key in keys}, odds="odds"))
    return pl.concat(table.cast(ODDS) for table in found)


def explain(
    ledger: Ledger, crossing: Crossing, odds: pl.DataFrame, threshold: float, costs: Utility
) -> None:
    """The target's frozen utility with the source's case mix, and what that leaves of the gap."""
    home = thresholds.utility(crossing.home, threshold, costs)
    targets = {target.name: target for target in crossing.targets}
    for index, (analysis, name, withheld) in enumerate(odds.drop("odds").iter_rows()):
        target = targets[name]
        weight = odds["odds"][index].to_numpy().reshape(len(target.admissions), -1)
        counts = target.weights[:, : weight.shape[1]]
        before, after = (
            thresholds.utility(replace(target, weights=weights), threshold, costs)
            for weights in (counts, counts * weight)
        )
        rows = thresholds.at(ledger, "frozen", threshold).withholding(withheld)
        rows = rows.under(analysis=analysis, versus=crossing.home.name).on(target)
        rows.add("utility_reweighted", after)
        rows.add("gap_explained", after - before)
        basis = min(crossing.home.event.sum(), target.event.sum())
        rows.add("gap_remaining", home[: len(after)] - after, basis=basis)


def _fixed_at_admission(source: pl.DataFrame, target: pl.DataFrame) -> list[pl.Expr]:
    # A unit that only one side has defines the move; it is no covariate.
    units = sorted(set(source["unit"]) & set(target["unit"]))
    own = [name for name in source.columns if name.startswith(COVARIATE) and name in target]
    return [
        pl.col("age", "hours_in_hospital"),
        pl.when(pl.col("sex") != UNRECORDED).then(pl.col("sex") == "male").alias("male"),
        *((pl.col("unit") == unit).alias(f"unit {unit}") for unit in units if len(units) > 1),
        *(pl.col(name).name.map(lambda name: name.removeprefix(COVARIATE) + " ") for name in own),
    ]


def _usable(source: Side, target: Side) -> pl.DataFrame:
    """Both sides' covariates, without those that a side lacks or that never vary."""
    sides = source.covariates, target.covariates
    names = [n for n in sides[0].columns if all(n in side and side[n].count() for side in sides)]
    pooled = pl.concat(side.select(names).cast(pl.Float64) for side in sides)
    varied = [name for name in names if pooled[name].drop_nulls().n_unique() > 1]
    return pooled.select(varied).fill_null(strategy="mean")


def _odds(
    ledger: Ledger, pooled: pl.DataFrame, source: Side, target: Side, settings: CaseMix
) -> tuple[np.ndarray, str | None]:
    covariates, split = pooled.to_numpy(), len(source.event)
    place = np.arange(len(covariates))
    counts = np.concatenate([source.counts, target.counts])
    log_odds = balance.propensity(covariates, place < split, counts)
    odds = balance.trimmed_odds(log_odds[split:], target.counts, settings.trim)

    before, after = (
        balance.standardised_differences(covariates[:split], covariates[split:], weight)
        for weight in (None, odds[:, 0])
    )
    auc = Ranking(log_odds[:, 0], place < split, place, len(place)).auroc(counts[:, :1])[0]
    effective = balance.effective_share(odds[:, 0])
    ledger.fact("propensity_auc", auc)
    ledger.fact("effective_share", effective)
    for stage, differences in (("before", before), ("after", after)):
        ledger.fact(f"mean_smd_{stage}", differences.mean())
        for name, difference in zip(pooled.columns, differences, strict=True):
            ledger.fact(f"smd_{stage}:{name.strip()}", difference)

    guards = {
        "the cohorts hardly overlap": auc < settings.max_auc,
        "the effective sample is too small": effective > settings.min_effective,
        "reweighting does not improve balance": after.mean() < before.mean(),
    }
    failed = next((f"withheld: {reason}" for reason, held in guards.items() if not held), None)
    return odds.astype(np.float32), failed
