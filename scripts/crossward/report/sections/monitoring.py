"""The model over time: its signals, and the control charts behind them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from crossward.compare.signals import as_date
from crossward.estimates import Estimates, Value
from crossward.report import charts
from crossward.report.blocks import Figure, Row, Section, Table, section
from crossward.report.lookup import Audit, Results, place
from crossward.report.sections import common
from crossward.wording import ABSENT, PARTS, Cell, capital, cell, heading, listed

ORDER = 15
KINDS = {
    "scores": "The scores changed",
    "outage": "An outage began",
    "event_rate": "The event rate changed",
    "performance": "Performance changed",
}
CUSUMS = {
    "score": "Scores",
    "alerts": "Alerts",
    "events": "Event rate",
    "cases": "Cases’ scores",
    "adjusted": "Risk-adjusted",
}
UNLABELLED = ("mean_score", "median_peak_score", "alerts_per_100_days", "scored_hours_share")
LABELLED = ("event_share", "sensitivity", "alert_ppv", "auroc", "observed_over_baseline")
LEVELS = {"observed_over_baseline": 1}
BY_UNIT = ("mean_score", "alerts_per_100_days", "scored_hours_share", *LABELLED[:3])
DAYS = {"week": 7, "month": 30, "quarter": 91}
SIDES = {  # each one's analysis and policy since the change, and its format
    "auroc": ("performance", None, ".2f"),
    "utility": ("performance", "frozen", ".2f"),
    "sensitivity": ("burden", "frozen", ".0%"),
    "alert_ppv": ("burden", "frozen", ".0%"),
    "alerts_per_100_days": ("burden", "frozen", ",.0f"),
}
LATEST = 3  # signals on the first screen


def build(results: Results) -> Section:
    watched = [
        (audit, cohort, row)
        for audit, cohort, row in common.cohorts(results.audits)
        if _facts(audit, cohort).one("baseline_from")
    ]
    moves = [audit.move for audit, _, _ in watched]
    return section(
        "monitoring",
        "Over time",
        "A signal is a change from the baseline that is too large for chance. The limits are set "
        "so that a steady site raises any signal in under 5% of years. A live alarm changes "
        "treatment, and so may move outcomes by design.",
        [
            Table(
                "signals",
                "Signals",
                "“Began” is an estimate. “Detected” is the first day on which an export could "
                "have shown it.",
                "watch",
                moves,
                [
                    row | _row(own)
                    for audit, at, row in watched
                    for own in signals(results, audit, at)
                ],
                groups=2,
            ),
            Table(
                "before_and_since",
                "Before the last lasting change, and since",
                "Stays from the days on which the change may have begun are in neither. At a "
                "private site, the earlier figures are rounded to two digits.",
                "alerts",
                moves,
                [row | own for audit, at, row in watched for own in _both_sides(audit, at)],
                groups=2,
            ),
            Table(
                "lost_since",
                "Where the utility went",
                "The three parts add up to the loss, but for rounding. One below 0 is a gain.",
                "alerts",
                moves,
                [row | own for audit, at, row in watched for own in _losses(audit, at)],
                groups=1,
            ),
            *(
                block
                for number, (audit, cohort, _) in enumerate(watched, 1)
                for block in _charts(results, audit, cohort, number)
            ),
        ],
    )


def signals(results: Results, audit: Audit, cohort: str) -> list[dict]:
    return [own for own in _at(results, audit, cohort) if own["model"] == audit.name]


def first_screen(results: Results, audit: Audit, verdict: dict) -> dict[str, str]:
    cohort = verdict["cohort"]
    found, baseline = signals(results, audit, cohort), _facts(audit, cohort).one("baseline_from")
    lines = [_sentence(own) for own in found[-LATEST:]]
    if len(found) > LATEST:
        lines.append(f"Earlier signals ({len(found) - LATEST}) are under “Over time”.")
    if not baseline:
        lines = [f"Not watched, since {baseline.note or 'its stays have no dates'}."]
    elif not found:
        lines = [f"No signal since the baseline, {_baseline(audit, cohort)}."]
        drawn = audit.at(cohort, "period").by("metric")
        if idle := [
            name.lower() for chart, name in CUSUMS.items() if f"cusum:{chart}" not in drawn
        ]:
            lines.append(f"These charts have too little data to signal yet: {listed(idle)}.")
    others = (own["model"] for own in _at(results, audit, cohort) if own["lasting"])
    if names := [results.model_label(own) for own in dict.fromkeys(others) if own != audit.name]:
        lines.append(f"A lasting change shows in {listed(names)}; all models are judged since.")
    if cohort != audit.move.source and signals(results, audit, audit.move.source):
        lines.append("There are signals at home too, whose figures blend the time around them.")
    return {"Over time": "\n".join(lines)}


def spoken(day: str | None) -> str:
    return f"{date.fromisoformat(day):%d %B %Y}".lstrip("0") if day else ABSENT


def _at(results: Results, audit: Audit, cohort: str) -> list[dict]:
    here = audit.move.name, cohort
    return [own for own in results.shared.signals if (own["boundary"], own["cohort"]) == here]


def _facts(audit: Audit, cohort: str) -> Estimates:
    return audit.at(cohort, "monitor")


def _baseline(audit: Audit, cohort: str) -> str:
    ends = (_facts(audit, cohort).one(f"baseline_{end}") for end in ("from", "until"))
    return " to ".join(spoken(as_date(end)) for end in ends)


def _sentence(signal: dict) -> str:
    where = f" in {place(signal['unit'])}" if signal["unit"] else ""
    over = f" It was over by {spoken(signal['end'])}." if signal["end"] else ""
    if not signal["end"] and signal["kind"] == "outage":
        over = " It was not over when the data ended."
    return (
        f"{KINDS[signal['kind']]}{where} about {spoken(signal['start'])}: {signal['size']}. "
        f"This could first be known on {spoken(signal['detected'])}.{over}"
    )


def _row(signal: dict) -> Row:
    return {
        "Signal": KINDS[signal["kind"]],
        "Unit": place(signal["unit"] or "All"),
        "Began": Cell(signal["start"]),
        "Detected": Cell(signal["detected"]),
        "Ended": Cell(signal["end"] or ABSENT),
        "Size": capital(signal["size"]),
    }


def _both_sides(audit: Audit, cohort: str) -> Iterator[Row]:
    """To as few digits as a private site's earlier figures have."""
    before = audit.at(cohort, "before")
    since = audit.rows.where(cohort=cohort, repeat=None, versus=None)
    for name, (analysis, policy, form) in SIDES.items() if before else ():
        yield {
            "Measure": heading(name),
            "Before": cell(before.one(name), form),
            "Since": cell(since.one(name, analysis=analysis, policy=policy), form),
        }


