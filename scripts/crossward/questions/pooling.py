"""How sure are a small site's figures? They have no intervals, yet they count in pooling."""

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.config.alerts import Alerts, Utility
from crossward.ledger import ENOUGH_EVENTS, Ledger
from crossward.metrics import AUROC, UTILITY, Metric, Shown, rate
from crossward.questions.measures import MEASURES, ratios
from crossward.scorers import Depth
from crossward.stats import calibration

STANDARD_ERROR = rate(
    "standard_error",
    "Standard error",
    f"The spread of a figure's draws, at a site with under {ENOUGH_EVENTS} cases; only for pooling",
    ".3g",
)
SITES = Metric("sites", "Sites", "The sites in a pooled figure", Shown.FREELY, ".0f")
BETWEEN = rate(
    "between_site_sd",
    "Spread between sites",
    "τ: the standard deviation of the sites' true figures, on the scale that they are pooled on",
)
HETEROGENEITY = rate(
    "heterogeneity", "Spread that is not chance", "I²: of the spread between sites' figures", ".0%"
)
CHANCES = (
    CHANCE_OF_MEETING := rate(
        "chance_of_meeting", "Chance", "That a new site's true figure keeps to one limit", ".0%"
    ),
    CHANCE_OF_USE := rate(
        "chance_of_beating_silence", "Chance", "That a new site's true utility is above 0", ".0%"
    ),
    CHANCE_OF_ALL := rate(
        "chance_of_meeting_all",
        "Chance",
        "That it does so and keeps to every limit: at least `low`, and at most `high`",
        ".0%",
    ),
)
# A share's error follows from its counts, and would give them away; so it is not stored.
RATES = [own for own in MEASURES if own.shown == Shown.AS_RATE]


def run(ledger: Ledger, subject: Subject, *, utility: Utility, alerts: Alerts) -> None:
    cohort, rule = subject.scored, subject.rule
    if not 2 <= cohort.ranked_events < ENOUGH_EVENTS:
        return
    ledger, hourly = ledger.under(analysis="standard_error").on(cohort), cohort.by_hour()
    _add(ledger, AUROC.name, hourly.ranking().auroc(hourly.weights))
    if subject.scorer.probability:
        part = cohort.where_scored()
        summary = calibration.summary(part.score, part.label, part.stay, part.weights)
        for name in ("observed_expected", "calibration_slope"):
            _add(ledger, name, summary[name])
    ledger, stays = rule.rows(ledger, "frozen"), rule.stays(cohort, alerts)
    _add(ledger, UTILITY.name, rule.utility(cohort, utility))
    for own, draws in zip(RATES, ratios([stays], cohort.weights, RATES)[0], strict=True):
        assert own.per
        behind, basis = (int(np.count_nonzero(count(stays))) for count in (own.value, own.per))
        if not own.reveals:
            _add(ledger, own.name, draws, behind=behind, basis=basis)


def _add(ledger: Ledger, name: str, draws: np.ndarray, **counts: int) -> None:
    defined = draws[1:][np.isfinite(draws[1:])]
    error = defined.std(ddof=1) if len(defined) > 1 else np.nan
    ledger.fact(STANDARD_ERROR.about(name), error, **counts)  # type: ignore[arg-type]


STANDARD_ERRORS = Question(
    "standard_errors",
    run,
    depth=Depth.BASELINE,
    when=lambda scorer, place: place.is_judged,
    needs=Need.RULE,
    shares="alerts",
)
