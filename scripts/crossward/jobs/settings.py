"""Each rule's slice of the config: all that its result depends on, and nothing more.

A slice is the keyword arguments of the script's `main`. Snakemake reruns a job when it changes.
"""

from collections.abc import Iterable
from typing import Any

from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.jobs.fingerprint import files_fingerprint
from crossward.jobs.plan import Plan, Wildcards
from crossward.jobs.scorers import Scorer

Slice = dict[str, Any]


def ingest(plan: Plan, wildcards: Wildcards) -> Slice:
    config, name = plan.config, plan.site(wildcards)
    site = config.sites[name]
    return {
        "name": name,
        "site": site.model_copy(update={"public": False}),
        "outcome": config.outcome.model_dump(exclude={"name"}),
        "scores": plan.score_columns(name),
        "channels": list(plan.channels_of(name).items()),
        "_files": files_fingerprint(plan.own_files(name)),
    }


def features(plan: Plan, wildcards: Wildcards) -> Slice:
    name = plan.family(wildcards)
    return {"name": name, "family": _unlabelled(plan.config.all_families[name])}


def fit(plan: Plan, wildcards: Wildcards) -> Slice:
    scorer = plan.scorer(wildcards)
    return _learning(plan, scorer) | {"cross_fit": scorer.has_threshold, "repeats": [0]}


def refit(plan: Plan, wildcards: Wildcards) -> Slice:
    return fit(plan, wildcards) | {"repeats": [*range(1, plan.scorer(wildcards).repeats + 1)]}


def read_scores(plan: Plan, wildcards: Wildcards) -> Slice:
    scorer = plan.scorer(wildcards)
    return {"design": plan.designs[scorer.boundary], "column": scorer.model.column}


def leak(plan: Plan, wildcards: Wildcards) -> Slice:
    return _learning(plan, plan.scorer(wildcards)) | {"mistake": wildcards.mistake}


def update(plan: Plan, wildcards: Wildcards) -> Slice:
    scorer = plan.scorer(wildcards)
    return {
        "design": plan.designs[scorer.boundary],
        "operational": [family.provenance == "operational" for family in scorer.families.values()],
        "local_admissions": plan.config.remedies.local_admissions,
    }


def draw_updates(plan: Plan, wildcards: Wildcards) -> Slice:
    return {"design": plan.designs[plan.boundary(wildcards)]}


def describe(plan: Plan, wildcards: Wildcards) -> Slice:
    return {"design": plan.designs[plan.boundary(wildcards)]}


def probe(plan: Plan, wildcards: Wildcards) -> Slice:
    name = plan.family(wildcards)
    leaves = plan.config.leaves(name)
    return describe(plan, wildcards) | {
        "features": name,
        "families": [(leaf, _unlabelled(family)) for leaf, family in leaves.items()],
        "channels": _read_by(plan, leaves.values()),
        "resamples": plan.config.resamples,
    }


def discrimination(plan: Plan, wildcards: Wildcards) -> Slice:
    scorer = plan.scorer(wildcards)
    return _scores(plan, scorer) | {
        "depth": scorer.depth,
        "recalibrate_on": plan.config.remedies.local_admissions if scorer.calibrated else None,
    }


def thresholds(plan: Plan, wildcards: Wildcards) -> Slice:
    scorer = plan.scorer(wildcards)
    return _frozen(plan, scorer) | {
        "depth": scorer.depth,
        "alerts": plan.config.alerts if scorer.analysis == "performance" else None,
        "sweep": plan.config.sweep if scorer.repicks else None,
    }


def spread(plan: Plan, wildcards: Wildcards) -> Slice:
    scorer = plan.scorer(wildcards)
    operating = plan.config.utility, plan.config.sweep, scorer.model.threshold
    return {
        "keys": scorer.keys,
        "design": plan.designs[scorer.boundary],
        "repeats": scorer.repeats,
        "operating": operating if scorer.has_threshold else None,
    }


def leakage(plan: Plan, wildcards: Wildcards) -> Slice:
    config = plan.config
    return _scores(plan, plan.scorer(wildcards)) | {"costs": config.utility, "sweep": config.sweep}


def reweight(plan: Plan, wildcards: Wildcards) -> Slice:
    return describe(plan, wildcards) | {"settings": plan.config.reweighting}


def case_mix(plan: Plan, wildcards: Wildcards) -> Slice:
    return _frozen(plan, plan.scorer(wildcards))


def threshold_grid(plan: Plan, wildcards: Wildcards) -> Slice:
    config = plan.config
    bench = {"costs": config.utility, "alerts": config.alerts, "settings": config.remedies}
    return _scores(plan, plan.scorer(wildcards)) | bench


def remedies(plan: Plan, wildcards: Wildcards) -> Slice:
    config, scorer = plan.config, plan.scorer(wildcards)
    return threshold_grid(plan, wildcards) | {
        "given": scorer.model.threshold,
        "thorough": config.thorough,
        "recipe": {
            "column": scorer.model.column,
            "families": {name: _unlabelled(family) for name, family in scorer.families.items()},
            "channels": _read_by(plan, scorer.families.values()),
        },
    }


def gather(plan: Plan, _: Wildcards) -> Slice:
    return {
        "boundaries": [
            (name, design.cohorts[0].name, plan.config.audited_first(name))
            for name, design in plan.designs.items()
        ]
    }


def verdict(plan: Plan, _: Wildcards) -> Slice:
    families = {name: own for each in plan.scorers.values() for name, own in each.families.items()}
    provenance = {name: family.provenance for name, family in families.items()}
    return {"limits": plan.config.limits, "provenance": provenance}


def replay(plan: Plan, _: Wildcards) -> Slice:
    config = plan.config
    return {
        "shown": [(own.name, plan.designs[own.boundary]) for own in plan.replayed],
        "sites": config.used_sites,
        "simulated": [name for name in config.used_sites if config.sites[name].simulate],
        "outcome": config.outcome,
        "alerts": config.alerts,
        "channels": list(config.all_channels.items()),
    }


def report(plan: Plan, _: Wildcards) -> Slice:
    # As text, since the order of sites, models and boundaries is the order of the report.
    return {"config_json": plan.config.model_dump_json()}


def _learning(plan: Plan, scorer: Scorer) -> Slice:
    return {
        "design": plan.designs[scorer.boundary],
        "learner": scorer.model.learner,
        "_order": list(scorer.families),
    }


def _scores(plan: Plan, scorer: Scorer) -> Slice:
    return {
        "subject": {
            "keys": scorer.keys,
            "design": plan.designs[scorer.boundary],
            "resamples": plan.config.resamples,
            "chose_nothing": scorer.chose_nothing,
        }
    }


def _frozen(plan: Plan, scorer: Scorer) -> Slice:
    return _scores(plan, scorer) | {"given": scorer.model.threshold, "costs": plan.config.utility}


def _unlabelled(family: Family) -> Family:
    return family.model_copy(update={"label": None})


def _read_by(plan: Plan, families: Iterable[Family]) -> dict[str, Channel]:
    channels = plan.config.all_channels
    return {name: channels[name] for own in families for name in own.reads if name in channels}
