"""`crossward check`: all that a run would refuse, and what it would read, without running it."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from crossward import cohorts
from crossward.config.study import Config
from crossward.jobs.plan import Plan
from crossward.schemas import ENOUGH_EVENTS, TOO_LITTLE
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
            for cohort, own in zip(design.cohorts, members, strict=True):
                events = own["onset"].count()
                remark = f": {TOO_LITTLE}" if events < ENOUGH_EVENTS else ""
                size = f"{len(own):,} admissions, {events:,} events"
                yield f"{name}: {cohort.name} has {size}{remark}"
    yield "Ready to run."
