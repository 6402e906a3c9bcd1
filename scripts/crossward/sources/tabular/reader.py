"""A site's tables in, the stored tables out: first the stays and their facts, then their rows."""

import polars as pl

from crossward.config.base import nearest
from crossward.config.channels import Channel
from crossward.config.inputs import Outcome, Site
from crossward.errors import InputError
from crossward.schemas import ADMISSIONS, SCORE, SiteData
from crossward.sources import units
from crossward.sources.flow import Flow
from crossward.sources.tabular import links, rows
from crossward.sources.tabular.binning import bin_hours
from crossward.sources.tabular.describe import describe, transfers
from crossward.sources.tabular.inventory import Inventory
from crossward.sources.tabular.roster import draw_up
from crossward.sources.tabular.rows import Measure
from crossward.sources.tabular.sheet import Sheet
from crossward.sources.tabular.stays import Stays
from crossward.sources.tabular.times import HOUR


def read(
    name: str,
    site: Site,
    outcome: Outcome,
    *,
    scores: list[str],
    channels: dict[str, Channel],
    sheet: Sheet | None = None,
    labelled: bool = True,
) -> SiteData:
    """Values are in their channel's unit, but not yet cleaned. `sheet` stands in for `path`."""
    flow, measures = Flow(name), _measures(name, site, scores, channels)
    inventory = Inventory(site, [own.source for own in measures], sheet=sheet, labelled=labelled)
    rows.load(name, inventory, measures, flow)
    shapers = links.shaping(inventory)
    stays = Stays(draw_up(inventory, shapers, outcome, flow), shapers, outcome, flow).settle()
    stays = stays.with_columns(
        calendar=(pl.col("start") + pl.col("offset")).cast(pl.Datetime("us"))
    )
    _note_blanks(inventory, stays.filter("kept"), flow)

    described, moves = describe(inventory, stays), transfers(inventory, stays, flow)
    number = stays["kept"].cum_sum() - 1
    moves = moves.with_columns(admission=number.gather(moves["admission"])).filter(
        stays["kept"].gather(moves["admission"])
    )
    admissions = _admissions(stays.filter("kept")).with_columns(
        *described.filter(stays["kept"]), unit=moves.filter(time=0)["unit"]
    )
    hours, given = bin_hours(stays, inventory.of("path", "predictions"), channels, flow)
    stored = list(dict.fromkeys(own.name for own in measures))
    absent = [pl.lit(None, pl.Float32).alias(key) for key in stored if key not in hours]
    return SiteData(
        admissions.select(*ADMISSIONS, pl.exclude(*ADMISSIONS)).cast(ADMISSIONS),
        hours.with_columns(absent).select("admission", "hour", *stored),
        flow.table(),
        given,
        moves,
    )


def _measures(
    name: str, site: Site, scores: list[str], channels: dict[str, Channel]
) -> list[Measure]:
    measures = []
    for key in site.columns.channels:
        if key not in channels:
            by_case = {known.lower(): known for known in channels}
            hint = nearest(key, list(channels))
            hint = f"did you mean {by_case[key.lower()]!r}?" if key.lower() in by_case else hint
            raise InputError(
                f"Site {name}: {key!r} is not a known channel. Declare it under the top-level "
                f"`channels`, or {hint}"
            )
        for source in site.columns.sources(key):
            units.conversion(name, key, channels[key], source.unit)  # refused before any reading
            measures.append(Measure(key, source.column, channels[key], source.unit))
    return measures + [Measure(SCORE + own, site.columns.scores.get(own) or own) for own in scores]


def _note_blanks(inventory: Inventory, stays: pl.DataFrame, flow: Flow) -> None:
    for key in ("admitted", "discharged", "patient"):
        if key in inventory.homes:
            flow.noted(f"admissions whose `{key}` is blank", admissions=stays[key].null_count())
    if lists := [table.frame["id"] for table in inventory.of("admissions") if not table.by_patient]:
        unlisted = ~stays["id"].is_in(pl.concat(lists).implode())
        flow.noted("admissions missing from the admissions file", admissions=unlisted.sum())
    flow.noted("admissions that had not ended when the data did", admissions=stays["open"].sum())


def _admissions(stays: pl.DataFrame) -> pl.DataFrame:
    number = pl.col("admission")
    first_stay = (
        pl.when(pl.col("patient").is_null()).then(number).otherwise(number.min().over("patient"))
    )
    return (
        stays.drop("admission")
        .with_row_index("admission")
        .select(
            "admission",
            "id",
            patient=first_stay.rank("dense") - 1,
            onset=(pl.col("onset") - pl.col("start")) / HOUR,
            hours_in_hospital=(pl.col("start") - pl.col("hospital_admitted")) / HOUR,
            admitted="calendar",
            treated=(pl.col("treated") - pl.col("start")) / HOUR,
            open="open",
        )
    )
