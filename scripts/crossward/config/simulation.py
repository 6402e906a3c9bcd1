"""A simulated hospital."""

from crossward.config.base import Section


class Simulation(Section):
    """A seeded, invented hospital."""

    admissions: int = 2000
    """How many."""
    seed: int = 0
    """Hospitals with different seeds have different patients."""
