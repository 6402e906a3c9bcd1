"""What the config means, and what the audit cannot say."""

from collections.abc import Iterator

from crossward.config.boundaries import Boundary, Cohort
from crossward.ledger import ENOUGH_EVENTS
from crossward.replication.versions import differing
from crossward.report import terms
from crossward.report.blocks import Facts, Row, Section, Table, section
from crossward.report.lookup import Results
from crossward.report.sections import common
from crossward.wording import FEW, LEAST, capital, cell, hours, listed

ORDER = 90
LEAKS = {"leakage_by_hour": "Splitting by hour", "leakage_from_future": "Filling from the future"}
LIMITS = {
    "No trial": "The records are past ones. Nothing here shows that acting on an alert helps a "
    "patient. If staff saw these scores at the time, their response has shaped the outcomes.",
    "The label": "Onset is what the records say. If sites define or record it differently, that "
    "shows here as a failure of the model.",
    "The costs": "Utility weighs a missed case against a false alarm in one fixed way, and falls "
    "with the event rate. Other costs could give another verdict.",
    "Chance": "Intervals cover the sampling of admissions, not another fit, another threshold or "
    "another year. Among many intervals, a few will mislead.",
    "Groups": "Only groups in the data were assessed. A group with no flag may just be too small "
    "to show a difference.",
}


def build(results: Results) -> Section:
    fitted = [audit for audit in results.audits if audit.model.fitted]
    return section(
        "methods",
        "Methods and limits",
        "The definitions that this run used. Its full settings, library versions and input "
        "digests are in run.json, and every number is in estimates.csv or curves.parquet.",
        [
            Facts(
                "Definitions", _definitions(results) | (_alerts(results) if results.audits else {})
            ),
            Facts("Uncertainty and sharing", _statistics(results) | _libraries(results)),
            Table(
                "leakage",
                "What a leak would have added",
                "Each mistake is made on purpose, at home, and set against the honest scores of "
                "the same hours. No other figure in this report uses a leaky score.",
                "leakage",
                common.moves(fitted),
                list(_leaks(results)),
                groups=1,
            ),
            Facts("What this audit cannot say", LIMITS),
        ],
    )


def _definitions(results: Results) -> dict[str, str]:
    config = results.config
    meanings = {
        "exclude": "rows from onset on enter no measure and no denominator",
        "challenge": "rows from onset on count as the PhysioNet 2019 Challenge counts them",
    }
    choices: dict[str, list[str]] = {}
    skips: dict[int, list[str]] = {}
    for move in results.moves:
        choices.setdefault(results.after_onset(move), []).append(move.name)
        skips.setdefault(config.all_boundaries[move.name].skip_hours, []).append(move.name)
    after = [
        capital(meanings[choice]) + (f" ({listed(names)})." if len(choices) > 1 else ".")
        for choice, names in choices.items()
    ]
    skipped = [
        f" The first {hours(count)} of each stay are left out ({listed(names)})."
        for count, names in skips.items()
        if count
    ]
    return {
        "Cohorts": "\n".join(_cohorts(name, own) for name, own in config.all_boundaries.items()),
        "Outcome": f"An hour is positive if the onset of {results.outcome} falls within the next "
        f"{hours(config.outcome.horizon)}. A blank or absent onset is no event. An event before "
        "the first score is missed; only one that was present on arrival is left out, and counted.",
        "After onset": " ".join(after) + " The choice can halve utility, so both sides of a move "
        "share it, and every table names it.",
        "Stay": "A stay runs from admission to discharge where those columns are mapped, and "
        "otherwise from its first row to its last. A stay with no score stays in, with no alert. "
        "Where patients move, a unit has the time spent in it and the onsets in it.",
        "Hour": "Hours are counted from the start of the stay. Hour k covers (k − 1, k], takes its "
        "highest score, and is stamped at its end. Where rows from onset on are excluded, they "
        "are dropped before that." + "".join(skipped),
        "Home": "Home is the source of a move. It is evaluated on a held-out part; where both the "
        "scores and the threshold were given, on all of it.",
    }