def _losses(audit: Audit, cohort: str) -> Iterator[Row]:
    if rows := audit.at(cohort, "before", versus="before"):
        names = [f"{name}_lost" for name in ("utility", *PARTS)]
        yield {heading(name): cell(rows.one(name), "+.2f") for name in names}


def _charts(results: Results, audit: Audit, cohort: str, number: int) -> Iterator[Figure]:
    rows, facts, found = (
        audit.at(cohort, "period"),
        _facts(audit, cohort),
        signals(results, audit, cohort),
    )
    whole, every = rows.where(subgroup="all"), results.config.monitor.every  # type: ignore[attr-defined]
    first, last = (facts.one(f"baseline_{end}").estimate or 0 for end in ("from", "until"))
    epoch = date(1970, 1, 1)
    starts = {
        float((date.fromisoformat(own["start"]) - epoch).days): "outage"
        if own["kind"] == "outage"
        else "change"
        for own in found
    }
    until = max(row["x"] for row in rows.rows) + DAYS[every] if rows else last

    def panel(title: str, lines: dict, level: float | None = None) -> charts.Spec | None:
        middles = {name: _centred(values, every) for name, values in lines.items()}
        return charts.over_time(
            title, middles, baseline=(first, last + 1), until=until, changes=starts, level=level
        )

    def figure(name: str, title: str, caption: str, panels: list, *, folded: bool) -> Figure:
        title = f"{title}: {audit.label} at {place(cohort)}"
        return Figure(f"over_time_{name}_{number}", title, caption, [audit.move], panels, folded)

    by_period = f"By the {every} of admission, with 95% intervals."
    yield figure(
        "cusum",
        "Control charts",
        "A CUSUM adds up the evidence of a change day by day. Each point is its highest in a "
        f"{every}, as a share of its limit: at the dashed line it signals. The risk-adjusted one "
        "counts events against those that the scores predict. After a signal, all take a new "
        "baseline.",
        [
            panel(f"CUSUM: {label}", {"": whole.each(f"cusum:{chart}")}, 1)
            for chart, label in CUSUMS.items()
        ],
        folded=not found,
    )
    yield figure(
        "scores",
        "Without outcomes",
        by_period,
        [panel(heading(name), {"": whole.each(name)}) for name in UNLABELLED],
        folded=not found,
    )
    yield figure(
        "outcomes",
        "With outcomes",
        f"{by_period} Stays still open when the data ended are left out "
        f"({cell(facts.one('open_stays'))}). Expected events are those that the same scores "
        "brought in the baseline. A period with too few cases, warned or missed, "
        "has no point.",
        [panel(heading(name), {"": whole.each(name)}, LEVELS.get(name)) for name in LABELLED],
        folded=not found,
    )
    channels = [name for name in whole.by("metric") if name.startswith("recorded_share:")]
    yield figure(
        "channels",
        "Hours with a value",
        by_period,
        [
            panel(results.channel_label(name.partition(":")[2]), {"": whole.each(name)})
            for name in channels
        ],
        folded=True,
    )
    units = {
        place(name.partition("=")[2]): own
        for name, own in rows.by("subgroup").items()
        if name != "all"
    }
    yield figure(
        "units",
        "By unit of admission",
        by_period,
        [panel(heading(name), {u: own.each(name) for u, own in units.items()}) for name in BY_UNIT],
        folded=True,
    )


def _centred(values: list[Value], every: str) -> list[Value]:
    """A period is drawn at its middle."""
    return [replace(value, x=(value.x or 0) + DAYS[every] / 2) for value in values]
