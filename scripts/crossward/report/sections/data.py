"""The data check: what was read, what was left out, and how the sites' channels differ."""

from crossward import wording
from crossward.report.blocks import Row, Section, Table, section
from crossward.report.lookup import Results
from crossward.report.sections import common
from crossward.report.sections.cohorts import table1
from crossward.wording import ABSENT, FEW, WITHHELD, Cell, capital

ORDER = 60
COVERAGE = ("scored_admissions_share", "scored_hours_share")


def build(results: Results) -> Section:
    channels = results.shared.channels
    return section(
        "data",
        "Data check",
        "What was read, what was left out, and how each site records its measurements, before "
        "anything was fitted.",
        [
            Table(
                "flow",
                "What was read, left out and kept",
                "What was read, less what was left out, was kept. A note removes nothing.",
                "ingest",
                results.moves,
                [
                    {
                        "Site": step["site"],
                        "Step": capital(step["action"]),
                        "What": capital(step["reason"].replace("`", "")),
                        "Admissions": _count(step["admissions"]),
                        "Rows": _count(step["rows"]),
                    }
                    for step in results.shared.flow
                    if step["action"] != "caution"
                ],
                groups=1,
            ),
            Table(
                "coverage",
                "How much has a score",
                "An hour with no score is silent: it costs utility, but ranking never sees it.",
                "ranking",
                common.moves(results.audits),
                [
                    row | common.measures(audit.coverage(cohort), *COVERAGE)
                    for audit, cohort, row in common.cohorts(results.audits)
                    if not audit.model.fitted
                ],
                groups=1,
            ),
            *(table1(results, move) for move in results.with_models),
            Table(
                "channel_findings",
                "Measurements to look into",
                "A model cannot tell a change of unit or of charting from a change in the patient.",
                "ingest",
                results.moves,
                [
                    {**_named(results, row), "Finding": row["finding"]}
                    for row in channels
                    if row["finding"]
                ],
            ),
            Table(
                "channels",
                "Every measurement, site by site",
                "“Recorded” is the share of hours with a value; for age, of admissions. Ranges are "
                "percentiles, not extremes. The step is the coarsest that nine values in ten fall "
                "on. Impossible values are made missing.",
                "ingest",
                results.moves,
                [_channel(results, row) for row in channels],
                folded=True,
            ),
        ],
    )


def _named(results: Results, row: dict) -> Row:
    unit = f" ({row['unit']})" if row["unit"] else ""
    return {"Measurement": results.channel_label(row["channel"]) + unit, "Site": row["site"]}


def _channel(results: Results, row: dict) -> Row:
    def shown(*keys: str, form: str = ".4g") -> Cell:
        if any(row[key] is None for key in keys):
            return Cell(ABSENT, missing=True)
        return Cell(" to ".join(wording.number(row[key], form) for key in keys))

    step = shown("precision") if row["precision"] != 0 else Cell("finer")
    return _named(results, row) | {
        "Recorded": Cell(WITHHELD, missing=True)
        if row["recorded"] is None
        else shown("recorded", form=".2%" if 0 < row["recorded"] < 0.01 else ".1%"),
        "Median": shown("p50"),
        "Middle half": shown("p25", "p75"),
        "1st to 99th percentile": shown("p1", "p99"),
        "Step": step,
        "Impossible values": _count(row["impossible"]),
    }


def _count(text: str) -> Cell:
    return Cell(ABSENT if text == "0" else text, missing=text in ("0", FEW, WITHHELD))
