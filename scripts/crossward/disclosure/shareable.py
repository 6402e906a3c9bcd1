"""The run's results as they may be shared. Every table, figure and sentence reads only this."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from crossward.compare.signals import signals
from crossward.config.study import Config
from crossward.disclosure import periods
from crossward.disclosure.cells import SMALL_CELL, small
from crossward.disclosure.suppression import MASKED, suppress
from crossward.ledger import TOO_LITTLE, Row, Status
from crossward.questions.periods import BEFORE
from crossward.replication import tables
from crossward.sources import check
from crossward.wording import FEW, WITHHELD

FORMAT = 1  # of the files in a results folder
SMALL = [note.status for note in SMALL_CELL]


@dataclass(frozen=True)
class Shareable:
    config: Config
    estimates: pl.DataFrame  # and curves
    verdicts: list[Row]
    flow: list[Row]  # counts are text here and in `channels`
    channels: list[Row]
    replication: Row
    record: Row

    @cached_property
    def signals(self) -> list[Row]:
        """The entries of `signals.json`."""
        sites = {
            (name, cohort.name): " + ".join(cohort.site)
            for name, boundary in self.config.all_boundaries.items()
            for cohort in boundary.cohorts
        }
        found = signals(self.estimates)
        return [own | {"site": sites[own["boundary"], own["cohort"]]} for own in found]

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
        over_time, others = (estimates.filter(own) for own in (periods.OWN, ~periods.OWN))
        others = suppress(others, config, named)
        estimates = pl.concat([others, periods.suppress(over_time, config)], how="diagonal")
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
            tables.beside(estimates, config.replicate),
            record,
        )


def _verdict(entry: Row, estimates: pl.DataFrame, config: Config) -> Row:
    """Nothing is said of a small cell, or of a comparison with one."""
    cohorts = config.all_boundaries[entry["boundary"]].cohorts
    if all(map(config.is_open, config.all_boundaries[entry["boundary"]].sites)):
        return entry
    rows = estimates.filter(
        analysis="performance",
        policy="frozen",
        metric="utility",
        boundary=entry["boundary"],
        model=entry["model"],
    )
    statuses = {
        (c, s): status for c, s, status in rows.select("cohort", "subgroup", "status").rows()
    }

    def is_small(cohort: str, subgroup: str = "all") -> bool:
        return statuses.get((cohort, subgroup), Status.FEW_ADMISSIONS) in SMALL

    def unsaid(judged: Row, keep: tuple[str, ...]) -> Row:
        empty = {
            key: value if key in keep else type(value)() if isinstance(value, list | dict) else None
            for key, value in judged.items()
        }
        return empty | {"verdict": TOO_LITTLE if judged["verdict"] == TOO_LITTLE else WITHHELD}

    if is_small(entry["cohort"]):
        return unsaid(entry, ("boundary", "model", "cohort", "since"))
    before = estimates.filter(
        analysis=BEFORE, metric="utility", **{k: entry[k] for k in ("boundary", "model", "cohort")}
    )
    if entry["before"] and Status.WITHHELD in before["status"]:
        entry = entry | {"before": unsaid(entry["before"], ())}
    counted = set(rows.drop_nulls("events").select("cohort", "subgroup").rows())
    units = {}
    for unit in entry["units"]:
        subgroup = f"unit={unit['unit']}"
        if (entry["cohort"], subgroup) not in statuses:
            unit = unit | {"unit": MASKED}
        if (entry["cohort"], subgroup) not in counted:  # it would give the unit's events
            unit = unit | {"silent_running": None}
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
    statuses = {
        status
        for boundary, name, status in estimates.filter(analysis="cohort", metric="event_share")
        .select("boundary", "cohort", "status")
        .rows()
        for cohort in config.all_boundaries[boundary].cohorts
        if cohort.name == name and site in cohort.site
    }

    def rests_on_few(step: Row) -> bool:
        counts_cases = step["cases"] and not statuses.isdisjoint(SMALL)
        return counts_cases or small(step["admissions"])

    shown = [dict(step) for step in steps]
    for column in ("admissions", "rows"):
        hidden = [closed and (small(s[column]) or rests_on_few(s)) for s in steps]
        unbalanced = any(h and s["action"] != "noted" for h, s in zip(hidden, steps, strict=True))
        totals = (
            ("read", "kept")
            if Status.FEW_ADMISSIONS in statuses
            else ("read",)
            if unbalanced
            else ()
        )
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
    sites = {name: own.shareable(open=config.is_open(name)) for name, own in config.sites.items()}
    return config.model_dump(mode="json") | {"data": None, "sites": sites}
