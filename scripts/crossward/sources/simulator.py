"""Invented hospitals in which one shift at a time can be planted, so the truth is known."""

import numpy as np
import polars as pl

from crossward.config.simulation import Simulation
from crossward.schemas import SCORE, SiteData
from crossward.sources.flow import Flow
from crossward.sources.simulated import calendar, patients, vendor
from crossward.sources.simulated.charting import QUANTITIES, Chart, Readings
from crossward.sources.simulated.course import Timeline, unfold

VENDOR = f"{SCORE}vendor"


def simulate(simulation: Simulation, name: str = "simulated") -> SiteData:
    """A hospital whose septic records end 3 hours after onset, as the Challenge's do."""
    rng = np.random.default_rng(simulation.seed)
    admitted = patients.admit(simulation, rng)
    timeline = Timeline(admitted.length, rng)
    chart = Chart(timeline, unfold(admitted, timeline, simulation, rng), simulation)
    scored = {channel: chart.readings(channel) for channel in vendor.SIGNS}
    score = vendor.score(scored, timeline.hour, simulation.score_shift)
    if simulation.change:
        when = timeline.hourly(admitted.admitted) + timeline.hour.astype("timedelta64[h]")
        score = calendar.scores(simulation, score, when)
    rows = len(score)
    hours = pl.DataFrame(
        {
            "admission": timeline.admission,
            "hour": timeline.hour,
            **{
                channel: _column(scored.get(channel) or chart.readings(channel), rows)
                for channel in QUANTITIES
                if simulation.channels is None or channel in simulation.channels
            },
            VENDOR: pl.Series(score, nan_to_null=True),
        }
    )
    flow = Flow(name)
    flow.read("simulated admissions", admissions=simulation.admissions, rows=rows)
    return SiteData(patients.table(admitted, simulation), hours, flow.table())


def _column(readings: Readings, rows: int) -> pl.Series:
    values = np.full(rows, np.nan, np.float32)
    values[readings.rows] = readings.values
    return pl.Series(values, nan_to_null=True)
