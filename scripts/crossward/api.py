"""Crossward in a notebook, on the same code as the workflow's rules. See docs/python.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from crossward.audit import case_mix, evaluation, thresholds, verdict
from crossward.audit.contrasts import contrasts
from crossward.audit.describe import describe
from crossward.audit.ledger import Ledger
from crossward.audit.remedies import Bench
from crossward.audit.scored import crossing
from crossward.config.alerts import Limits
from crossward.config.load import validated
from crossward.config.study import Config
from crossward.errors import InputError
from crossward.jobs.plan import Plan
from crossward.models.policy import Policy
from crossward.models.scoring import cohort_hours, read_off
from crossward.schemas import SCORE, SiteData
from crossward.sources.check import refuse_wrong_units
from crossward.sources.site import read_site


def audit(frames: Any, *, curves: bool = False, **config: Any) -> pl.DataFrame:
    """The estimates for given scores, with no small count suppressed.

    `frames` is a data frame, or a map from site names to data frames. The other arguments are the
    config's keys. With `curves`, the curves come too, as the rows that have an `x`.
    """
    frames = frames if isinstance(frames, Mapping) else {"site": frames}
    given = config.pop("sites", {})
    sites = {name: {"path": name} | given.get(name, {}) for name in frames}
    plan = Plan(validated({"name": "notebook", "sites": sites} | config, "audit()"))
    if any(model.kind != "given" for model in plan.config.models.values()) or plan.config.thorough:
        raise InputError("audit() takes given scores. For fits or `thorough`, use `crossward run`.")
    data = {
        name: read_site(
            name,
            plan.config.sites[name],
            plan.config.outcome,
            scores=plan.score_columns(name),
            channels=plan.channels_of(name),
            frame=pl.DataFrame(frames[name]),
        )[0]
        for name in plan.config.used_sites
    }
    table = pl.concat(_boundary(plan, name, data) for name in plan.designs).drop("draws")
    return table if curves else table.filter(pl.col("x").is_null()).drop("x")


def verdicts(estimates: pl.DataFrame, **limits: float) -> list[dict[str, Any]]:
    """The entries of `verdicts.json`. The other arguments are the config's `limits`."""
    return verdict.verdicts(estimates, Limits(**limits), {})


def apply(
    policy: str | Path, frame: Any, *, threshold: float | None = None, **site: Any
) -> pl.DataFrame:
    """Each hour's score and alert under a saved policy. The other arguments are a site's keys."""
    saved = Policy.model_validate_json(Path(policy).read_bytes())
    if threshold is not None:
        saved = saved.model_copy(update={"threshold": threshold})
    recipe = saved.recipe
    config: Config = validated(
        {
            "name": "notebook",
            "sites": {"new": {"path": "new"} | site},
            "models": {"clock": {"kind": "rule", "rule": "clock"}},
        },
        "apply()",
    )
    own = config.sites["new"]
    if unmapped := [name for name in recipe.channels if name not in own.columns.channels]:
        raise InputError(
            f"The model reads {', '.join(unmapped)}. Map each under `columns.channels`; "
            "give an empty column for one that is never recorded."
        )
    no_outcome = own.columns.model_copy(update={"onset": "no onset", "label": None})
    data, summary = read_site(
        "new",
        own.model_copy(update={"columns": no_outcome}),
        config.outcome,
        scores=[recipe.column] if recipe.column else [],
        channels=recipe.channels,
        frame=pl.DataFrame(frame).with_columns(pl.lit(None, pl.String).alias("no onset")),
    )
    refuse_wrong_units(summary, list(recipe.channels))
    return saved.apply(data)


def _boundary(plan: Plan, name: str, data: dict[str, SiteData]) -> pl.DataFrame:
    config, design, ledger = plan.config, plan.designs[name], Ledger().under(boundary=name)
    admissions = {site: data[site].admissions for site in design.sites}
    hours = {site: data[site].hours for site in design.sites}
    describe(ledger, design, admissions, {site: own.lazy() for site, own in hours.items()})
    early = {site: case_mix.early_covariates(hours[site].lazy(), config.case_mix) for site in hours}
    odds = case_mix.reweight(ledger, design, admissions, early, config.reweighting)
    sides = cohort_hours(design, admissions, hours)

    for scorer in (scorer for scorer in plan.scorers.values() if scorer.boundary == name):
        model, rows = scorer.model, ledger.under(**scorer.keys)
        column = SCORE + model.column if model.column else "hour"
        scores = read_off(sides, {site: own[column] for site, own in hours.items()})
        both = crossing(
            design, admissions, scores, config.resamples, chose_nothing=scorer.chose_nothing
        )
        recalibrate_on = config.remedies.local_admissions if scorer.calibrated else None
        sweep = config.sweep if scorer.repicks else None
        evaluation.without_threshold(rows, both, scorer.depth, recalibrate_on)
        evaluation.at_threshold(
            rows, both, scorer.depth, model.threshold, config.utility, config.alerts, sweep
        )
        if scorer.depth == "full":
            frozen = thresholds.frozen(both, model.threshold, config.utility)
            case_mix.explain(rows, both, odds, frozen, config.utility)
            bench = Bench(both, config.utility, config.alerts, config.remedies)
            for target in bench.targets:
                bench.evaluate(rows, target, bench.from_scores(target, frozen))
                bench.evaluate_grid(rows, target)
    table = ledger.table()
    return pl.concat([table, contrasts(table, design.cohorts[0].name, config.audited_first(name))])
