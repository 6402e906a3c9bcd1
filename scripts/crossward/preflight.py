"""`crossward check`: all that a run would refuse, and what it would read, without running it."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from crossward import cohorts
from crossward.audit.calibration import refuse_other_scale
from crossward.config.models import CLOCK
from crossward.config.study import Config
from crossward.jobs.plan import Plan
from crossward.schemas import ENOUGH_EVENTS, SCORE, TOO_LITTLE
from crossward.sources import check
from crossward.sources.site import read_site


def preflight(config: Config) -> Iterator[str]:
    """Lines for the terminal. Counts are exact, so they are not for sharing."""
    plan, admissions, summaries = Plan(config), {}, []
    for name in config.used_sites:
        site = config.sites[name]
        if not all(Path(file).exists() for file in site.files()):
            yield f"{name}: not downloaded yet, so not checked"
            continue
        scores, channels = plan.score_columns(name), plan.channels_of(name)
        data, summary = read_site(name, site, config.outcome, scores=scores, channels=channels)
        families = (own for scorer in plan.scorers_at(name) for own in scorer.families.values())
        check.refuse_wrong_units(summary, [channel for own in families for channel in own.reads])
        for scorer in plan.scorers_at(name):
            if scorer.model.probability:
                score = data.hours[SCORE + str(scorer.model.column)].to_numpy()
                refuse_other_scale(scorer.name, name, score)
        admissions[name] = data.admissions
        summaries.append(summary)
        yield name
        for row in data.flow.to_dicts():
            counts = (f"{row[unit]:,} {unit}" for unit in ("admissions", "rows") if row[unit])
            yield f"  {row['action']}: {row['reason']} ({', '.join(counts) or 'none'})"

    if summaries:
        for row in check.compare(pl.concat(summaries)).drop_nulls("finding").to_dicts():
            yield f"{row['channel']} at {row['site']}: {row['finding']}"
    for name, design in plan.designs.items():
        if set(design.sites) <= admissions.keys():
            members = cohorts.members(design, admissions)
            models = config.models_of(name)
            for cohort, own in zip(design.cohorts, members, strict=True):
                events = own["onset"].count()
                remark = f": {TOO_LITTLE}" if events < ENOUGH_EVENTS else ""
                size = f"{len(own):,} admissions, {events:,} events"
                yield f"{name}: {cohort.name} has {size}{remark}"
            tested = (
                members[0].filter(cohorts.source_folds(design, members[0]) < 0)["onset"].count()
            )
            splits = any(
                own.fitted or own.threshold is None for n, own in models.items() if n != CLOCK
            )
            if (splits or not models) and tested < ENOUGH_EVENTS:
                yield f"{name}: {tested} test events are {TOO_LITTLE}; raise `test_share`."
    if config.outcome.horizon > config.alerts.window:
        yield (
            f"The horizon is {config.outcome.horizon:g} hours, but an alert over "
            f"{config.alerts.window:g} hours before onset counts as too early. "
            "Set `alerts.window` and `utility` to suit the outcome."
        )
    yield "Ready to run."
