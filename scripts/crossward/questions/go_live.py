"""How does each threshold do on two halves of a cohort? The verdict holds them to its limits."""

from functools import partial

import numpy as np

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.groups import UNIT, Group, partitions
from crossward.config.alerts import Alerts, Utility
from crossward.config.limits import Limits
from crossward.ledger import ENOUGH_EVENTS, Ledger
from crossward.metrics import OVER_ALWAYS, UTILITY
from crossward.questions.measures import SENSITIVITY, measure, measures_at
from crossward.questions.remedies import at_threshold
from crossward.questions.utility import always
from crossward.scorers import Depth
from crossward.stats import utility as stats
from crossward.stats.resampling import stream

HALVES = ("go_live_choice", "go_live_confirmation")
POINTS = 50


def run(ledger: Ledger, subject: Subject, *, utility: Utility, alerts: Alerts) -> None:
    """It reads no limit, so that new limits need only a new verdict."""
    whole, frozen = subject.scored, subject.rule
    tried = np.array(stats.grid(frozen.levels(whole), POINTS, also=frozen.threshold))
    limited = {SENSITIVITY.name, *Limits.metrics()}
    measures = [own for own in measures_at(subject.place) if own.name in limited]
    confirms = splits.hold_out(whole.admissions, 0.5, stream(whole.design.seed, "go live"))
    for analysis, mask in zip(HALVES, (~confirms, confirms), strict=True):
        half = whole.where(mask)
        everyone = Group("all", half, np.ones(len(half.event), bool))
        groups = [everyone, *partitions(half).get(UNIT, [])]
        if not (
            groups := [own for own in groups if own.event.sum() >= ENOUGH_EVENTS and len(tried)]
        ):
            continue
        stays = [frozen.at(threshold).by_group(half, alerts, groups) for threshold in tried]
        for index, group in enumerate(groups):
            at = partial(group.rows(ledger).under, analysis=analysis)
            views, part = (
                [at(policy=at_threshold(frozen.at(x))) for x in tried],
                group.of(frozen.levelled(half)[1]),
            )
            books = stats.account(
                tried, part.score, part.gains(utility), part.stay, part.event, part.weights
            )
            for view, x, won in zip(views, tried, books.utility(), strict=True):
                frozen.at(x).describe(view)
                view.add(UTILITY, won)
                view.add(OVER_ALWAYS, won - always(part, utility))
            measure(views, [own[index] for own in stays], part.weights, measures)


GO_LIVE = Question(
    "go_live",
    run,
    depth=Depth.FULL,
    when=lambda scorer, place: place.is_judged,
    needs=Need.RULE,
    shares="alerts",
)
