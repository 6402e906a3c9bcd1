"""The thresholds that meet the limits, and how much more data would decide an open verdict."""

from itertools import groupby, takewhile
from math import ceil, erf, sqrt

from crossward.compare.limits import BASELINES, MET, judge
from crossward.config.limits import Limits
from crossward.estimates import Estimates
from crossward.ledger import ENOUGH_EVENTS, Row
from crossward.questions.go_live import HALVES
from crossward.stats.resampling import Z

SURE = 0.8  # the chance of a decision that silent running is sized for
LONGEST = 20  # times the events so far


def thresholds(rows: Estimates, limits: Limits) -> Row | None:
    """For a cohort's or a unit's rows. None without limits, or with too few cases in a half."""
    choice, confirmation = (
        {
            own.one("threshold").estimate or 0.0: own
            for own in rows.where(analysis=half).by("policy").values()
        }
        for half in HALVES
    )
    if not (choice and confirmation and any(limits.each())):
        return None

    def longest_run(caution: float) -> list[float]:
        runs = groupby(sorted(choice), lambda x: judge(limits, choice[x], caution) == MET)
        return max((list(run) for passes, run in runs if passes), key=len, default=[])

    if not (chosen := longest_run(1) or longest_run(0)):  # by intervals, or else by estimates
        return {"chosen": None, "confirmed": None}

    def holds(x: float) -> bool:
        return judge(limits, confirmation[x]) == MET

    # Outward from the middle, up to the first failure: so many tries risk what one does.
    middle = len(chosen) // 2
    confirmed = [*takewhile(holds, chosen[middle::-1]), *takewhile(holds, chosen[middle:])]
    return {
        "chosen": [chosen[0], chosen[-1]],
        "confirmed": [min(confirmed), max(confirmed)] if confirmed else None,
    }


def silent_running(rows: Estimates, limits: Limits, events_a_week: float | None) -> Row | None:
    """More events, judged together with those so far, that give a decision with a stated chance."""
    if rows.one("utility").estimate is None and (rows.one("utility").events or 0) > 1:
        return None  # it lacks a threshold or scores, which waiting will not bring
    events, chance = rows.one("utility").events or 0, None
    more = ENOUGH_EVENTS - events
    if more <= 0:
        margins = _margins(rows, limits)
        steps = sorted(
            {ceil(events * 1.05**power) for power in range(-60, 62)} | {LONGEST * events}
        )
        steps = [step for step in steps if step <= LONGEST * events]
        more = next((n for n in steps if decided(margins, n / events) >= SURE), steps[-1])
        chance = round(decided(margins, more / events), 2)
    weeks = ceil(more / events_a_week) if events_a_week else None
    return {"events": more, "weeks": weeks, "chance": chance}


def decided(margins: list[float], more: float) -> float:
    """The chance that every limit is then met, or that one is not.

    A margin is how far an estimate is on the right side of its limit, in standard errors, and
    `more` is the new data as a multiple of the old. The truth is taken to be as uncertain as the
    interval says, and the limits to be independent.
    """
    all_met = none_failed = 1.0
    error, drift = 1 / sqrt(1 + more), sqrt(more / (1 + more))
    for margin in margins:
        all_met *= _normal((margin - Z * error) / drift)
        none_failed *= _normal((margin + Z * error) / drift)
    return all_met + 1 - none_failed


def _margins(rows: Estimates, limits: Limits) -> list[float]:
    held = [(own.metric, limit, 1 if own.at_least else -1) for _, own, limit in limits.each()]
    # Of the two baselines, only the harder to beat matters.
    baseline = min(BASELINES, key=lambda name: (rows.one(name).estimate or 0) - BASELINES[name])
    margins = []
    for metric, limit, side in (*held, (baseline, BASELINES[baseline], 1)):
        own = rows.one(metric)
        if own.estimate is None or own.low is None or own.high is None:
            margins.append(0.0)  # nothing is known of it yet
        else:
            margins.append(side * (own.estimate - limit) * 2 * Z / max(own.high - own.low, 1e-9))
    return margins


def _normal(z: float) -> float:
    return (1 + erf(z / sqrt(2))) / 2
