"""What a ward will hear."""

from collections.abc import Iterator

from crossward.ledger import TIER
from crossward.questions.workload import AS_IT_WAS, IN_A_WARD, REPEATS
from crossward.report import charts
from crossward.report.blocks import Figure, Row, Section, Table, section
from crossward.report.lookup import Audit, Results
from crossward.report.sections import common
from crossward.wording import bare, hours

ORDER = 56


def build(results: Results) -> Section:
    audits, moves = results.audits, common.moves(results.audits)
    return section(
        "workload",
        "Workload",
        "An alert counts in the unit where the patient was when it sounded. A shift is 12 hours.",
        [
            Table(
                "workload",
                "Alerts a day and a shift",
                f"“In the ward” is for {_beds(results)} occupied beds. “As it was” is at the size "
                "that the place had in the data, and needs dates. A repeat is any alert after a "
                "patient’s first there.",
                "alerts",
                moves,
                list(_rows(audits)),
                groups=2,
            ),
            Figure(
                "hour_of_day",
                "When in the day the alerts sound",
                "The share of alerts that sound in each hour. The upper dashed line is even.",
                moves,
                [
                    charts.curves(
                        audit.title,
                        ("Hour of the day", "Share of alerts"),
                        {
                            audit.move.label(name): common.per_unit_of(
                                audit.at(name, "hour_of_day").each("alerts_by_hour_of_day"), 24
                            )
                            for name in batch
                        },
                        forms=("~f", "~%"),
                        guides=[[(0, 1 / 24), (24, 1 / 24)], [(0, 0), (24, 0)]],
                    )
                    for audit in audits
                    for batch in common.batches(audit.move)
                ],
                folded=True,
            ),
        ],
    )


def answers(results: Results, audit: Audit, verdict: dict) -> dict[str, str]:
    load, burden = (
        audit.at(verdict["cohort"], of, policy="frozen") for of in ("workload", "burden")
    )
    day, shift = (load.one(own.name) for own in IN_A_WARD)
    repeats, right = load.one(REPEATS.name), burden.one("alert_ppv")
    window = hours(results.config.alerts.window)
    ward = f"A ward of {_beds(results)} beds"
    said = {
        f"{ward} hears {bare(day)} alerts a day, or {bare(shift)} a shift.": day,
        f"Repeats: {bare(repeats, '.0%')}.": repeats,
        f"Followed by {results.outcome} within {window}: {bare(right, '.0%')}.": right,
    }
    for name in audit.ringing.tiers:
        own = audit.at(verdict["cohort"], "workload", policy=TIER + name).one(IN_A_WARD[0].name)
        tier = f"The {name.replace('_', ' ')} tier"
        said[f"{tier} sounds {bare(own)} times a day there; no limit counts those."] = own
    return {"Workload": " ".join(words for words, value in said.items() if value)}


def _beds(results: Results) -> str:
    return f"{results.config.workload.beds:,}"  # type: ignore[attr-defined]


def _rows(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row, policy in common.tiers(audits):
        for name, own in audit.at(cohort, "workload", policy=policy).by("subgroup").items():
            held = (m.name for m in (*IN_A_WARD, *AS_IT_WAS, REPEATS) if m.name in own.by("metric"))
            unit = "All" if name == "all" else name.partition("=")[2]
            yield row | {"Unit": unit} | common.measures(own, *held)
