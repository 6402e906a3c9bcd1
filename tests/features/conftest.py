import numpy as np
import polars as pl
import pytest

from crossward.config.channels import dictionary
from crossward.schemas import HOURS


@pytest.fixture(scope="module")
def site():
    """Random stays: some of one hour, one very long, many that start late or lack a channel."""
    rng = np.random.default_rng(0)
    lengths = np.array([1, 2, *rng.integers(1, 60, 12), 300, 1, 30])
    admission = np.repeat(np.arange(len(lengths)), lengths)
    hour = np.concatenate([np.arange(length) + rng.choice([0, 1, 7]) for length in lengths])
    hours = pl.DataFrame({"admission": admission, "hour": hour}).cast(HOURS)
    for name, channel in dictionary().items():
        share = rng.choice([0, 0.1, 0.5, 1], len(lengths))[admission]
        values = rng.uniform(*channel.possible, len(hours))
        values[rng.random(len(hours)) >= share] = np.nan
        hours = hours.with_columns(pl.Series(name, values).cast(pl.Float32).fill_nan(None))
    admissions = pl.DataFrame(
        {
            "admission": pl.Series(range(len(lengths)), dtype=pl.UInt32),
            "sex": rng.choice(["female", "male", "unrecorded"], len(lengths)),
            "age": rng.uniform(18, 90, len(lengths)),
            "hours_in_hospital": [None, *rng.exponential(20, len(lengths) - 1)],
        }
    )
    return hours, admissions
