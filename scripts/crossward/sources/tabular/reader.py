"""A site's tables in, the stored tables out."""

from pathlib import Path

import polars as pl

from crossward.config.base import nearest
from crossward.config.channels import Channel
from crossward.config.inputs import File, Outcome, Site
from crossward.errors import InputError
from crossward.schemas import ADMISSIONS, SCORE, SiteData
from crossward.sources import units
from crossward.sources.flow import Flow
from crossward.sources.tabular import cells, facts
from crossward.sources.tabular.binning import bin_hours
from crossward.sources.tabular.files import Sheet, open_sheet
from crossward.sources.tabular.links import number_admissions, refuse_other_format
from crossward.sources.tabular.rows import Rows, read_rows
from crossward.sources.tabular.stays import settle
from crossward.sources.tabular.table import Table, no_column
from crossward.sources.tabular.timeline import Timeline
from crossward.sources.tabular.times import HOUR


def read(
    name: str,
    site: Site,
    outcome: Outcome,
    scores: list[str],
    channels: dict[str, Channel],
    sheet: Sheet | None = None,
) -> SiteData:
    """Values are in their channel's unit, but not yet cleaned. `sheet` stands in for `path`."""
    columns, flow = site.columns, Flow(name)
    conversions = _conversions(name, site, channels)
    wanted_scores = {SCORE + score: columns.scores.get(score) or score for score in scores}
    wanted_channels = {key: found.column for key, found in columns.channels.items() if found}
    target = columns.label.column if columns.label else columns.onset
    described = facts.fact_columns(columns)
    names = [*wanted_scores.values(), *wanted_channels.values(), target, *described]

    main = _open(File(path=site.path or "", sheet=site.sheet, where=site.where), site, names, sheet)
    outcomes, admissions, predictions = (
        _open(file, site, names) if file else None
        for file in (site.outcomes, site.admissions, site.predictions)
    )
    homes = {c: _home(c, [admissions, main, predictions, outcomes]) for c in described}
    outcome_home = _home(target, [outcomes] if outcomes else [admissions, main, predictions])

    def held_by(table: Table) -> list[str]:
        held = [column for column, home in homes.items() if home is table]
        if table is outcome_home:
            held += [target, table.time] if columns.label else [target]
        return held

    plan = [(main, wanted_channels | wanted_scores)]
    if predictions:
        plan = [(main, wanted_channels), (predictions, wanted_scores)]
    timed = [read_rows(table, measures, held_by(table), flow) for table, measures in plan]
    for key, measure in timed[0].measures.items():
        if key in conversions:
            value = units.converted(measure["value"], *conversions[key])
            timed[0].measures[key] = measure.with_columns(value=value)
    ids = _admission_ids(timed, flow)
    for table in filter(None, (outcomes, admissions)):
        table.load(held_by(table))
        _link(table, main, ids, table is outcome_home, flow)
    if admissions:
        _account_for_unlisted(admissions, main, ids, flow)
    if outcomes and outcomes in homes.values():
        _refuse_facts_of_events_alone(outcomes, held_by(outcomes)[0], len(ids))

    timeline = Timeline(timed[0], homes, columns, len(ids), flow)
    stays = pl.DataFrame(
        {
            "id": ids,
            "admitted": timeline.admitted,
            "discharged": timeline.single(columns.discharged),
            "hospital_admitted": timeline.single(columns.hospital_admitted),
            "onset": timeline.onset(outcome_home),
            "calendar": timeline.calendar.fill_null(_first_local_time(timed, len(ids))),
            "patient": _patients(homes, columns.patient, len(ids)),
        }
    ).with_row_index("admission")
    for key in ("admitted", "discharged", "patient"):
        blank = stays[key].null_count() if getattr(columns, key) else 0
        flow.noted(f"admissions whose `{key}` is blank", admissions=blank)
    stays, counts = settle(stays, timed, outcome, flow)
    _renumber(timed, [table for table in (outcomes, admissions) if table], stays, counts, len(ids))
    described_stays = _admissions(stays).with_columns(
        **facts.describe(homes, columns, stays.height, flow)
    )
    hours = bin_hours(stays, timed, channels, flow)
    absent = [pl.lit(None, pl.Float32).alias(key) for key in wanted_channels if key not in hours]
    return SiteData(
        described_stays.select(*ADMISSIONS, pl.exclude(*ADMISSIONS)).cast(ADMISSIONS),
        hours.with_columns(absent).select("admission", "hour", *wanted_channels, *wanted_scores),
        flow.table(),
    )


def _conversions(
    name: str, site: Site, channels: dict[str, Channel]
) -> dict[str, tuple[float, float]]:
    for key in site.columns.channels:
        if key not in channels:
            by_case = {known.lower(): known for known in channels}
            hint = nearest(key, list(channels))
            hint = f"did you mean {by_case[key.lower()]!r}?" if key.lower() in by_case else hint
            raise InputError(
                f"Site {name}: {key!r} is not a known channel. Declare it under the top-level "
                f"`channels`, or {hint}"
            )
    return {
        key: units.conversion(name, key, channels[key], found.unit)
        for key, found in site.columns.channels.items()
        if found
    }


