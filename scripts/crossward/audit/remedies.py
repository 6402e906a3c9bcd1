"""What would fix it? Each remedy gives scores and a threshold, and one evaluator judges all."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from crossward import cohorts
from crossward.audit import burden, thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored
from crossward.config.alerts import Alerts, Remedies, Utility
from crossward.schemas import MATERIAL, REMEDIES
from crossward.stats import alerts as alert_stats
from crossward.stats.resampling import stream
from crossward.stats.utility import candidates
from crossward.stats.weights import once

BUDGET_CANDIDATES = 2000


@dataclass(frozen=True)
class Remedy:
    score: np.ndarray  # for every hour of the target
    threshold: float


@dataclass(frozen=True)
class Bench:
    """What every remedy for one model starts from."""

    crossing: Crossing
    frozen: float
    costs: Utility
    alerts: Alerts
    settings: Remedies

    @property
    def targets(self) -> list[Scored]:
        return self.crossing.targets or [self.crossing.source]

    def local(self, target: Scored) -> np.ndarray:
        size = self.settings.local_admissions
        return cohorts.local_sample(self.crossing.design, target.admissions, size)

    def from_scores(self, target: Scored) -> dict[str, Remedy]:
        """The remedies that change only the threshold."""
        local = target.where(self.local(target))
        found = {"frozen": self.frozen, "repicked": thresholds.picked(local, self.costs)}
        if self.crossing.targets:
            found["event_rate"] = self._for_event_rate(local)
        if budget := self.settings.alert_budget or self._rate_at_source():
            found["budget"] = self._within(budget, local)
        return {name: Remedy(target.score, threshold) for name, threshold in found.items()}

    def relearnt(self, target: Scored, score: np.ndarray, local: np.ndarray) -> Remedy:
        """New scores, with the threshold that is best on the local sample."""
        return Remedy(
            score, thresholds.picked(replace(target, score=score).where(local), self.costs)
        )

    def evaluate(self, ledger: Ledger, target: Scored, remedies: Mapping[str, Remedy]) -> None:
        """On admissions outside the local sample: all, and the halves that choose and confirm."""
        rest = ~self.local(target)
        design = self.crossing.design
        unused = target.where(rest)
        confirms = cohorts.hold_out(unused.admissions, 0.5, stream(design.seed, "confirm"))
        parts = {
            "remedy": np.ones(len(confirms), bool),
            "remedy_choice": ~confirms,
            "remedy_confirmation": confirms,
        }
        for analysis, mask in parts.items():
            part = unused.where(mask)
            in_part = np.flatnonzero(rest[target.stay])[mask[unused.stay]]
            at_frozen = thresholds.utility(part, self.frozen, self.costs)
            for name in (name for name in REMEDIES if name in remedies):
                threshold = remedies[name].threshold
                scored = replace(part, score=remedies[name].score[in_part])
                rows = thresholds.at(ledger.under(analysis=analysis).on(part), name, threshold)
                utility = thresholds.utility(scored, threshold, self.costs)
                thresholds.state(rows, threshold)
                rows.add("utility", utility)
                if name != "frozen":
                    gain = utility - at_frozen
                    thresholds.at(rows, name, self.frozen).add(
                        "utility_gain", gain, versus="frozen"
                    )
                stay = burden.stays(design, scored, threshold, self.alerts)
                burden.measure(rows, stay, part.weights)

    def learning_curve(
        self, ledger: Ledger, target: Scored, updates: Iterable[tuple[str, np.ndarray]] | None
    ) -> None:
        """Utility against the number of labelled admissions: a spread of draws, no interval."""
        target = replace(target, weights=once(len(target.admissions)))
        judged, samples = cohorts.learning_samples(self.crossing.design, target.admissions)
        rows = ledger.under(analysis="learning_curve").on(target.where(judged))
        at_frozen = thresholds.utility(target.where(judged), self.frozen, self.costs)
        thresholds.at(rows, "frozen", self.frozen).add("utility", at_frozen)
        by_name = {str(key): key for key in samples}
        tried = {"repicked": ((key, target.score) for key in samples)}
        if updates is not None:
            tried["updated"] = ((by_name[name], score) for name, score in updates)
        for policy, scores in tried.items():
            gained = dict.fromkeys(samples, False)
            for (size, draw), score in scores:
                threshold = self.relearnt(target, score, samples[size, draw]).threshold
                part = replace(target, score=score).where(judged)
                utility = thresholds.utility(part, threshold, self.costs)
                thresholds.at(rows, policy, threshold).add("utility", utility, x=size, repeat=draw)
                gained[size, draw] = not np.isnan([self.frozen, threshold]).any() and (
                    utility[0] - at_frozen[0] > MATERIAL
                )
            reason = "no size tried gains in every draw"
            rows.fact("labels_needed", _enough(gained), policy=policy, if_none=reason)

    def _for_event_rate(self, local: Scored) -> float:
        """Re-pick at the source, weighted to the one number taken from the local sample."""
        source = self.crossing.development
        if local.event.sum() < thresholds.FEWEST_TO_PICK or source.event.all():
            return np.nan
        rate, own_rate = local.event.mean(), source.event.mean()
        others = (1 - rate) / rate * own_rate / (1 - own_rate)
        return thresholds.picked(source, self.costs, np.where(source.event, 1, others))

    def _rate_at_source(self) -> float | None:
        if not self.crossing.targets or not np.isfinite(self.frozen):
            return None
        return self._rate(self.crossing.development, self.frozen)

    def _within(self, budget: float, local: Scored) -> float:
        """The lowest threshold that keeps to the budget. It reads no label."""
        if np.isnan(local.score).all():
            return np.nan
        tried = candidates(local.score, BUDGET_CANDIDATES)
        return tried[bisect_left(tried, True, key=lambda x: self._rate(local, x) <= budget)]

    def _rate(self, cohort: Scored, threshold: float) -> float:
        alert = cohort.score >= threshold
        heard = alert_stats.sounded(alert, cohort.stay, cohort.hour, self.alerts.mute)
        return alert_stats.HOURS_IN_100_DAYS * len(heard) / len(alert)


def _enough(gained: dict[tuple[int, int], bool]) -> float:
    """The least size from which every draw gains."""
    failed = max((size for (size, _), gain in gained.items() if not gain), default=0)
    return min((size for size, _ in gained if size > failed), default=np.nan)
