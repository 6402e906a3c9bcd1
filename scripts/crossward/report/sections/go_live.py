"""Which thresholds could be switched on, which model is the better, and how long to wait."""

from collections.abc import Iterator

from crossward.compare.findings import better
from crossward.ledger import ENOUGH_EVENTS
from crossward.metrics import THRESHOLD
from crossward.questions.matching import AT_EQUAL_RATE, AT_EQUAL_SENSITIVITY
from crossward.report.blocks import Row, Section, Table, section
from crossward.report.lookup import Audit, Results, place
from crossward.report.sections import common
from crossward.wording import ABSENT, capital, cell, number

ORDER = 35
BETTER = {1: "better than", -1: "worse than", 0: "not shown to differ from"}


def build(results: Results) -> Section:
    moves = common.moves(results.audits)
    return section(
        "go_live",
        "Go-live",
        "Silent running is collecting scores and outcomes while no alert is shown to staff.",
        [
            Table(
                "go_live",
                "Thresholds that meet the limits",
                "A range is chosen on one half of the admissions. It is confirmed on the other "
                "half, from its middle outward, as far as every interval keeps to its limit. "
                f"Each half needs {ENOUGH_EVENTS} cases. Silent running is the further data "
                "that would decide the verdict at the present threshold, judged with the data "
                "so far.",
                "alerts, verdict",
                moves,
                list(_ranges(results)),
                groups=1,
            ),
            Table(
                "matched",
                "Models compared on a level",
                "A model can warn more cases just by alerting more. So the second model’s "
                "threshold is moved until it alerts as often as the first, and then until it warns "
                "as many cases. Differences are the first less the second, on the same stays.",
                "alerts, compare",
                moves,
                list(_matched(results)),
                groups=1,
            ),
        ],
    )


def answers(results: Results, audit: Audit, verdict: dict) -> dict[str, str]:
    said = []
    if found := verdict["thresholds"]:
        confirmed, chosen = found["confirmed"], found["chosen"]
        said.append(
            f"Thresholds confirmed to meet the limits: {_range(confirmed)}."
            if confirmed
            else f"No threshold is confirmed to meet the limits; {_range(chosen)} may."
            if chosen
            else "No threshold tried meets the limits."
        )
    if more := verdict["silent_running"]:
        said.append(f"{_waiting(more)}.")
    compared = [
        f"{BETTER[side]} {results.model_label(other)}"
        for other, rows in audit.at(verdict["cohort"], "matched").by("versus").items()
        if (side := better(rows.one(AT_EQUAL_RATE.name))) is not None
    ]
    # Each pair is compared once, at the alert rate of the model that the config lists first.
    theirs = audit.move.rows.where(analysis="matched", cohort=verdict["cohort"], versus=audit.name)
    compared += [
        f"{BETTER[-side]} {results.model_label(other)}"
        for other, rows in theirs.by("model").items()
        if (side := better(rows.one(AT_EQUAL_RATE.name))) is not None
    ]
    level = f"At an equal alert rate, it is {'; '.join(compared)}." if compared else ""
    return {"Go-live": " ".join(said), "Other models": level}


def _range(ends: list[float] | None) -> str:
    return " to ".join(dict.fromkeys(number(end, THRESHOLD.form) for end in ends or ())) or "None"


def _waiting(more: dict) -> str:
    weeks = f" (about {more['weeks']:,} week{'s' * (more['weeks'] > 1)})" if more["weeks"] else ""
    cases = f"{more['events']:,} more case{'s' * (more['events'] > 1)}{weeks} of silent running"
    if more["chance"] is None:
        return f"A first verdict needs at least {cases}"
    return f"With {cases}, the chance of a clear verdict is {more['chance']:.0%}"


def _ranges(results: Results) -> Iterator[Row]:
    for audit in results.audits:
        for verdict in results.verdicts(audit):
            for own in (verdict, *verdict["units"]):
                found, more = own["thresholds"], own["silent_running"]
                if found or more:
                    yield {
                        common.SUBJECT: audit.title,
                        "At": ", ".join(filter(None, [place(verdict["cohort"]), own.get("unit")])),
                        "Chosen": _range(found["chosen"]) if found else ABSENT,
                        "Confirmed": _range(found["confirmed"]) if found else ABSENT,
                        "Silent running": _waiting(more) if more else ABSENT,
                    }


def _matched(results: Results) -> Iterator[Row]:
    for audit, cohort, row in common.cohorts(results.audits):
        for other, rows in audit.at(cohort, "matched").by("versus").items():
            side, names = (
                better(rows.one(AT_EQUAL_RATE.name)),
                (audit.label, results.model_label(other)),
            )
            yield row | {
                "Against": names[1],
                **{
                    own.label: cell(rows.one(own.name))
                    for own in (AT_EQUAL_RATE, AT_EQUAL_SENSITIVITY)
                },
                "The better": names[side < 0] if side else capital("the data cannot tell"),
            }
