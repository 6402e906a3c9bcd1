"""The replay as one offline page: the cases as JSON, and a script that draws them."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crossward.asking.subject import Subject
from crossward.cohorts.records import Records
from crossward.config.alerts import Alerts
from crossward.config.channels import Channel
from crossward.config.inputs import Outcome
from crossward.ledger import Ledger
from crossward.paths import PACKAGE
from crossward.replay.cases import Case, Shown, cases
from crossward.schemas import UNRECORDED
from crossward.store import Store

KINDS = {
    "caught": ("Caught", "An alert sounded in the {window:g} hours before onset."),
    "too_early": (
        "Missed: alerted too early",
        "Every alert before onset came more than {window:g} hours ahead of it.",
    ),
    "missed": ("Missed", "No alert sounded in time."),
    "false_alarm": ("False alarm", "An alert sounded, and there was no onset."),
    "quiet": ("Rightly quiet", "No alert sounded, and there was no onset."),
    "event": ("With an onset", "No alert can sound."),
    "no_event": ("With no onset", "No alert can sound."),
}


def page(
    store: Store,
    shown: list[Shown],
    channels: list[tuple[str, Channel]],
    simulated: list[str],
    outcome: Outcome,
    alerts: Alerts,
) -> str:
    reels = [_reel(store, own, dict(channels), alerts) for own in shown]
    sites = {
        site for own in shown for site in (*own.place.cohort.site, *own.place.design.source.site)
    }
    templates = Environment(
        loader=FileSystemLoader([PACKAGE, PACKAGE / "report"]),
        autoescape=True,
        undefined=StrictUndefined,
    )
    return templates.get_template("replay/replay.html").render(
        data={"outcome": outcome.name, "window": alerts.window, "reels": reels},
        alerts=alerts,
        mutes=any(reel["mutes"] for reel in reels),
        simulated=simulated,
        all_simulated=sites <= set(simulated),
    )


def _reel(
    store: Store, shown: Shown, channels: Mapping[str, Channel], alerts: Alerts
) -> dict[str, Any]:
    place, subject = shown.place, Subject(Records(store, shown.place), shown.scorer)
    chosen, stated = list(cases(subject, alerts)), Ledger()
    subject.rule.describe(subject.rule.rows(stated.on(subject.scored), "frozen"))
    wanted = pl.Series([case.facts["admission"] for case in chosen], dtype=pl.UInt32).implode()
    charts = subject.records.table("hours").filter(pl.col("admission").is_in(wanted)).collect()
    origin = "" if place.is_source else f"{place.design.source.name} → "
    return {
        "title": origin + place.cohort.name,
        "boundary": shown.boundary,
        "mutes": subject.rule.mute > 0,
        "model": shown.scorer.name,
        "admissions": len(subject.scored.admissions),
        "threshold": stated.rows[0].get("estimate"),
        "quiet": "Below the threshold"
        if subject.rule.consecutive == 1 == subject.rule.sign
        else "No alert",
        "whyNone": stated.rows[0].get("note"),
        "countsPastOnset": place.design.counts_past_onset,
        "cases": [_case(case, charts, channels, alerts) for case in chosen],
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
