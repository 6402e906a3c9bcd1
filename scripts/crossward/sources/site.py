"""Any site, read into the stored tables."""

from pathlib import Path

import polars as pl

from crossward.config.channels import Channel
from crossward.config.inputs import Outcome, Site
from crossward.errors import InputError
from crossward.schemas import SCORE, SiteData
from crossward.sources import check
from crossward.sources.flow import AFTER_ONSET, KEPT, ONSET_FIRST, Flow


def read_site(
    name: str,
    site: Site,
    outcome: Outcome,
    *,
    scores: list[str],
    channels: dict[str, Channel],
    frame: pl.DataFrame | None = None,
) -> tuple[SiteData, pl.DataFrame]:
    """A resolved site's cleaned tables, and the summary of its channels before cleaning.

    A `frame` stands in for the file at the site's `path`.
    """
    if site.format == "table":
        from crossward.sources.tabular import files, reader

        sheet = None if frame is None else files.from_frame(frame, f"the data frame {name!r}")
        data = reader.read(name, site, outcome, scores, channels, sheet)
    else:
        data = _hours_that_count(name, _hourly(name, site, scores), outcome)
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
        if site.predictions and scores:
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
            ONSET_FIRST,
            admissions=(~stays).sum(),
            rows=gone.sum(),
        )
        flow.left_out(AFTER_ONSET, rows=(~before & ~gone).sum())
        number = stays.cum_sum() - 1
        hours = hours.filter(before)
        hours = hours.with_columns(admission=number.gather(hours["admission"]))
        admissions = admissions.with_columns(admission=number).filter(stays)
        admissions = admissions.with_columns(pl.col("patient").rank("dense") - 1)
    flow.kept(KEPT, admissions=admissions.height, rows=hours.height)
    return SiteData(admissions, hours, flow.table())
