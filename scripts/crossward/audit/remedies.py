"""What would fix it? Each remedy gives scores and a threshold, and one evaluator judges all."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from crossward import cohorts
from crossward.audit import burden, thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, Scored
from crossward.config.alerts import Alerts, Remedies, Utility
from crossward.schemas import AT_THRESHOLD, REMEDIES
from crossward.stats import alerts as alert_stats
from crossward.stats.resampling import stream
from crossward.stats.utility import candidates, grid

BUDGET_CANDIDATES = 2000
GRID_POINTS = 30
HALVES = ("remedy_choice", "remedy_confirmation")
# A change of model also brings a new threshold. What it adds shows against the first of these.
THRESHOLD_ALONE = {
    "without_operational": ("source_threshold", "frozen"),
    "reestimated": ("repicked",),
    "updated": ("repicked",),
}


@dataclass(frozen=True)
class Remedy:
    score: np.ndarray  # for every hour of the target
    threshold: float


@dataclass(frozen=True)
class Bench:
    """What every remedy for one model starts from."""

    crossing: Crossing
    costs: Utility
    alerts: Alerts
    settings: Remedies

    @property
    def targets(self) -> list[Scored]:
        return self.crossing.targets or [self.crossing.home]

    def local(self, target: Scored) -> np.ndarray:
        size = self.settings.local_admissions
        return cohorts.local_sample(self.crossing.design, target.admissions, size)

    def from_scores(self, target: Scored, frozen: float) -> dict[str, Remedy]:
        """The remedies that change only the threshold."""
        local, budget = target.where(self.local(target)), self.settings.alert_budget
        found = {"frozen": frozen, "repicked": thresholds.picked(local, self.costs)}
        if self.crossing.targets:
            source = self.crossing.development
            found["event_rate"] = self._for_event_rate(source, local)
            if np.isfinite(best := thresholds.picked(source, self.costs)) and best != frozen:
                found["source_threshold"] = best
            budget = budget or self._rate(source, frozen)
        if budget:
            found["budget"] = self._within(budget, local)
        return {name: Remedy(target.score, threshold) for name, threshold in found.items()}

    def relearnt(self, target: Scored, score: np.ndarray, local: np.ndarray) -> Remedy:
        """New scores, with the threshold that is best on the local sample."""
        sample = replace(target, score=score).where(local)
        return Remedy(score, thresholds.picked(sample, self.costs))

    def evaluate(self, ledger: Ledger, target: Scored, remedies: Mapping[str, Remedy]) -> None:
        for analysis, part, hours in self._unused(target):
            found: dict[str, np.ndarray] = {}
            for name in (name for name in REMEDIES if name in remedies):
                scored = replace(part, score=remedies[name].score[hours])
                threshold = remedies[name].threshold
                rows = thresholds.at(ledger.under(analysis=analysis).on(scored), name, threshold)
                found[name] = self._judge(rows, scored, threshold)
                if name != "frozen":
                    rows.add("utility_gain", found[name] - found["frozen"], versus="frozen")
                for other in [own for own in THRESHOLD_ALONE.get(name, ()) if own in found][:1]:
                    rows.add("utility_added", found[name] - found[other], versus=other)

    def evaluate_grid(self, ledger: Ledger, target: Scored) -> None:
        """Many thresholds on both halves, for the verdict to find one that meets its limits."""
        tried = grid(target.where(self.local(target)).score, GRID_POINTS)
        for analysis, part, _ in self._unused(target):
            for threshold in tried if analysis in HALVES else ():
                policy = f"{AT_THRESHOLD}{threshold:g}"
                self._judge(
                    ledger.under(analysis=analysis, policy=policy).on(part), part, threshold
                )

    def _unused(self, target: Scored) -> Iterator[tuple[str, Scored, np.ndarray]]:
        """The admissions outside the local sample, with their hours: all, then each half."""
        rest = ~self.local(target)
        confirms = np.zeros(len(rest), bool)
        rng = stream(self.crossing.design.seed, "confirm")
        confirms[rest] = cohorts.hold_out(target.admissions.filter(rest), 0.5, rng)
        masks = rest, rest & ~confirms, confirms
        for analysis, mask in zip(("remedy", *HALVES), masks, strict=True):
            yield analysis, target.where(mask), np.flatnonzero(mask[target.stay])

    def _judge(self, ledger: Ledger, part: Scored, threshold: float) -> np.ndarray:
        utility = thresholds.utility(part, threshold, self.costs)
        thresholds.state(ledger, threshold)
        ledger.add("utility", utility)
        stay = burden.stays(self.crossing.design, part, threshold, self.alerts)
        burden.measure(ledger, stay, part.weights, timing=ledger.keys["analysis"] not in HALVES)
        return utility

    def _for_event_rate(self, source: Scored, local: Scored) -> float:
        """Re-pick at the source, weighted to the one number taken from the local sample."""
        if local.event.sum() < thresholds.FEWEST_TO_PICK or source.event.all():
            return np.nan
        rate, own_rate = local.event.mean(), source.event.mean()
        others = (1 - rate) / rate * own_rate / (1 - own_rate)
        return thresholds.picked(source, self.costs, np.where(source.event, 1, others))

    def _within(self, budget: float, local: Scored) -> float:
        """The lowest threshold that keeps to the budget. It reads no label."""
        if not local.has_scores:
            return np.nan
        tried = candidates(local.score, BUDGET_CANDIDATES)
        return tried[bisect_left(tried, True, key=lambda x: self._rate(local, x) <= budget)]

    def _rate(self, cohort: Scored, threshold: float) -> float:
        alert = cohort.score >= threshold
        heard = alert_stats.sounded(alert, cohort.stay, cohort.hour, self.alerts.mute)
        return alert_stats.HOURS_IN_100_DAYS * len(heard) / max(len(alert), 1)
