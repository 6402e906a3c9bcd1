"""Any site, read into the stored tables."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from crossward.config.channels import Channel
from crossward.config.inputs import File, Outcome, Site
from crossward.errors import InputError
from crossward.schemas import GIVEN_SCORES, SCORE, TRANSFERS, SiteData
from crossward.sources import check
from crossward.sources.flow import AFTER_ONSET, KEPT, NO_OUTCOMES, ON_ARRIVAL, Flow


def read_site(
    name: str,
    site: Site,
    outcome: Outcome,
    *,
    scores: list[str],
    channels: dict[str, Channel],
    frame: pl.DataFrame | None = None,
    labelled: bool = True,
) -> tuple[SiteData, pl.DataFrame]:
    """A resolved site's cleaned tables, and the summary of its channels before cleaning.

    A `frame` stands in for the file at the site's `path`. Unless `labelled`, no outcome is read,
    and no admission has an onset.
    """
    if labelled and site.outcomes and not site.columns.has_outcomes:
        raise InputError(f"Site {name} has `outcomes`. Map their `onset` under `columns`.")
    labelled = labelled and site.columns.has_outcomes
    if site.format == "table":
        from crossward.sources.tabular import files, reader

        sheet = None if frame is None else files.from_frame(frame, f"the data frame {name!r}")
        data = reader.read(
            name, site, outcome, scores=scores, channels=channels, sheet=sheet, labelled=labelled
        )
    else:
        data = _hourly(name, site, scores)
        if not labelled:
            blank = pl.lit(None, pl.Float64)
            data = replace(data, admissions=data.admissions.with_columns(onset=blank))
        data = _hours_that_count(name, data, outcome)
        data = replace(data, scores=_on_the_hour(data.hours, scores), transfers=_unmoved(data))
    if not site.columns.has_outcomes:
        flow = Flow(name, data.flow)
        flow.caution(NO_OUTCOMES)
        data = replace(data, flow=flow.table())
    return check.cleaned(name, data, channels), check.summarise(name, data, channels)


def _hourly(name: str, site: Site, scores: list[str]) -> SiteData:
    """A site that comes as whole hours, with every hour of each record."""
    if site.simulate:
        from crossward.sources.simulator import simulate

        data = simulate(site.simulate, name)
    else:
        from crossward.sources import physionet, predictions

        path, subfolder = site.records()
        data = physionet.read(path, name, subfolder)
        if isinstance(site.predictions, File) and scores:
            names = {SCORE + score: site.columns.scores.get(score) or score for score in scores}
            data = predictions.paired(data, Path(site.predictions.path), names)
    for score in scores:
        if SCORE + score not in data.hours:
            fix = "Audit that model elsewhere." if site.simulate else "Name its `predictions`."
            raise InputError(f"Site {name} has no scores named {score!r}. {fix}")
    return data


def _hours_that_count(name: str, data: SiteData, outcome: Outcome) -> SiteData:
    flow = Flow(name, data.flow.filter(pl.col("action") != "kept"))
    admissions, hours = data.admissions, data.hours
    if outcome.after_onset == "exclude":
        before = (hours["hour"] < admissions["onset"].gather(hours["admission"])).fill_null(True)
        stays = admissions["admission"].is_in(hours["admission"].filter(before).unique().implode())
        gone = (~stays).gather(hours["admission"])
        flow.left_out(
            ON_ARRIVAL,
            admissions=(~stays).sum(),
            rows=gone.sum(),
            cases=True,
        )
        flow.left_out(AFTER_ONSET, rows=(~before & ~gone).sum(), cases=True)
        number = stays.cum_sum() - 1
        hours = hours.filter(before)
        hours = hours.with_columns(admission=number.gather(hours["admission"]))
        admissions = admissions.with_columns(admission=number).filter(stays)
        admissions = admissions.with_columns(pl.col("patient").rank("dense") - 1)
    flow.kept(KEPT, admissions=admissions.height, rows=hours.height)
    return SiteData(admissions, hours, flow.table())


def _on_the_hour(hours: pl.DataFrame, scores: list[str]) -> pl.DataFrame:
    given = (
        hours.select("admission", column=pl.lit(name), time="hour", score=SCORE + name)
        .drop_nulls()
        .cast(GIVEN_SCORES)
        for name in sorted(scores)
    )
    return pl.concat([GIVEN_SCORES.to_frame(), *given])


def _unmoved(data: SiteData) -> pl.DataFrame:
    return data.admissions.select("admission", time=0, unit="unit").cast(TRANSFERS)
