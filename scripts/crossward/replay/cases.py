"""Which admissions are replayed: typical ones of each kind, by a rule and never by eye."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crossward.asking.subject import Subject, rule_file, score_files
from crossward.cohorts import records
from crossward.cohorts.places import Place
from crossward.config.alerts import Alerts
from crossward.config.base import Section
from crossward.scorers import Scorer
from crossward.stats.alerts import Stays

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


class Shown(Section):
    """A model at a cohort that is replayed."""

    boundary: str
    place: Place
    scorer: Scorer

    def inputs(self) -> list[str]:
        at = self.place, self.scorer
        return [*records.inputs(self.place), *score_files(*at), rule_file(*at)]


def cases(subject: Subject, timing: Alerts) -> Iterator[Case]:
    """From the admissions that the report evaluates."""
    cohort, rule = subject.scored, subject.rule
    stay, holds, sounded = rule.stays(cohort, timing), rule.holds(cohort), rule.sounded(cohort).slot
    peak = np.full(len(cohort.admissions), -np.inf)
    np.fmax.at(peak, cohort.stay, cohort.score)
    for kind, mask in _kinds(stay, alerting=bool(np.isfinite(rule.threshold))).items():
        measure, name = (stay.lead, "lead time") if kind == "caught" else (peak, "peak score")
        among = np.flatnonzero(mask & (stay.hours > 0))
        for index, quartile in _at_quartiles(among, measure):
            rows = cohort.stay == index
            yield Case(
                kind=kind,
                among=len(among),
                rank=f"{quartile} of {name}",
                facts=cohort.admissions.row(index, named=True),
                lead=float(stay.lead[index]),
                hour=cohort.hour[rows],
                score=rule.sign * cohort.score[rows],
                above=cohort.hour[rows & holds],
                sounded=cohort.hour[sounded[rows[sounded]]],
            )


def _kinds(stay: Stays, *, alerting: bool) -> dict[str, np.ndarray]:
    if not alerting:
        return {"event": stay.event, "no_event": ~stay.event}
    warned, alerted = stay.warned, stay.alerted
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
