"""Who is admitted, who becomes septic, and when.

The outcome is drawn first and the covariates given it, so the event rate changes nothing within
either group. A change of case mix multiplies that joint density by the exponential of a linear
function of the covariates, which leaves everything given the covariates as it was.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from crossward.config.simulation import Simulation
from crossward.schemas import ADMISSIONS, UNRECORDED
from crossward.sources.simulated import calendar

UNITS, SEXES = ["MICU", "SICU", UNRECORDED], ["female", "male"]
HOURS_AFTER_ONSET = 3
LONGEST_STAY = 336


@dataclass(frozen=True)
class Covariate:
    values: np.ndarray
    weights: np.ndarray  # of each value: one row without sepsis, one with
    tilt: np.ndarray  # the log density ratio of each value at `case_mix: 1`

    def tilted(self, case_mix: float) -> np.ndarray:
        return self.weights / self.weights.sum(axis=1, keepdims=True) * np.exp(case_mix * self.tilt)


@dataclass(frozen=True)
class Patients:
    """One entry an admission."""

    septic: np.ndarray
    length: np.ndarray
    admitted: np.ndarray
    age: np.ndarray
    sex: np.ndarray  # a place in SEXES
    unit: np.ndarray  # a place in UNITS
    hours_in_hospital: np.ndarray

    @property
    def onset(self) -> np.ndarray:
        """Meaningful where `septic`."""
        return self.length - HOURS_AFTER_ONSET


def _covariates() -> dict[str, Covariate]:
    ages, waits = np.arange(18, 90, 0.01), np.arange(0, 400, 0.1)
    return {
        "age": Covariate(
            ages, np.exp(-0.5 * ((ages - [[62], [63]]) / 17) ** 2), 0.05 * (ages - 60)
        ),
        "sex": Covariate(np.arange(2), np.array([[45, 55], [42, 58]]), np.array([0, 0.2])),
        "unit": Covariate(
            np.arange(3), np.array([[38, 37, 25], [56, 19, 25]]), np.array([0, 1.4, 0.5])
        ),
        "hours_in_hospital": Covariate(waits, np.exp(-waits / [[30], [36]]), 0.002 * waits),
    }


def admit(simulation: Simulation, rng: np.random.Generator) -> Patients:
    count, covariates = simulation.admissions, _covariates()
    weights = {name: each.tilted(simulation.case_mix) for name, each in covariates.items()}
    shares = np.array([1 - simulation.event_rate, simulation.event_rate])
    shares *= np.prod([each.sum(axis=1) for each in weights.values()], axis=0)
    admitted = calendar.arrivals(simulation)
    risk = shares[1] / shares.sum() * calendar.factor(simulation, "event_rate", admitted)
    septic = rng.random(count) < risk

    def draw(name: str) -> np.ndarray:
        other, ill = (
            rng.choice(covariates[name].values, count, p=row / row.sum()) for row in weights[name]
        )
        return np.where(septic, ill, other)

    # Septic stays have the longer tail, so the clock tells a little.
    length = np.where(septic, 11 + rng.gamma(1.2, 20, count), 8 + rng.gamma(2.6, 13, count))
    length = np.minimum(length, LONGEST_STAY).astype(np.int32)
    return Patients(septic, length, admitted, **{name: draw(name) for name in covariates})


def table(patients: Patients, simulation: Simulation) -> pl.DataFrame:
    number = pl.int_range(simulation.admissions, eager=True)
    columns = {
        "admission": number,
        "id": f"sim{simulation.seed}-" + number.cast(pl.String).str.zfill(6),
        "patient": number,
        "onset": np.where(patients.septic, patients.onset, np.nan),
        "unit": pl.Series(UNITS).gather(patients.unit),
        "sex": pl.Series(SEXES).gather(patients.sex),
        "age": patients.age.round(simulation.precision),
        "hours_in_hospital": patients.hours_in_hospital.round(1),
        "admitted": patients.admitted,
        "treated": None,
        "open": False,
    }
    return pl.DataFrame(columns, nan_to_null=True).cast(ADMISSIONS)
