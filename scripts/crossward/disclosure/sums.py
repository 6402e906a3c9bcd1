"""A source of several sites is their sum. Less the sites that are shown, it would give the rest."""

from collections.abc import Hashable

import polars as pl

from crossward import catalogue
from crossward.config.study import Config
from crossward.disclosure.cells import REVEALING, grouped
from crossward.ledger import CURVES, Row
from crossward.metrics import THRESHOLD, UTILITY


def without_sums(shared: pl.DataFrame, config: Config) -> pl.DataFrame:
    """For each such source that holds a private site, where the run also shows a part of it."""
    cohorts = {name: own.cohorts for name, own in config.all_boundaries.items()}
    parts = {
        name: [
            (other, own.name)
            for other, each in cohorts.items()
            for own in each
            if set(own.site) < set(source.site) and not all(map(config.is_open, own.site))
        ]
        for name, (source, *_) in cohorts.items()
    }
    unchecked = _with_an_unseen_rest(config)
    if not (unchecked or any(parts.values())):
        return shared
    rows = shared.to_dicts()
    wholes = grouped(filter(_is_whole, rows), lambda row: (row["boundary"], row["cohort"]))
    hidden = {
        place: {_figure(row) for row in own if row["estimate"] is None and not row["versus"]}
        for place, own in wholes.items()
    }
    uncounted = {
        place
        for place, own in wholes.items()
        if any(row["events"] is None for row in own if row["metric"] == "event_share")
    }
    for name, own in grouped(rows, lambda row: row["boundary"]).items():
        if parts[name] or name in unchecked:
            figures = {figure for place in parts[name] for figure in hidden.get(place, ())}
            wholly = name in unchecked or not uncounted.isdisjoint(parts[name])
            _mark(own, cohorts[name][0].name, figures, wholly, config)
    return pl.DataFrame(rows, schema=CURVES)


def _with_an_unseen_rest(config: Config) -> set[str]:
    """Boundaries whose source, less a part that is shown, leaves a private site that never is.

    No row tells whether that site's counts are small, so they are taken to be.
    """
    boundaries = config.all_boundaries
    shown = [set(own.site) for each in boundaries.values() for own in each.cohorts]
    unseen = {
        site for site in config.used_sites if {site} not in shown and not config.is_open(site)
    }
    sources = {name: set(own.cohorts[0].site) for name, own in boundaries.items()}
    return {
        name
        for name, sites in sources.items()
        if any(part < sites and (sites - part) & unseen for part in shown)
    }


def _mark(rows: list[Row], source: str, hidden: set, uncounted: bool, config: Config) -> None:
    # Other models are evaluated on a test part, which is no sum of what is shown.
    of_everyone = {None, *(name for name, own in config.models.items() if own.chose_nothing)}
    for row in rows:
        at_source, is_diagnosis = row["cohort"] == source, row["analysis"] == "diagnosis"
        if not (at_source or is_diagnosis or row["versus"] == source):
            continue
        figure = (row["model"], "frozen", UTILITY.name) if is_diagnosis else _figure(row)
        exposed = figure in hidden if _is_whole(row) else row["model"] in of_everyone
        is_the_rule = (row["policy"], row["metric"]) == ("frozen", THRESHOLD.name)
        if (exposed or uncounted) and not is_the_rule:
            row |= dict.fromkeys(("estimate", "low", "high", "bound")) | REVEALING._asdict()
        if at_source and (uncounted or (exposed and not _is_whole(row))):
            row |= {"admissions": None, "events": None}


def _is_whole(row: Row) -> bool:
    return row["subgroup"] == "all" and row["x"] is None


def _figure(row: Row) -> Hashable:
    """A gap stands for the figure that it is a gap in."""
    declared = catalogue.find(row["metric"], row["analysis"])
    return (
        row["model"],
        row["policy"],
        declared.of.name if declared and declared.of else row["metric"],
    )
