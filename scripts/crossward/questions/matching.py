"""What does each model warn at each alert rate? Kept, so that models can be compared on a level."""

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.config.alerts import Alerts
from crossward.ledger import Ledger
from crossward.metrics import rate
from crossward.questions.measures import ALERT_RATE, SENSITIVITY, ratios
from crossward.scorers import Depth

POINTS = 40
AT_EQUAL_RATE = rate(
    "sensitivity_at_equal_rate",
    "More cases warned, at an equal alert rate",
    "Cases warned, less the share that `versus` warns when it is set to alert as often",
    "+.1%",
    of=SENSITIVITY,
)
AT_EQUAL_SENSITIVITY = rate(
    "alerts_at_equal_sensitivity",
    "More alerts, at equal cases warned",
    "Alerts per 100 patient-days, less those that `versus` needs to warn as many cases",
    "+,.1f",
    of=ALERT_RATE,
)


def run(ledger: Ledger, subject: Subject, *, alerts: Alerts) -> None:
    """(threshold, measure, draw): at the frozen threshold, and then from no alerts to the most."""
    for cohort in [
        subject.scored,
        *[subject.test] * subject.also_held_out * subject.place.is_judged,
    ]:
        tried = [subject.rule.threshold, *subject.rule.candidates(cohort, POINTS)[::-1]]
        stays = [subject.rule.at(threshold).stays(cohort, alerts) for threshold in tried]
        curve = ratios(stays, cohort.weights, [ALERT_RATE, SENSITIVITY])
        ledger.keep(f"curve of {len(cohort.admissions)}", np.asarray(curve, np.float64))


MATCHING = Question(
    "matching",
    run,
    depth=Depth.BASELINE,
    when=lambda scorer, place: place.is_judged,
    needs=Need.RULE,
    shares="alerts",
)
