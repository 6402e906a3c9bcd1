"""Which admissions are replayed: typical ones of each kind, by a rule and never by eye."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from crossward.audit import burden
from crossward.audit.scored import Scored, crossing
from crossward.config.alerts import Alerts
from crossward.config.boundaries import Design
from crossward.stats.alerts import Stays, sounded

# Where a kind has too few admissions for three, the later name stands.
QUARTILES = {"lower quartile": 0.25, "upper quartile": 0.75, "median": 0.5}


@dataclass(frozen=True)
class Case:
    """One admission, and why it is shown."""

    kind: str
    among: int  # the cohort's admissions of this kind
    rank: str
    facts: dict  # its row of the admissions table
    lead: float  # NaN unless it was warned in time
    hour: np.ndarray
    score: np.ndarray
    above: np.ndarray  # the hours at or above the threshold
    sounded: np.ndarray  # those of them that no earlier alert muted


@dataclass(frozen=True)
class Reel:
    """The cases of one model at one cohort."""

    design: Design
    model: str
    cohort: str
    site: str
    admissions: int
    threshold: float | None
    why_none: str | None
    cases: list[Case]


def reels(
    model: str,
    design: Design,
    admissions: Mapping[str, pl.DataFrame],
    scores: pl.LazyFrame,
    estimates: pl.DataFrame,
    alerts: Alerts,
) -> Iterator[Reel]:
    """One for each target or, with none, for the source admissions that the report evaluates."""
    alone = len(design.cohorts) == 1
    needed = scores.filter(alone | (pl.col("cohort") > 0), repeat=0).collect()
    sides = crossing(design, {site: admissions[site] for site in design.sites}, needed, resamples=0)
    thresholds = estimates.filter(
        analysis="performance",
        boundary=design.boundary,
        model=model,
        policy="frozen",
        metric="threshold",
    )
    for cohort, scored in zip(
        design.cohorts[1:] or design.cohorts, sides.targets or [sides.source], strict=True
    ):
        stated = thresholds.row(by_predicate=pl.col("cohort") == cohort.name, named=True)
        if alone and stated["admissions"] < len(scored.admissions):
            scored = sides.test
        threshold = stated["estimate"]
        cases = list(_cases(design, scored, threshold, alerts))
        size = len(scored.admissions)
        yield Reel(design, model, cohort.name, cohort.site, size, threshold, stated["note"], cases)


def _cases(
    design: Design, cohort: Scored, threshold: float | None, alerts: Alerts
) -> Iterator[Case]:
    level = np.inf if threshold is None else threshold
    stay = burden.stays(design, cohort, level, alerts)
    peak = np.full(len(cohort.admissions), -np.inf)
    np.fmax.at(peak, cohort.stay, cohort.score)
    for kind, mask in _kinds(stay, alerting=threshold is not None).items():
        measure, name = (stay.lead, "lead time") if kind == "caught" else (peak, "peak score")
        among = np.flatnonzero(mask & (stay.hours > 0))
        for index, quartile in _at_quartiles(among, measure):
            rows = cohort.stay == index
            hour, score = cohort.hour[rows], cohort.score[rows]
            above = score >= level
            heard = sounded(above, cohort.stay[rows], hour, alerts.mute)
            yield Case(
                kind=kind,
                among=len(among),
                rank=f"{quartile} of {name}",
                facts=cohort.admissions.row(index, named=True),
                lead=float(stay.lead[index]),
                hour=hour,
                score=score,
                above=hour[above],
                sounded=hour[heard],
            )


def _kinds(stay: Stays, *, alerting: bool) -> dict[str, np.ndarray]:
    if not alerting:
        return {"event": stay.event, "no_event": ~stay.event}
    warned, alerted = ~np.isnan(stay.lead), stay.alerts > 0
    return {
        "caught": warned,
        "too_early": stay.too_early & ~warned,
        "missed": stay.event & ~stay.too_early & ~warned,
        "false_alarm": ~stay.event & alerted,
        "quiet": ~stay.event & ~alerted,
    }


def _at_quartiles(among: np.ndarray, measure: np.ndarray) -> list[tuple[int, str]]:
    """The admissions nearest each quartile by rank; ties stand in order of id."""
    if not len(among):
        return []
    ranked = among[np.argsort(measure[among], kind="stable")]
    places = {int(share * (len(ranked) - 1) + 0.5): name for name, share in QUARTILES.items()}
    return [(int(ranked[place]), name) for place, name in sorted(places.items())]
