"""How does the model do when each stay counts once, as most papers count?"""

import numpy as np

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Alerts
from crossward.ledger import Ledger, Note
from crossward.metrics import PERCENT, Metric, Shown, rate
from crossward.questions import measures
from crossward.questions.measures import FOUND, Measure
from crossward.scorers import Depth
from crossward.stats.alerts import ticks
from crossward.stats.ranking import Ranking
from crossward.stats.weights import at_or_above, ratio, total

ANALYSIS = "encounter"
AIMS = (60, 90)  # percent of cases


AUROC = rate(
    "auroc",
    "AUROC, by stay",
    "How often a case's highest score before onset outranks another stay's highest",
    only_in=ANALYSIS,
)
BEFORE_TREATMENT = rate(
    "auroc_before_treatment",
    "AUROC before staff acted, by stay",
    "The same, on each stay's scores from before `treated`",
    only_in=ANALYSIS,
)
SPECIFICITY = Measure(
    "specificity",
    "Specificity, by stay",
    "Stays without an event that get no alert, of all such stays",
    Shown.AS_SHARE,
    PERCENT,
    value=lambda stay: stay.other & ~stay.flagged,
    per=lambda stay: stay.other,
)
TABLE = (
    FOUND,
    SPECIFICITY,
    Measure(
        "ppv",
        "PPV, by stay",
        "Cases, of the stays with an alert before any onset",
        Shown.AS_SHARE,
        PERCENT,
        reveals=(FOUND, SPECIFICITY),
        value=FOUND.value,
        per=lambda stay: stay.flagged,
    ),
    Measure(
        "npv",
        "NPV, by stay",
        "Stays without an event, of the stays with no alert before any onset",
        Shown.AS_SHARE,
        PERCENT,
        reveals=(FOUND, SPECIFICITY),
        value=SPECIFICITY.value,
        per=lambda stay: ~stay.flagged,
    ),
    Measure(
        "number_needed_to_evaluate",
        "Stays to evaluate for one case",
        "The number needed to evaluate, by stay: 1 / `ppv`",
        Shown.AS_RATE,
        ",.1f",
        reveals=(FOUND, SPECIFICITY),
        value=lambda stay: stay.flagged,
        per=FOUND.value,
    ),
)
THRESHOLDS = tuple(
    rate(
        f"threshold_at_{aim}",
        f"Threshold for {aim}%",
        f"The strictest threshold at which {aim}% of cases have an alert before onset",
        ".4g",
    )
    for aim in AIMS
)
PPVS = tuple(
    rate(f"ppv_at_{aim}", f"PPV at {aim}%", "The PPV by stay at that threshold", PERCENT)
    for aim in AIMS
)


def run(ledger: Ledger, subject: Subject, *, alerts: Alerts) -> None:
    cohort, rule = subject.scored, subject.rule
    rows, scores = ledger.under(analysis=ANALYSIS).on(cohort), cohort.timeline.score
    rows.add(AUROC, _auroc(cohort, _highest(cohort, scores)))
    if subject.place.treated:
        rows.add(BEFORE_TREATMENT, _auroc(cohort, _highest(cohort, untreated(cohort))))
    for policy, own in rule.by_policy.items():
        measures.measure(
            [own.rows(rows, policy)], [own.stays(cohort, alerts)], cohort.weights, TABLE
        )
    _at_sensitivity(rows, cohort, rule)


def untreated(cohort: Scored) -> np.ndarray:
    """The timeline's scores, with NaN for those from the time that staff acted."""
    rows, treated = cohort.timeline, cohort.admissions["treated"].to_numpy()
    return np.where(ticks(rows.time) >= ticks(treated)[rows.stay], np.nan, rows.score)


def _highest(cohort: Scored, values: np.ndarray) -> np.ndarray:
    """Each stay's, before onset. One with no score never alerts, and so ranks lowest."""
    rows, highest = cohort.timeline, np.full(len(cohort.event), -np.inf)
    if cohort.design.counts_past_onset:
        values = np.where(ticks(rows.time) >= ticks(cohort.onset)[rows.stay], np.nan, values)
    np.fmax.at(highest, rows.stay, values)
    return highest


def _auroc(cohort: Scored, highest: np.ndarray) -> np.ndarray:
    stays = np.arange(len(highest))
    return Ranking(highest, cohort.event, stays, len(stays)).auroc(cohort.weights)


def _at_sensitivity(ledger: Ledger, cohort: Scored, rule: Rule) -> None:
    """Points on the curve, found again in each resample. They describe it, and advise nothing."""
    highest = _highest(cohort, cohort.running(rule.consecutive)[0])
    levels = np.append(np.unique(highest[cohort.event & np.isfinite(highest)]), np.inf)
    stays, draws = np.arange(len(highest)), np.arange(cohort.weights.shape[1])
    found, false = (
        at_or_above(levels, highest, among * 1.0, stays, cohort.weights)
        for among in (cohort.event, ~cohort.event)
    )
    cases = total(cohort.event * 1.0, cohort.weights)
    for aim, threshold, ppv in zip(AIMS, THRESHOLDS, PPVS, strict=True):
        index = ((100 * found >= aim * cases) & (found > 0)).sum(axis=0) - 1
        reached = np.where(index >= 0, 1, np.nan)
        at = found[index, draws], false[index, draws]
        _add(ledger, threshold, rule.sign * levels[index] * reached)
        _add(
            ledger, ppv, ratio(at[0], at[0] + at[1]) * reached, behind=int(min(at[0][0], at[1][0]))
        )


def _add(ledger: Ledger, metric: Metric, draws: np.ndarray, behind: int | None = None) -> None:
    note = Note("no threshold reaches it") if np.isnan(draws[0]) else None
    ledger.add(metric, draws, note=note, behind=behind)


ENCOUNTER = Question("encounter", run, depth=Depth.BASELINE, needs=Need.RULE, shares="alerts")
