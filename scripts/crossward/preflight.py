"""`crossward check`: all that a run would refuse, and what it would read, without running it."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from crossward.cohorts.membership import enrol
from crossward.cohorts.records import Records
from crossward.cohorts.splits import TEST
from crossward.config.families import Family
from crossward.config.learners import Estimator
from crossward.config.models import CLOCK
from crossward.config.study import Config
from crossward.features.build import build
from crossward.ledger import ENOUGH_EVENTS, TOO_LITTLE
from crossward.models import estimators
from crossward.plan import Plan
from crossward.questions.calibration import refuse_other_scale
from crossward.schemas import SCORE
from crossward.sources import check
from crossward.sources.site import read_site
from crossward.store import Store, save_site


def preflight(config: Config) -> Iterator[str]:
    """Lines for the terminal. Counts are exact, so they are not for sharing."""
    plan, store, summaries = Plan(config), Store(), {}
    for _, scorer in plan.audited:
        if isinstance(scorer.learner, Estimator):
            estimators.made(scorer.learner, config.seed)
    for name in config.used_sites:
        site = config.sites[name]
        if not all(Path(file).exists() for file in site.files()):
            yield f"{name}: not downloaded yet, so not checked"
            continue
        scores, channels = plan.score_columns(name), plan.channels_of(name)
        data, summary = read_site(name, site, config.outcome, scores=scores, channels=channels)
        families = (own for scorer in plan.scorers_at(name) for _, own in scorer.families)
        check.refuse_wrong_units(summary, [channel for own in families for channel in own.reads])
        for scorer in plan.scorers_at(name):
            if scorer.probability and scorer.column:
                score = data.hours[SCORE + scorer.column].to_numpy()
                refuse_other_scale(str(scorer.name), name, score)
        features = (
            f for own in plan.scorers_at(name) for _, ff in own.families for f in ff.features
        )
        for feature in {repr(own): own for own in features if own.function}.values():
            build(
                data.hours, data.admissions, Family(provenance="context", features=[feature]), name
            )
        save_site(store, name, vars(data))
        summaries[name] = summary
        yield name
        for row in data.flow.to_dicts():
            if row["action"] == "caution":
                yield f"  caution: {row['reason']}"
                continue
            counts = (f"{row[unit]:,} {unit}" for unit in ("admissions", "rows") if row[unit])
            yield f"  {row['action']}: {row['reason']} ({', '.join(counts) or 'none'})"

    if summaries:
        for row in check.compare(pl.concat(summaries.values())).drop_nulls("finding").to_dicts():
            yield f"{row['channel']} at {row['site']}: {row['finding']}"
    for name, places in plan.places.items():
        if not set(config.all_boundaries[name].sites) <= summaries.keys():
            continue
        for place in places:
            enrol(store, place)
            event = Records(store, place).event
            remark = f": {TOO_LITTLE}" if event.sum() < ENOUGH_EVENTS else ""
            size = f"{len(event):,} admissions, {event.sum():,} events"
            yield f"{name}: {place.cohort.name} has {size}{remark}"
        tested = Records(store, places[0]).admissions.filter(fold=TEST)["onset"].count()
        splits = any(not own.chose_nothing for own in plan.scorers[name] if own.name != CLOCK)
        if splits and tested < ENOUGH_EVENTS:
            yield f"{name}: {tested} test events are {TOO_LITTLE}; raise `test_share`."
    yield "Ready to run."
