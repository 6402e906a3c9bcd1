"""The run's results as they may be shared. Every table, figure and sentence reads only this."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Self

import polars as pl

from crossward.config.study import Config
from crossward.report.suppression import (
    FEW,
    FEW_ADMISSIONS,
    MASKED,
    SMALL_CELL,
    WITHHELD,
    Row,
    small,
    suppress,
)
from crossward.schemas import TOO_LITTLE
from crossward.sources import check
from crossward.sources.flow import AFTER_ONSET

FORMAT = 1  # of the files in a results folder


@dataclass(frozen=True)
class Shareable:
    config: Config
    estimates: pl.DataFrame  # and curves
    verdicts: list[Row]
    flow: list[Row]  # counts are text here and in `channels`
    channels: list[Row]
    record: Row

    @classmethod
    def of(
        cls,
        config: Config,
        estimates: pl.DataFrame,
        verdicts: list[Row],
        flow: pl.DataFrame,
        channels: pl.DataFrame,
        digests: list[Row],
        versions: dict[str, str],
    ) -> Self:
        named = {entry[key] for entry in verdicts for key in ("remedy", "unconfirmed_remedy")}
        estimates = suppress(estimates, config, named)
        record = {
            "format": FORMAT,
            "config": _masked(config),
            "versions": versions,
            "inputs": digests,
        }
        return cls(
            config,
            estimates,
            [_verdict(entry, estimates, config) for entry in verdicts],
            [step for site in config.used_sites for step in _flow(flow, site, estimates, config)],
            [_channel(row, config) for row in check.compare(channels).to_dicts()],
            record,
        )


def _verdict(entry: Row, estimates: pl.DataFrame, config: Config) -> Row:
    """Nothing is said of a small cell, or of a comparison with one."""
    cohorts = config.all_boundaries[entry["boundary"]].cohorts
    if all(config.is_open(cohort.site) for cohort in cohorts):
        return entry
    rows = estimates.filter(
        analysis="performance",
        policy="frozen",
        metric="utility",
        boundary=entry["boundary"],
        model=entry["model"],
    )
    notes = {(c, s): note for c, s, note in rows.select("cohort", "subgroup", "note").rows()}

    def is_small(cohort: str, subgroup: str = "all") -> bool:
        return notes.get((cohort, subgroup), FEW_ADMISSIONS) in SMALL_CELL

    def unsaid(judged: Row, keep: tuple[str, ...]) -> Row:
        empty = {
            key: value if key in keep else type(value)() if isinstance(value, list | dict) else None
            for key, value in judged.items()
        }
        return empty | {"verdict": TOO_LITTLE if judged["verdict"] == TOO_LITTLE else WITHHELD}

    if is_small(entry["cohort"]):
        return unsaid(entry, ("boundary", "model", "cohort"))
    units = {}
    for unit in entry["units"]:
        subgroup = f"unit={unit['unit']}"
        if (entry["cohort"], subgroup) not in notes:
            unit = unit | {"unit": MASKED}
        units[unit["unit"]] = (
            unsaid(unit, ("unit",)) if is_small(entry["cohort"], subgroup) else unit
        )
    entry = entry | {"units": list(units.values())}
    if is_small(cohorts[0].name):
        entry |= {"blamed": [], "worse_than_home": None, "families_losing_signal": []}
    return entry


def _flow(flow: pl.DataFrame, site: str, estimates: pl.DataFrame, config: Config) -> list[Row]:
    """What was read, less what was left out, was kept: so a small step hides what was read."""
    steps, closed = flow.filter(site=site).to_dicts(), not config.is_open(site)
    notes = {
        note
        for boundary, name, note in estimates.filter(analysis="cohort", metric="event_share")
        .select("boundary", "cohort", "note")
        .rows()
        for cohort in config.all_boundaries[boundary].cohorts
        if (cohort.site, cohort.name) == (site, name)
    }

    def rests_on_few(step: Row) -> bool:
        counts_cases = step["reason"] == AFTER_ONSET and not notes.isdisjoint(SMALL_CELL)
        return counts_cases or small(step["admissions"])

    shown = [dict(step) for step in steps]
    for column in ("admissions", "rows"):
        hidden = [closed and (small(s[column]) or rests_on_few(s)) for s in steps]
        unbalanced = any(h and s["action"] != "noted" for h, s in zip(hidden, steps, strict=True))
        totals = ("read", "kept") if FEW_ADMISSIONS in notes else ("read",) if unbalanced else ()
        for step, hide in zip(shown, hidden, strict=True):
            count = step[column]
            withheld = count and (hide or step["action"] in totals)
            step[column] = (
                FEW if closed and small(count) else WITHHELD if withheld else f"{count:,}"
            )
    return shown


def _channel(row: Row, config: Config) -> Row:
    closed, impossible = not config.is_open(row["site"]), row["below"] + row["above"]
    shown = {key: row[key] for key in row if key not in ("admissions", "below", "above")}
    shown["impossible"] = FEW if closed and small(impossible) else f"{impossible:,}"
    without_age = 0
    if row["channel"] == "age" and row["recorded"]:
        without_age = round(row["admissions"] / row["recorded"]) - row["admissions"]
    if closed and small(row["admissions"]):
        shown |= {"recorded": None, "precision": None}
    elif closed and small(without_age):
        shown["recorded"] = None
    return shown


def _masked(config: Config) -> Row:
    """The config without folders, and without `where` values, which may be a private site's ids."""
    dumped: dict[str, Any] = config.model_dump(mode="json") | {"data": None}
    for name, site in dumped["sites"].items():
        for file in filter(None, (site, site["outcomes"], site["admissions"], site["predictions"])):
            file["path"] = file["path"] and PurePath(file["path"]).name
            if not config.is_open(name):
                file["where"] = dict.fromkeys(file["where"], WITHHELD)
    return dumped
