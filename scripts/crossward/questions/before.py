"""After a lasting change: how did the model do before it, and where has the utility gone?"""

import numpy as np

from crossward.asking.question import About, Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.calendar import DAY, days_of
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts, Utility
from crossward.ledger import Ledger
from crossward.metrics import AUROC, GAP_PARTS, SIGNED, Metric, Shown, rate
from crossward.questions.measures import measure, measures_at
from crossward.questions.periods import BEFORE
from crossward.questions.repicking import Sweep, books_of
from crossward.questions.utility import add_utility
from crossward.questions.watch import FIRST_HOURS, WATCH, clear_of, signals_of
from crossward.scorers import Depth
from crossward.stats import gap
from crossward.stats.changes import Signal
from crossward.stats.control import WEEK
from crossward.stats.resampling import simultaneous

SINCE = Metric(
    "judged_since",
    "Judged since",
    "The first day of admission that the verdict is about, in days from 1970",
    Shown.FREELY,
    ".0f",
)
LOST, *PARTS_LOST = LOSSES = (
    rate(
        "utility_lost", "Utility lost", "Utility before a lasting change, less that since", SIGNED
    ),
    *(
        rate(f"{part.name}_lost", part.label, f"As `{part.name}`, of `utility_lost`", SIGNED)
        for part in GAP_PARTS
    ),
)


def run(
    ledger: Ledger, subject: Subject, *, alerts: Alerts, utility: Utility, sweep: Sweep
) -> None:
    if subject.records.since and (first := subject.kept(WATCH, "first")) is not None:
        before = _steady(subject, [own for own in signals_of(subject) if own.lasting], int(first))
        _before(ledger.under(analysis=BEFORE), subject, before, alerts, utility, sweep)


def _steady(subject: Subject, lasting: list[Signal], first: int) -> Scored:
    """The stays that began between the last change and the one before it, clear of both."""
    cohort, since = subject.all_along.scored, np.datetime64(subject.records.since).astype(int)
    day, until = days_of(cohort.admissions["admitted"]) - first, since - first
    last = max(lasting, key=clear_of, default=None)
    if last and clear_of(last) >= until:
        until = last.earliest
    else:  # it was another model's, which may have begun somewhat earlier
        until -= WEEK
    begins = max((clear for clear in map(clear_of, lasting) if clear < until), default=0)
    return cohort.where((day >= begins) & (day < until - FIRST_HOURS // DAY))


def _before(
    ledger: Ledger, subject: Subject, before: Scored, alerts: Alerts, costs: Utility, sweep: Sweep
) -> None:
    rule, since = subject.rule, subject.scored
    if not len(before.hour):
        return
    rows = rule.rows(ledger.on(before), "frozen")
    won = add_utility(rows, before, rule, costs)
    rows.add(AUROC, before.ranking().auroc(before.weights), basis=before.ranked_events)
    measure([rows], [rule.stays(before, alerts)], before.weights, measures_at(subject.place))
    if (
        (fewest := min(before.event.sum(), since.event.sum())) > 1
        and since.has_scores
        and before.has_scores
    ):
        rows = rows.under(versus=BEFORE)
        rows.add(LOST, won - rule.utility(since, costs), basis=fewest)
        draws = gap.parts(*(books_of(own, rule, costs, sweep) for own in (before, since)))
        for part, each, (low, high) in zip(PARTS_LOST, draws, simultaneous(draws), strict=True):
            rows.add(part, each, ends=(low, high), basis=fewest)


def present(ledger: Ledger, subject: Subject) -> None:
    if since := subject.records.since:
        rows = ledger.under(analysis="monitor").on(subject.records)
        rows.fact(SINCE, np.datetime64(since).astype(int))


THE_TIME_BEFORE = Question(
    "before",
    run,
    depth=Depth.BASELINE,
    when=WATCH.when,
    needs=Need.RULE,
    after=(WATCH,),
    shares="alerts",
)
PRESENT = Question("present", present, about=About.COHORT, when=WATCH.when, shares="describe")
