"""What the config means, in sentences that several parts of the report share."""

from crossward import catalogue, wording
from crossward.config.limits import Bound
from crossward.report.lookup import Audit, Move, Results, place
from crossward.wording import cell, hours

AFTER_ONSET = {"exclude": "excluded", "challenge": "counted, as in the Challenge"}


def threshold(audit: Audit) -> str:
    source, value = place(audit.move.source), audit.threshold
    if not value and value.status in wording.SCANT:
        return f"No threshold could be picked at {source}."
    if not value:
        return f"At {source}, {wording.reason(value)}, so it never alerts."
    given, ringing = audit.model.threshold, audit.ringing
    level = f"{cell(value) if given is None else wording.number(given, '.12g')} or {side(audit)}"
    run = "a score" if ringing.consecutive == 1 else f"{ringing.consecutive} scores in a row"
    return (
        f"An alert is {run} of {level}, {f'picked at {source}' if given is None else 'as given'}."
    )


def side(audit: Audit) -> str:
    return "less" if audit.model.sign < 0 else "more"


def muting(audit: Audit) -> str:
    return f"muted for {hours(audit.ringing.mute)}" if audit.ringing.mute else "none muted"


def in_time(results: Results) -> str:
    window, least = results.config.alerts.window, results.config.alerts.least_warning
    return (
        f"{least:g} to {hours(window)} before onset"
        if least
        else f"in the {hours(window)} before onset"
    )


def outcome(results: Results, move: Move) -> str:
    horizon = hours(results.config.outcome.horizon)
    return (
        f"The score is to warn of {results.outcome} within {horizon}; "
        f"hours from onset on are {AFTER_ONSET[results.after_onset(move)]}."
    )


def limit(bound: Bound, value: float) -> str:
    metric = catalogue.metric(bound.metric)
    shown = f"{100 * value:g}%" if metric.form.endswith("%") else f"{value:g}"
    return f"{metric.label} {'at least' if bound.at_least else 'at most'} {shown}"
