"""The site's stays and their times, settled before any row is judged or binned."""

import polars as pl

from crossward.config.inputs import Outcome
from crossward.errors import InputError
from crossward.sources.flow import Flow
from crossward.sources.tabular import facts, links, onsets, plausibility, rows, table
from crossward.sources.tabular.inventory import Inventory
from crossward.sources.tabular.table import Table
from crossward.sources.tabular.timeline import ELAPSED, Timeline, row_spans
from crossward.sources.tabular.times import HOUR

MOST_BACKWARD = 0.05  # of stays, above which they are no slip


def draw_up(inventory: Inventory, shapers: list[Table], outcome: Outcome, flow: Flow) -> Timeline:
    """Number the stays, link every table to them, and read their times."""
    found: dict[str, pl.DataFrame] = {}
    if inventory.cut_by_codes:
        timeline = _cut(inventory)
    else:
        timeline = Timeline(inventory, _listed(inventory, shapers))
        for key in ("admitted", "discharged"):
            found[key] = timeline.single(key)
            timeline.add(key, found[key])
    _link_rows(timeline, shapers, flow)

    found["hospital_admitted"] = timeline.single("hospital_admitted")
    found["treated"] = timeline.read("treated")
    _caution_of_untimed_treatments(inventory, found["treated"], flow)
    found["onset"] = onsets.read(timeline, round(outcome.horizon * HOUR), flow)
    for key in ("hospital_admitted", "treated", "onset"):
        timeline.add(key, found[key])
    timeline.stays = timeline.stays.with_columns(labelled=onsets.labelled(timeline))
    for key in ("admitted", "discharged", "treated", "onset"):
        if key in found and key in inventory.homes:
            plausibility.refuse_odd_times(key, inventory, found[key], timeline.stays)
    if "discharged" in found:
        _refuse_many_backward(inventory, found["discharged"], timeline.stays)
    return timeline


def _listed(inventory: Inventory, shapers: list[Table]) -> pl.DataFrame:
    stays = links.list_stays(inventory, shapers)
    homes = inventory.homes.get("patient", [])

    def linked(stays: pl.DataFrame) -> pl.DataFrame:
        for own in inventory.tables:
            if not own.by_patient:
                links.link_by_stay(own, stays["id"])
        found = facts.recorded(homes, lambda own, column: table.ids(column, own.file))
        facts.refuse_several(homes, found)
        patient = facts.firsts(found, stays.height)["value"].cast(pl.String)
        return stays.with_columns(patient=patient)

    stays = linked(stays)
    by_patient = [own for own in inventory.tables if own.by_patient]
    for own in by_patient:
        links.refuse_other_patients(own, stays, homes[0].table)
    if picking := [own.frame["id"] for own in by_patient if own in inventory.picking]:
        stays = linked(stays.filter(pl.col("patient").is_in(pl.concat(picking).implode())))
    if stays.is_empty():
        raise InputError(f"{inventory.main.name}: no admission passes `where`. Widen it.")
    return stays.with_row_index("admission")


def _cut(inventory: Inventory) -> Timeline:
    """Each admission code begins a stay of its subject, and the next discharge code ends it."""
    timeline = Timeline(inventory, pl.DataFrame())

    def moments(key: str) -> pl.DataFrame:
        found = [timeline.parse(home, key) for home in inventory.homes[key]]
        times = pl.concat(own.select("value", "local", patient="id") for own in found)
        return times.drop_nulls("patient").unique(["patient", "value"]).sort("value")

    stays = moments("admitted").rename({"value": "admitted"})
    for own in inventory.picking:
        stays = stays.filter(pl.col("patient").is_in(own.frame["id"].implode()))
    if stays.is_empty():
        raise InputError(f"{inventory.main.name} has no timed row with the code of `admitted`.")
    stays = stays.with_columns(discharged=pl.lit(None, pl.Int64))
    if "discharged" in inventory.homes:
        stays = stays.drop("discharged").join_asof(
            moments("discharged").select("patient", discharged="value"),
            left_on="admitted",
            right_on="discharged",
            by="patient",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
    patient, admitted = pl.col("patient"), pl.col("admitted")
    number = pl.int_range(1, pl.len() + 1).over(patient)
    stays = stays.sort(patient, admitted).select(
        patient,
        admitted,
        id=pl.when(patient.is_duplicated())
        .then(pl.format("{}#{}", patient, number))
        .otherwise(patient),
        discharged=pl.min_horizontal("discharged", admitted.shift(-1).over(patient)),
        offset=pl.col("local") - admitted,
        listed=True,
        ours=True,
    )
    timeline.stays = stays.sort("id").with_row_index("admission")
    return timeline


def _link_rows(timeline: Timeline, shapers: list[Table], flow: Flow) -> None:
    """Rows with a stay's id come first, since they show when it ran for rows with a patient's."""
    inventory = timeline.inventory
    for by_patient in (False, True):
        for own in (t for t in inventory.tables if t.timed and t.by_patient == by_patient):
            timeline.place_rows(own)
            reason = "rows of admissions that are not this site's"
            if by_patient:
                reason = "rows outside every stay of their patient"
                admission = links.stay_at(timeline.stays, own.frame["id"], own.frame["at"])
                own.frame = own.frame.with_columns(admission=admission)
            elif own.holds_values and own not in shapers:
                reason = (
                    "scores of admissions that the site does not list, or that `where` rules out"
                )
            rows.leave_out(own, own.frame["admission"].is_null(), reason, flow)
            if own.holds_values and own.kind == ELAPSED:
                plausibility.refuse_time_unit(own, main=own is inventory.main)
            elif own.holds_values and not inventory.main.whole_days:
                plausibility.refuse_rows_at_midnight(own, main=own is inventory.main)
        if not by_patient or any(own.by_patient for own in shapers):
            linked = [own for own in shapers if by_patient or not own.by_patient]
            spans = row_spans(linked, timeline.stays.height)
            offset = timeline.stays["offset"].fill_null(spans["offset"])
            timeline.stays = timeline.stays.with_columns(*spans.drop("offset"), offset=offset)


def _caution_of_untimed_treatments(inventory: Inventory, found: pl.DataFrame, flow: Flow) -> None:
    for own in inventory.of("treatments"):
        picked = own.frame.drop_nulls("id" if own.by_patient else "admission")["id"]
        if own.where and not picked.is_in(found["id"].implode()).all():
            flow.caution(
                "Some treatments have no time, so those stays count as never treated. The share of "
                "cases warned before treatment may look higher than it is."
            )


def _refuse_many_backward(inventory: Inventory, found: pl.DataFrame, stays: pl.DataFrame) -> None:
    backward = found.filter(pl.col("value") < stays["admitted"].gather(found["admission"]))
    if backward.height > max(2, MOST_BACKWARD * stays.height) or backward.height == stays.height:
        facts.refuse(
            inventory.homes["discharged"],
            backward,
            f"before the stay began, as in {backward.height:,} of {stays.height:,} stays. "
            "Check that `admitted` and `discharged` are not swapped, and are on one clock.",
        )
