"""A site's figures as pooling takes them: on a scale with no ends, each with its variance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crossward.estimates import Estimates, Value
from crossward.questions.pooling import STANDARD_ERROR
from crossward.stats.resampling import Z


@dataclass(frozen=True)
class Scale:
    to: Callable[[float], float]
    back: Callable[[float], float]
    slope: Callable[[float], float]


LOGIT = Scale(
    lambda p: np.log(p) - np.log1p(-p), lambda x: (1 + np.tanh(x / 2)) / 2, lambda p: 1 / (p - p**2)
)
LOG = Scale(np.log, np.exp, np.reciprocal)
PLAIN = Scale(float, float, lambda value: 1)


@dataclass(frozen=True)
class Figure:
    """A metric that is pooled, and where a site's estimates hold it."""

    name: str
    scale: Scale
    analysis: str = "burden"
    policy: str | None = "frozen"
    better: int = 1  # -1 where lower is better; 0 where 1 is best
    share_of: str | None = None  # "cases" or "others", for a share of those admissions

    def at(self, site: Estimates) -> Value:
        return site.one(self.name, analysis=self.analysis, policy=self.policy, subgroup="all")


ALWAYS = (
    Figure("auroc", LOGIT, "performance", None),
    Figure("utility", PLAIN, "performance"),
    Figure("sensitivity", LOGIT, share_of="cases"),
    Figure("alerts_per_100_days", LOG, better=-1),
    Figure("observed_expected", LOG, "calibration", None, better=0),
    Figure("calibration_slope", PLAIN, "calibration", None, better=0),
)
WITH_A_LIMIT = (
    Figure("false_alarm_share", LOGIT, better=-1, share_of="others"),
    Figure("warned_before_treatment", LOGIT, share_of="cases"),
    Figure("alert_ppv", LOGIT),
    Figure("alerted_per_case", LOG, better=-1),
)


@dataclass(frozen=True)
class Reading:
    value: Value
    level: float
    variance: float | None  # None where the site's files hold nothing to take it from


def reading(figure: Figure, site: Estimates) -> Reading | None:
    """None where the site has no such figure, or one that the scale cannot hold."""
    value, scale = figure.at(site), figure.scale
    if (estimate := value.estimate) is None:
        return None
    among = value.events
    if figure.share_of == "others" and value.admissions and among is not None:
        among = value.admissions - among
    with np.errstate(divide="ignore", invalid="ignore"):
        level = scale.to(estimate)
        width = scale.to(value.high or 0) - scale.to(value.low or 0)
    if value.low is not None and np.isfinite(level) and 0 < width < np.inf:
        return Reading(value, level, (width / 2 / Z) ** 2)
    if among and scale == LOGIT and (figure.share_of or not np.isfinite(level)):
        # Half an admission on each side keeps 0% and 100% on the scale.
        hits, misses = estimate * among + 0.5, (1 - estimate) * among + 0.5
        return Reading(value, np.log(hits / misses), 1 / hits + 1 / misses)
    if not np.isfinite(level):
        return None
    error = site.where(metric=STANDARD_ERROR.about(figure.name).name).rows
    spread = error[0]["estimate"] if error else None
    return Reading(value, level, (spread * scale.slope(estimate)) ** 2 if spread else None)


def completed(readings: dict[str, Reading]) -> dict[str, Reading]:
    """A site with no variance takes the others' typical one, scaled to its number of cases."""
    known = [
        r.variance * r.value.events for r in readings.values() if r.variance and r.value.events
    ]
    done = {}
    for site, own in readings.items():
        if own.variance:
            done[site] = own
        elif known and own.value.events:
            done[site] = Reading(own.value, own.level, float(np.median(known)) / own.value.events)
    return done