def _open(file: File, site: Site, names: list[str], sheet: Sheet | None = None) -> Table:
    admission, time = file.admission or site.columns.admission, file.time or site.columns.time
    sheet = sheet or open_sheet(
        Path(file.path), [admission, time, *names], sheet=file.sheet, encoding=site.encoding
    )
    table = Table(sheet, site, admission, time, file.where)
    table.key(admission)
    return table


def _home(column: str, tables: list[Table | None]) -> Table:
    """The first of these tables that has the column."""
    present = [table for table in tables if table]
    for table in present:
        if table.has(column):
            return table
    raise no_column(column, present)


def _admission_ids(timed: list[Rows], flow: Flow) -> pl.Series:
    main, ids = timed[0], timed[0].table.frame["id"].unique().sort()
    for part in timed[1:]:
        if part.kind != main.kind:
            raise InputError(
                f"{part.table.name} holds {part.kind}, but {main.table.name} holds {main.kind}. "
                "Export both in one form."
            )
        elsewhere = part.table.frame["id"].is_in(main.table.other_ids.implode())
        listed = part.table.frame["id"].filter(~elsewhere).unique()
        flow.left_out("scores of admissions that `where` rules out", rows=elsewhere.sum())
        refuse_other_format(part.table, listed, ids, main.table)
        ids = pl.concat([ids, listed]).unique().sort()
    for part in timed:
        number_admissions(part.table, ids)
    flow.read("admissions with rows", admissions=len(ids))
    return ids


def _link(table: Table, main: Table, ids: pl.Series, has_outcome: bool, flow: Flow) -> None:
    """Number a further table's admissions, and account for those that have no rows."""
    columns = table.site.columns
    table.drop(table.frame["id"].is_in(main.other_ids.implode()))
    listed = table.frame["id"].drop_nulls().unique()
    if has_outcome:
        if columns.label:
            event = cells.flags(table.column(columns.label.column))
        else:
            event = table.times(table.column(columns.onset)).at.is_not_null()
        table.column(table.admission).refuse(
            event & table.frame["id"].is_null(), "but the row has an event. Add its id."
        )
        events = table.frame["id"].filter(event).unique()
        refuse_other_format(table, events, ids, main)
        lost = (~events.is_in(ids.implode())).sum()
        flow.read("admissions that are listed but have no rows", admissions=lost)
        flow.left_out("events that were never scored", admissions=lost)
        listed = listed.filter(~listed.is_in(events.implode()))
    if has_outcome or not table.site.outcomes:
        lost = (~listed.is_in(ids.implode())).sum()
        flow.read("admissions that are listed but have no rows", admissions=lost)
        flow.left_out("admissions that were never scored", admissions=lost)
    else:  # these may overlap the events that the outcomes file has accounted for
        lost = (~listed.is_in(ids.implode())).sum()
        flow.noted("admissions in the admissions file that have no rows", admissions=lost)
    number_admissions(table, ids)


def _account_for_unlisted(admissions: Table, main: Table, ids: pl.Series, flow: Flow) -> None:
    listed = admissions.frame["id"].drop_nulls().unique().sort()
    if listed.is_empty():
        raise InputError(
            f"{admissions.name} lists none of this site's admissions. Export it again."
        )
    refuse_other_format(main, ids, listed, admissions)
    unlisted = (~ids.is_in(listed.implode())).sum()
    flow.noted("admissions missing from the admissions file", admissions=unlisted)


def _refuse_facts_of_events_alone(outcomes: Table, column: str, count: int) -> None:
    """A fact known only for events would give the outcome away."""
    if outcomes.frame["admission"].drop_nulls().n_unique() < count:
        raise InputError(
            f"{column} is only in {outcomes.name}, which does not list every admission. "
            "Add the column to the site's rows, or to a file named as `admissions`."
        )


def _first_local_time(timed: list[Rows], count: int) -> pl.Series:
    local = "local" if "local" in timed[0].table.frame else "at"
    rows = pl.concat(part.table.frame.select("admission", value=local) for part in timed)
    if timed[0].kind == "elapsed times":
        rows = rows.clear()
    return facts.spread(rows.group_by("admission").min(), count)


def _patients(homes: dict[str, Table], column: str | None, count: int) -> pl.Series:
    if column is None:
        return pl.repeat(None, count, dtype=pl.String, eager=True)
    found = facts.recorded(homes[column], column, cells.text)
    facts.refuse_several(homes[column], column, found)
    return facts.spread(found, count)


def _renumber(
    timed: list[Rows], others: list[Table], stays: pl.DataFrame, counts: pl.Series, before: int
) -> None:
    """Make each table's `admission` a row of `stays`, or null where the row does not count."""
    places = pl.repeat(None, before, dtype=pl.UInt32, eager=True)
    places = places.scatter(stays["admission"], pl.int_range(stays.height, eager=True))
    for table in [*(part.table for part in timed), *others]:
        admission = places.gather(table.frame["admission"])
        if table not in others:
            admission = cells.blanked(admission, ~counts[: len(admission)])
            counts = counts[len(admission) :]
        table.frame = table.frame.with_columns(admission=admission)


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
            admitted=pl.col("calendar").cast(pl.Datetime("us")),
        )
    )
