"""The replay as one offline page: the cases as JSON, and a script that draws them."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crossward.config.alerts import Alerts
from crossward.config.channels import Channel
from crossward.config.inputs import Outcome
from crossward.paths import PACKAGE
from crossward.report.replay.cases import Case, Reel
from crossward.schemas import UNRECORDED

KINDS = {
    "caught": ("Caught", "An alert sounded in the {window:g} hours before onset."),
    "too_early": (
        "Missed: alerted too early",
        "Every alert before onset came more than {window:g} hours ahead of it.",
    ),
    "missed": ("Missed", "No alert sounded before onset."),
    "false_alarm": ("False alarm", "An alert sounded, and there was no onset."),
    "quiet": ("Rightly quiet", "No alert sounded, and there was no onset."),
    "event": ("With an onset", "No alert can sound."),
    "no_event": ("With no onset", "No alert can sound."),
}


def page(
    reels: list[Reel],
    hours: Mapping[str, pl.LazyFrame],
    channels: Mapping[str, Channel],
    simulated: list[str],
    outcome: Outcome,
    alerts: Alerts,
) -> str:
    charts = {site: _chosen_rows(table, site, reels) for site, table in hours.items()}
    data = {
        "outcome": outcome.name,
        "window": alerts.window,
        "reels": [_reel(reel, charts[reel.site], channels, alerts) for reel in reels],
    }
    templates = Environment(
        loader=FileSystemLoader(PACKAGE / "report"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("replay/replay.html").render(
        data=data, alerts=alerts, simulated=simulated, all_simulated=set(hours) <= set(simulated)
    )


def _chosen_rows(hours: pl.LazyFrame, site: str, reels: list[Reel]) -> pl.DataFrame:
    chosen = [case.facts["admission"] for reel in reels if reel.site == site for case in reel.cases]
    wanted = pl.col("admission").is_in(pl.Series(chosen, dtype=pl.UInt32).implode())
    return (hours.filter(wanted) if chosen else hours.clear()).collect()


def _reel(
    reel: Reel, charts: pl.DataFrame, channels: Mapping[str, Channel], alerts: Alerts
) -> dict[str, Any]:
    source = reel.design.cohorts[0].name
    return {
        "title": reel.cohort if reel.cohort == source else f"{source} → {reel.cohort}",
        "boundary": reel.design.boundary,
        "model": reel.model,
        "admissions": reel.admissions,
        "threshold": reel.threshold,
        "whyNone": reel.why_none,
        "countsPastOnset": reel.design.counts_past_onset,
        "cases": [_case(case, charts, channels, alerts) for case in reel.cases],
    }


def _case(
    case: Case, charts: pl.DataFrame, channels: Mapping[str, Channel], alerts: Alerts
) -> dict[str, Any]:
    facts, (kind, meaning) = case.facts, KINDS[case.kind]
    chart = charts.filter(pl.col("hour").is_in(case.hour.tolist()), admission=facts["admission"])
    about = [
        facts["sex"],
        facts["age"] is not None and f"age {math.floor(facts['age'])}",
        facts["unit"],
    ]
    return {
        "id": facts["id"],
        "about": [fact for fact in about if fact and fact != UNRECORDED],
        "kind": kind,
        "meaning": meaning.format(window=alerts.window),
        "among": case.among,
        "rank": case.rank,
        "onset": facts["onset"],
        "lead": None if math.isnan(case.lead) else case.lead,
        "first": int(case.hour[0]),
        "last": int(case.hour[-1]),
        "scores": _points(pl.DataFrame({"hour": case.hour, "score": case.score}), "score"),
        "above": case.above.tolist(),
        "sounded": case.sounded.tolist(),
        "channels": [
            _channel(channel.label or name, channel, points)
            for name, channel in channels.items()
            if name in chart and (points := _points(chart, name))
        ],
    }


def _channel(label: str, channel: Channel, points: list[tuple]) -> dict[str, Any]:
    # A test with no panel has a row of its own.
    panel = label if channel.panel == "other" else channel.panel.replace("_", " ").capitalize()
    return {
        "label": label,
        "unit": channel.unit,
        "panel": None if channel.panel == "vitals" else panel,
        "points": [(hour, float(f"{value:.6g}")) for hour, value in points],
    }


def _points(table: pl.DataFrame, column: str) -> list[tuple]:
    """(hour, value), where something was recorded."""
    return table.select("hour", column).filter(pl.col(column).is_finite()).rows()
