"""What is measured when, and what it reads. The figures are invented to look like an ICU's."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from crossward.config.channels import dictionary
from crossward.config.simulation import Simulation
from crossward.sources.simulated.course import Course, Timeline


class Habit(NamedTuple):
    """The chance that a panel is measured in an hour."""

    routine: float  # on admission and at morning rounds
    other: float
    per_concern: float  # added for each unit of concern


class Quantity(NamedTuple):
    """A value is log-normal about `typical`, on the scale of its distance from `bound`."""

    system: str  # channels of one system move together
    typical: float
    spread: float  # negative where it moves against its system
    bound: float = 0

    def value(self, deviation: np.ndarray) -> np.ndarray:
        return self.bound + (self.typical - self.bound) * np.exp(self.spread * deviation)

    def deviation(self, value: np.ndarray) -> np.ndarray:
        return np.log((value - self.bound) / (self.typical - self.bound)) / self.spread


HABITS = {
    "vitals": Habit(0.95, 0.86, 0.06),
    "Temp": Habit(0.9, 0.28, 0.13),  # not taken with every set of vitals
    "ventilation": Habit(0.3, 0.06, 0.03),
    "blood_gas": Habit(0.2, 0.045, 0.13),
    "blood_count": Habit(0.7, 0.035, 0.07),
    "chemistry": Habit(0.8, 0.04, 0.02),
    "liver": Habit(0.2, 0.005, 0.003),
    "coagulation": Habit(0.3, 0.01, 0.005),
    "cardiac": Habit(0.08, 0.005, 0),
}

# How many standard deviations a system moves for each unit of illness; others do not move.
RESPONSES = {
    "pulse": 0.9,
    "fever": 1.0,
    "pressure": -0.6,
    "breathing": 0.8,
    "oxygen need": 0.2,
    "acid": 0.2,
    "lactate": 0.7,
    "white cells": 0.7,
    "kidney": 0.2,
    "liver": 0.1,
    "clotting": 0.1,
}

QUANTITIES = {
    "HR": Quantity("pulse", 82, 0.16),
    "O2Sat": Quantity("oxygen need", 97.5, 0.5, bound=101),
    "Temp": Quantity("fever", 36.9, 0.016),
    "SBP": Quantity("pressure", 122, 0.14),
    "MAP": Quantity("pressure", 82, 0.14),
    "DBP": Quantity("pressure", 62, 0.14),
    "Resp": Quantity("breathing", 18, 0.2),
    "EtCO2": Quantity("carbon dioxide", 34, 0.17),
    "BaseExcess": Quantity("acid", 0, -0.15, bound=-24),
    "HCO3": Quantity("acid", 24, -0.15),
    "FiO2": Quantity("oxygen need", 0.42, 0.5, bound=0.2),
    "pH": Quantity("acid", 7.39, -0.008),
    "PaCO2": Quantity("carbon dioxide", 40, 0.17),
    "SaO2": Quantity("oxygen need", 97, 0.5, bound=101),
    "AST": Quantity("liver", 42, 0.9),
    "BUN": Quantity("kidney", 19, 0.6),
    "Alkalinephos": Quantity("liver", 80, 0.45),
    "Calcium": Quantity("calcium", 8.4, 0.08),
    "Chloride": Quantity("chloride", 105, 0.05),
    "Creatinine": Quantity("kidney", 1.05, 0.5),
    "Bilirubin_direct": Quantity("liver", 0.3, 0.7),
    "Glucose": Quantity("glucose", 128, 0.28),
    "Lactate": Quantity("lactate", 1.6, 0.45),
    "Magnesium": Quantity("magnesium", 2, 0.15),
    "Phosphate": Quantity("kidney", 3.4, 0.28),
    "Potassium": Quantity("potassium", 4.1, 0.12),
    "Bilirubin_total": Quantity("liver", 0.9, 0.7),
    "TroponinI": Quantity("troponin", 0.1, 1.5),
    "Hct": Quantity("red cells", 31, 0.17),
    "Hgb": Quantity("red cells", 10.3, 0.17),
    "PTT": Quantity("clotting", 33, 0.6, bound=20),
    "WBC": Quantity("white cells", 10, 0.38),
    "Fibrinogen": Quantity("fibrinogen", 270, 0.4),
    "Platelets": Quantity("clotting", 190, -0.45),
}
NOISE = 0.35  # from one measurement to the next, in standard deviations
OWN_ERROR = 0.6  # the range of the error that a channel does not share with its system


class Readings(NamedTuple):
    rows: np.ndarray
    values: np.ndarray


class Chart:
    """Each panel, system and channel has its own random stream, so none depends on another."""

    def __init__(self, timeline: Timeline, course: Course, simulation: Simulation) -> None:
        self.timeline, self.course, self.simulation = timeline, course, simulation
        self._measured: dict[str, np.ndarray] = {}
        self._states: dict[tuple[str, str], np.ndarray] = {}

    def readings(self, name: str) -> Readings:
        channel, quantity = dictionary()[name], QUANTITIES[name]
        assert channel.step and channel.possible
        panel = name if name in HABITS else channel.panel
        rows = self._rows(panel)
        error = self._stream(f"channel {name}").random(len(rows), np.float32) - 0.5
        values = quantity.value(self._state(quantity.system, panel) + OWN_ERROR * error)
        steps = 10**self.simulation.precision / channel.step
        return Readings(rows, np.rint(values.clip(*channel.possible) * steps) / steps)

    def _rows(self, panel: str) -> np.ndarray:
        if panel not in self._measured:
            habit = HABITS[panel]
            chance = habit.other + habit.per_concern * self.course.concern
            chance[self.timeline.routine] += habit.routine - habit.other
            draw = self._stream(f"panel {panel}").random(len(chance), np.float32)
            self._measured[panel] = np.flatnonzero(draw < chance)
        return self._measured[panel]

    def _state(self, system: str, panel: str) -> np.ndarray:
        """The system's deviation from typical in each hour that the panel is measured."""
        if (system, panel) not in self._states:
            rows, rng = self._rows(panel), self._stream(f"system {system}")
            state = self.timeline.wander(rng, rows)
            state += NOISE * rng.standard_normal(len(rows), np.float32)
            state += RESPONSES.get(system, 0) * self.course.illness[rows]
            self._states[system, panel] = state
        return self._states[system, panel]

    def _stream(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.simulation.seed, crc32(name.encode())])
