"""When each stay's outcome began, from a time or from a label."""

import re

import polars as pl

from crossward.errors import InputError
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells
from crossward.sources.tabular.inventory import Home
from crossward.sources.tabular.sheet import folded
from crossward.sources.tabular.timeline import Timeline
from crossward.sources.tabular.times import HOUR

MIN_EVENTS_TO_JUDGE = 10
SITE = re.compile("(hospital|site|facility|cent(er|re)|institution)(id|code|no|number|name)?")


def read(timeline: Timeline, horizon: int, flow: Flow) -> pl.DataFrame:
    """Every onset, as `admission`, `value` and `local`."""
    inventory = timeline.inventory
    if "label" in inventory.homes:
        return _from_labels(timeline, flow)
    for home in inventory.homes.get("onset", []):
        if not home.table.holds_values:
            _refuse_incomplete_events(home, timeline.stays.height)
    found = timeline.read("onset", after=horizon)
    ours = pl.col("id").is_in(timeline.stays["patient"].implode())
    outside = found.filter(pl.col("admission").is_null(), ours).height
    flow.noted("events outside every stay of their patient", rows=outside, cases=True)
    found = found.drop_nulls("admission")
    several = found.filter(pl.col("admission").is_duplicated())["admission"].n_unique()
    flow.noted("admissions with several onsets; the first is used", admissions=several, cases=True)
    return found


def labelled(timeline: Timeline) -> pl.Series:
    """Whether each stay's outcome is known. With labels, it is unknown where there is none."""
    number = timeline.stays["admission"]
    if "label" not in timeline.inventory.homes:
        return number.is_not_null()
    labels = _labels(timeline.inventory.homes["label"])
    known = number.is_in(labels["admission"].unique().implode())
    cases = labels.filter("positive")["admission"].n_unique()
    if not known.all() and known.sum() == cases >= MIN_EVENTS_TO_JUDGE:
        home = timeline.inventory.homes["label"][0]
        raise InputError(
            f"{home.table.name}: only admissions with an event have a {home.name}, so the others' "
            "outcome is unknown. Label every admission, or map the time of onset as `onset`."
        )
    return known


def _refuse_incomplete_events(home: Home, stays: int) -> None:
    table, column = home.table, home.table.column(home.name)
    timed, nameless = table.times(column).at.is_not_null(), table.frame["id"].is_null()
    if (timed & nameless).any():
        row = table.frame["row"].filter(timed & nameless)[0]
        raise InputError(
            f"{table.sheet.place(row)}: {table.id} is blank, but the row has an event. Add its id."
        )
    if table.role != "outcomes" or timed.all():
        return
    # A filter that picks events leaves rows that are events; one that picks a site leaves any.
    names = [name for name in table.file.where if not SITE.fullmatch(folded(name))]
    if not names:
        return
    picks = [cells.text(table.column(name)).str.to_lowercase() for name in names]
    said_yes = pl.select(pl.any_horizontal(own.is_in(cells.YES) for own in picks))
    filled = pl.select(pl.all_horizontal(own.is_not_null() for own in picks)).to_series()
    lists_events = table.frame["id"].n_unique() < 0.9 * stays and 2 * timed.sum() >= len(timed)
    untimed = ~timed & ~nameless & filled & (said_yes.to_series() | lists_events)
    if not table.by_patient:
        untimed &= table.frame["admission"].is_not_null()
    untimed &= ~table.frame["id"].is_in(table.frame["id"].filter(timed).implode())
    if untimed.any() and 2 * timed.sum() >= untimed.sum() and not table.trusts(home.name):
        raise InputError(
            f"{table.sheet.place(table.frame['row'].filter(untimed)[0])}: {home.name} is blank, "
            "but `where` picks the row as an event. Add its time. If a blank means no event, "
            f"add {home.name} to the site's `trusted`."
        )


def _labels(homes: list[Home]) -> pl.DataFrame:
    parts = []
    for home in homes:
        table = home.table
        positive = cells.flags(cells.without_missing(table.column(home.name), table.file))
        for blank, name in ((table.frame["id"], table.id), (table.frame["at"], table.time)):
            if len(rows := table.frame["row"].filter(positive & blank.is_null())):
                raise InputError(
                    f"{table.sheet.place(rows[0])}: {name} is blank, but the label is positive. "
                    "Fill it in."
                )
        parts.append(table.frame.select("admission", "at", "local", positive=positive))
    return pl.concat(parts).drop_nulls(["admission", "positive"])


def _from_labels(timeline: Timeline, flow: Flow) -> pl.DataFrame:
    homes, label = timeline.inventory.homes["label"], timeline.inventory.columns.label
    assert label
    labels, at = _labels(homes).drop_nulls("at"), pl.col("at")
    cases = labels.filter("positive")["admission"].unique().implode()
    turned = at.filter("positive").min()
    events = (
        labels.filter(pl.col("admission").is_in(cases))
        .group_by("admission")
        .agg(
            value=turned,
            local=pl.col("local").filter("positive").min(),
            since=turned - at.filter(at < turned).max(),
            labels=pl.len(),
        )
    )
    at_once = events.filter(pl.col("since").is_null())
    if (at_once["labels"] > 1).sum() == events.height >= MIN_EVENTS_TO_JUDGE:
        raise InputError(
            f"{homes[0].table.name}: {homes[0].name} is positive from the first row of every "
            "event, so it marks admissions, not hours. Map the time of onset as `onset`."
        )
    flow.noted(
        "positive from the first row, so onset is taken as the label's lead later",
        admissions=at_once.height,
        cases=True,
    )
    if at_once.height and label.lead:
        flow.caution(
            "Where a stay's first label is already positive, its onset is not known: it is put "
            f"{label.lead:g} hours after that label, and may be up to {label.lead:g} hours "
            "earlier. Warnings there may look earlier than they were."
        )
    spacing = round((events["since"].quantile(0.9, "lower") or 0) / HOUR, 1)
    if spacing > 1:
        flow.caution(
            f"Onsets come from labels about {spacing:g} hours apart, so each is uncertain: it "
            f"may be up to {spacing:g} hours earlier than the time used. Warnings may look that "
            "much earlier than they were."
        )
    return events.with_columns(pl.col("value", "local") + round(label.lead * HOUR))
