"""A site's stored tables.

Time is in hours from the start of the stay. Hour `k` covers `(k - 1, k]` and is stamped `k`,
so binning never moves a value earlier; hour 0 holds only what is stamped at the very start.
"""

from dataclasses import dataclass

import polars as pl

UNRECORDED = "unrecorded"  # the level of a unit, sex or subgroup that was left blank
SCORE, GROUP, COVARIATE = "score:", "group:", "covariate:"  # prefixes of the user's own columns

# One row an admission, sorted by id. Also `group:<name>` (text) and `covariate:<name>` (numbers).
ADMISSIONS = pl.Schema(
    {
        "admission": pl.UInt32(),  # the row number
        "id": pl.String(),
        "patient": pl.UInt32(),  # 0, 1, 2, ...; the admission's own number where none is mapped
        "onset": pl.Float64(),  # null where there is no event
        "unit": pl.String(),
        "sex": pl.String(),  # female, male, another recorded value, or UNRECORDED
        "age": pl.Float64(),
        "hours_in_hospital": pl.Float64(),  # before the stay began
        "admitted": pl.Datetime("us"),  # local time; null where the data has no calendar
    }
)

# One row for every hour that counts, sorted, with no gap inside a stay and no stay without a row.
# Also one Float32 column a channel and `score:<column>` (Float64); null where nothing was recorded.
HOURS = pl.Schema({"admission": pl.UInt32, "hour": pl.Int32})

# What was read, left out and kept, in order. `action` is read, left out, noted or kept.
FLOW = pl.Schema(
    {
        "site": pl.String,
        "action": pl.String,
        "reason": pl.String,
        "admissions": pl.Int64,
        "rows": pl.Int64,
    }
)


@dataclass(frozen=True)
class SiteData:
    """What every reader returns."""

    admissions: pl.DataFrame
    hours: pl.DataFrame
    flow: pl.DataFrame
