"""The workflow's steps in one process and in memory, for the Python API."""

from collections.abc import Mapping

import polars as pl

from crossward.asking import freezing
from crossward.asking.tasks import ask
from crossward.cohorts.membership import enrol
from crossward.cohorts.places import Place
from crossward.compare.gather import gather
from crossward.models import scoring
from crossward.models.saved import build
from crossward.plan import Plan
from crossward.scorers import Scorer
from crossward.sources.check import refuse_wrong_units
from crossward.sources.site import read_site
from crossward.store import ESTIMATES, FEATURES, Store, save_site, slug


def scored(plan: Plan, frames: Mapping[str, pl.DataFrame]) -> Store:
    """All that questions read. A site with no frame is read as the config says."""
    store, config = Store(), plan.config
    for site in config.used_sites:
        data, channels = read_site(
            site,
            config.sites[site],
            config.outcome,
            scores=plan.score_columns(site),
            channels=plan.channels_of(site),
            frame=frames.get(site),
        )
        save_site(store, site, vars(data) | {"channels": channels})
        for name, family in {n: f for s in plan.scorers_at(site) for n, f in s.families}.items():
            refuse_wrong_units(channels, family.reads)
            features = build(data.hours, data.admissions, family, name)
            store.save(FEATURES.format(site=slug(site), family=slug(name)), features)
    for place, scorers in plan.by_folder.values():
        enrol(store, place)
        for batch in dict.fromkeys(own.batch for own in scorers):
            _score(store, plan, place, [own for own in scorers if own.batch == batch])
    return store


def estimates(plan: Plan, store: Store) -> pl.DataFrame:
    for task in plan.tasks:
        ask(store, task, task.settings(plan.config))
    gather(store, plan.comparisons)
    return pl.DataFrame(store.load(ESTIMATES).collect())


def _score(store: Store, plan: Plan, place: Place, batch: list[Scorer]) -> None:
    if not place.is_source:
        return scoring.score(store, place, batch) if batch[0].learner else None
    for own in batch:
        if own.learner:
            families = list(dict(own.families))
            scoring.fit(store, place, own.key, families, own.learner, own.has_rule)
    if ruled := [own for own in batch if own.has_rule]:
        given = freezing.as_given(plan.config, ruled)
        freezing.freeze(store, place, ruled, given, plan.config.utility)