def _cohorts(name: str, boundary: Boundary) -> str:
    def defined(cohort: Cohort) -> str:
        limits = [
            cohort.unit and f"unit {' or '.join(cohort.unit)}",
            cohort.since and f"stays from {cohort.since}",
            cohort.until and f"stays to {cohort.until}",
            cohort.first and f"the first {cohort.first:,} admissions",
        ]
        part = ", ".join(limit for limit in limits if isinstance(limit, str))
        return " + ".join(cohort.site) + (f" ({part})" if part else "")

    source, *targets = map(defined, boundary.cohorts)
    moved = f"from {source} to {listed(targets, len(targets))}" if targets else f"{source} alone"
    return f"“{name}” is {moved}."


def _alerts(results: Results) -> dict[str, str]:
    config = results.config
    costs, limits = (
        config.utility,
        [terms.limit(bound, limit) for _, bound, limit in config.limits.each()],
    )
    usual = costs.model_dump() == type(costs)().model_dump()
    return {
        "Alert": "A rule acts on the scores at their own times. It sounds at most once an hour, "
        "and not while an earlier alert mutes it; utility ignores muting. A case is warned in "
        f"time by an alert {terms.in_time(results)}; earlier alerts are shown apart. "
        "Scores are not read as probabilities unless they were fitted here or declared so.",
        "Utility": f"{'The Challenge’s costs' if usual else 'The costs of this run'}: an alert "
        f"starts to earn {_from_onset(costs.early)}, earns most ({costs.reward:g}) "
        f"{_from_onset(costs.optimal)}, and counts until {_from_onset(costs.late)}, when silence "
        f"costs {abs(costs.missed):g}. An hour of false alarm costs {abs(costs.false_alarm):g}. "
        "The total is scaled so that no alerts score 0 and perfect alerts 1.",
        "Verdict": (
            f"The limits are: {'; '.join(limits).lower()}. One is met if its whole interval keeps "
            "to it, not met if none of it does, and otherwise inconclusive."
            if limits
            else "No limits were set, and this audit invents no clinical standard. It compares the "
            "model with no alerts, with the clock and with itself at home, by 95% intervals."
        ),
    }


def _statistics(results: Results) -> dict[str, str]:
    config = results.config
    private = [site for site in config.used_sites if not config.is_open(site)]
    return {
        "Intervals": f"Ranges beside estimates are 95% intervals, from {config.resamples:,} "
        "resamples of whole admissions, or of whole patients where those are mapped. They hold "
        "the fitted model and its frozen threshold fixed. For a threshold re-picked in folds, the "
        "folds are assigned first and it is re-picked within each resample. Repeated splits are "
        "a spread, never an interval.",
        "Too little data": f"A figure that rests on fewer than {ENOUGH_EVENTS} cases is not shown.",
        "Small counts": (
            f"Sites are private unless declared public. At {listed(private)}, counts of 1 "
            f"to {LEAST - 1} print as “{FEW}”, and figures that would reveal one are withheld "
            "or given as a bound on what was observed. "
            "This is cell suppression, not anonymisation."
            if private
            else "Sites are private unless declared public. All here are public or simulated, so "
            "no count is suppressed."
        ),
    }


def _libraries(results: Results) -> dict[str, str]:
    other = differing(results.shared.record["versions"])
    names = listed(f"{name} {used} in place of {usual}" for name, (used, usual) in other.items())
    said = f"This run used {names}, so it may not give Crossward’s published figures to the digit."
    return {"Libraries": said} if other else {}


def _from_onset(time: float) -> str:
    return f"{hours(abs(time))} {'before' if time < 0 else 'after'} onset" if time else "at onset"


def _leaks(results: Results) -> Iterator[Row]:
    for audit in results.audits:
        for analysis, mistake in LEAKS.items():
            if rows := audit.at(audit.move.source, analysis):
                yield {
                    common.SUBJECT: audit.title,
                    "Mistake": mistake,
                    "AUROC with the leak": cell(rows.one("auroc")),
                    "AUROC added": cell(rows.one("auroc_inflation")),
                    "Utility with the leak": cell(rows.one("utility")),
                    "Utility added": cell(rows.one("utility_inflation")),
                }
