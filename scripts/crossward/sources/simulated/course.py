"""The hidden course of each stay: how ill the patient is, and how concerned the staff are."""

from dataclasses import dataclass

import numpy as np

from crossward.config.simulation import Simulation
from crossward.sources.simulated import calendar
from crossward.sources.simulated.patients import UNITS, Patients

KNOT_HOURS = 12  # a wandering value changes direction this often
OTHER_ILLNESS = {"MICU": 0.35, "SICU": 0.55, "unrecorded": 0.45}  # share with a passing episode
UNFOUNDED_CONCERN = 0.5  # the share of admissions that keeps tests as frequent at `ordering: 0`


class Timeline:
    """The hours of all stays, end to end."""

    def __init__(self, length: np.ndarray, rng: np.random.Generator) -> None:
        self.length = length
        self.admission = self.hourly(np.arange(len(length), dtype=np.uint32))
        first_row = self.hourly((np.cumsum(length) - length).astype(np.int32))
        self.hour = np.arange(1, len(first_row) + 1, dtype=np.int32) - first_row
        since_rounds = self.hour + self.hourly(rng.integers(24, size=len(length), dtype=np.int32))
        self.routine = (self.hour == 2) | (since_rounds % 24 == 0)  # admission and morning tests
        self._knots = (length + 24) // KNOT_HOURS + 2
        passed = since_rounds // KNOT_HOURS
        self._knot = self.hourly(np.cumsum(self._knots) - self._knots) + passed
        self._between = (since_rounds - passed * KNOT_HOURS).astype(np.float32) / KNOT_HOURS

    def hourly(self, per_admission: np.ndarray) -> np.ndarray:
        return np.repeat(per_admission, self.length)

    def wander(self, rng: np.random.Generator, rows: np.ndarray | slice) -> np.ndarray:
        """A patient's own level plus a slow drift, at `rows`, with a variance near 1."""
        level = np.repeat(rng.standard_normal(len(self.length), np.float32), self._knots)
        knots = 0.7 * level + 0.8 * rng.standard_normal(len(level), np.float32)
        knot = self._knot[rows]
        return knots[knot] + np.diff(knots)[knot] * self._between[rows]


@dataclass(frozen=True)
class Course:
    """One entry an hour. An ordinary septic patient reaches about 1 on both."""

    illness: np.ndarray
    concern: np.ndarray


def unfold(
    patients: Patients, timeline: Timeline, simulation: Simulation, rng: np.random.Generator
) -> Course:
    count = len(patients.length)

    def episode(struck: np.ndarray, start: np.ndarray, lasting: float) -> np.ndarray:
        """Rises from 0 to 1 over the 10 hours from `start`, and is over after `lasting` hours."""
        rows = np.flatnonzero(timeline.hourly(struck))
        since = timeline.hour[rows] - start[timeline.admission[rows]]
        shape = np.zeros(len(timeline.hour), np.float32)
        shape[rows] = np.clip(np.minimum(since, lasting - since) / 10, 0, 1)
        return shape

    def passing(share: np.ndarray | float) -> np.ndarray:
        return episode(rng.random(count) < share, rng.uniform(-12, patients.length), 24)

    def strength() -> np.ndarray:
        return timeline.hourly(rng.gamma(6, 1 / 6, count).astype(np.float32))

    sepsis = episode(patients.septic, patients.onset - rng.uniform(9, 19, count), np.inf)
    other = passing(np.array([OTHER_ILLNESS[unit] for unit in UNITS])[patients.unit])
    # Sepsis shows less in the old, which is one way that case mix matters.
    sepsis *= timeline.hourly(np.interp(patients.age, [40, 90], [1.2, 0.5]).astype(np.float32))
    shows = np.ones(count) * calendar.factor(simulation, "physiology", patients.admitted)
    physiology = timeline.hourly((simulation.physiology * shows).astype(np.float32))
    illness = physiology * sepsis * strength() + 0.9 * other * strength()
    # Staff see what is not charted, so their concern has a strength of its own.
    founded, unfounded = sepsis + 0.6 * other, 0.75 * passing(UNFOUNDED_CONCERN)
    concern = strength() * (simulation.ordering * founded + (1 - simulation.ordering) * unfounded)
    return Course(illness, concern + 0.15 * timeline.wander(rng, slice(None)))
