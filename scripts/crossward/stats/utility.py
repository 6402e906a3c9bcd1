"""The Challenge's clinical utility: 0 for silence, 1 for the best possible alerts."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from crossward.config.alerts import Utility
from crossward.stats.weights import at_or_above, ratio, total


def gains(to_onset: np.ndarray, costs: Utility) -> np.ndarray:
    """What an alert earns over silence in each row. `to_onset` is NaN without an event."""
    gain = np.full(len(to_onset), costs.false_alarm, dtype=np.float64)
    event = ~np.isnan(to_onset)
    time = -to_onset[event]
    rising = costs.reward * (time - costs.early) / (costs.optimal - costs.early)
    lateness = (time - costs.optimal) / (costs.late - costs.optimal)
    gain[event] = np.select(
        [time <= costs.optimal, time <= costs.late],
        [
            np.maximum(rising, costs.false_alarm),
            costs.reward * (1 - lateness) - costs.missed * lateness,
        ],
    )
    return gain


def utility(
    alert: np.ndarray, gain: np.ndarray, admission: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Utility won as a share of utility winnable, in each draw."""
    sums = [np.bincount(admission, part, len(weights)) for part in (gain * alert, gain.clip(0))]
    return ratio(*total(np.stack(sums), weights))


def sweep(score: np.ndarray, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every distinct score, from the highest down, and the gain won at or above it."""
    order = np.argsort(-score, kind="stable")[: np.count_nonzero(~np.isnan(score))]
    last_of_tie = np.diff(score[order], append=-np.inf) != 0
    return score[order[last_of_tie]], gain[order].cumsum()[last_of_tie]


def best_threshold(score: np.ndarray, gain: np.ndarray) -> float:
    """The threshold that wins most; infinite where none beats silence."""
    thresholds, won = sweep(score, gain)
    return float(np.append(np.inf, thresholds)[np.append(0, won).argmax()])


def candidates(score: np.ndarray, most: int) -> np.ndarray:
    """Ascending thresholds spread over the scores, denser among the high ones where alerts are."""
    score = np.sort(score[np.isfinite(score)])
    distinct = score[np.diff(score, append=np.inf) != 0]
    if len(distinct) > most:
        alerting = np.linspace(1, 0, most) ** 3
        distinct = np.unique(score[((1 - alerting) * (len(score) - 1)).astype(int)])
    return np.append(distinct, np.inf)


def grid(score: np.ndarray, points: int, also: float = np.nan) -> list[float]:
    """Short, ascending thresholds at which from 95% down to 0.2% of the scores alert."""
    if np.isnan(score).all():
        return []
    found = np.nanquantile(score, 1 - np.geomspace(0.002, 0.95, points), method="lower")
    return sorted({*shortened(found).tolist(), *filter(np.isfinite, [also])})


def shortened(values: np.ndarray) -> np.ndarray:
    """The distinct values at three significant digits, ascending."""
    return np.unique([float(f"{value:.3g}") for value in values])


@dataclass(frozen=True)
class Account:
    """A cohort's utility in parts, from which it can be restated at any event rate."""

    won: np.ndarray  # in admissions with an event, net of alerts that came too early
    lost: np.ndarray  # to false alarms in the other admissions; negative
    winnable: np.ndarray
    events: np.ndarray
    others: np.ndarray

    @property
    def event_rate(self) -> np.ndarray:
        return ratio(self.events, self.events + self.others)

    def others_weight(self, event_rate: np.ndarray | None) -> np.ndarray | float:
        """The weight on admissions without an event that brings the cohort to `event_rate`."""
        if event_rate is None:
            return 1.0
        return ratio((1 - event_rate) * self.events, event_rate * self.others)

    def utility(self, event_rate: np.ndarray | None = None) -> np.ndarray:
        return ratio(self.won + self.others_weight(event_rate) * self.lost, self.winnable)


def account(
    thresholds: np.ndarray,
    score: np.ndarray,
    gain: np.ndarray,
    admission: np.ndarray,
    event: np.ndarray,
    weights: np.ndarray,
) -> Account:
    """The account at each ascending threshold: `won` and `lost` are (threshold, draw)."""
    in_event = event[admission]
    won, lost = (
        at_or_above(thresholds, score, gain * rows, admission, weights)
        for rows in (in_event, ~in_event)
    )
    winnable = np.bincount(admission, gain.clip(0), len(event))
    return Account(won, lost, *total(np.stack([winnable, event, ~event]), weights))


def combined(accounts: list[Account]) -> Account:
    """The account of several disjoint sets of admissions."""
    parts = zip(*(vars(one).values() for one in accounts), strict=True)
    return Account(*(np.sum(part, axis=0) for part in parts))


def held_out_utility(folds: list[Account], event_rate: np.ndarray | None = None) -> np.ndarray:
    """Utility with each fold at the threshold that is best on the others, in each draw."""
    whole = combined(folds)
    weight = whole.others_weight(event_rate)
    nets = np.stack([fold.won + weight * fold.lost for fold in folds])
    # Reversed, so that ties go to the highest threshold and so to the fewest alerts.
    nets = nets[:, ::-1]
    picked = (nets.sum(axis=0) - nets).round(9).argmax(axis=1, keepdims=True)
    return ratio(np.take_along_axis(nets, picked, axis=1).sum(axis=(0, 1)), whole.winnable)


@dataclass(frozen=True)
class Books:
    """A cohort's account at the frozen threshold, and by fold at every candidate."""

    frozen: Account
    folds: list[Account]

    def at_frozen(self, event_rate: np.ndarray | None = None) -> np.ndarray:
        return self.frozen.utility(event_rate)[0]

    def repicked(self, event_rate: np.ndarray | None = None) -> np.ndarray:
        return held_out_utility(self.folds, event_rate)

    def arrays(self) -> dict[str, np.ndarray]:
        stacked = {n: np.stack([vars(fold)[n] for fold in self.folds]) for n in vars(self.frozen)}
        return vars(self.frozen) | {f"{name} by fold": own for name, own in stacked.items()}

    @classmethod
    def of(cls, array: Callable[[str], np.ndarray]) -> "Books":
        """The reverse of `arrays`."""
        names = [part.name for part in fields(Account)]
        folds = zip(*(array(f"{name} by fold") for name in names), strict=True)
        return cls(Account(*map(array, names)), [Account(*fold) for fold in folds])
