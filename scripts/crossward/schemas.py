"""A site's stored tables.

Time is in hours from the start of the stay. Hour `k` covers `(k - 1, k]` and is stamped `k`,
so binning never moves a value earlier; hour 0 holds only what is stamped at the very start.
"""

from dataclasses import dataclass, field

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
        "treated": pl.Float64(),  # when staff first acted, which may be negative; null is never
        "open": pl.Boolean(),  # the stay had not ended when the data did
    }
)

# One row for every hour that counts, sorted, with no gap inside a stay and no stay without a row.
# Also one Float32 column a channel and `score:<column>` (Float64); null where nothing was recorded.
HOURS = pl.Schema({"admission": pl.UInt32, "hour": pl.Int32})

# Each given score that counts, at its own time, sorted by column, admission and time.
# The highest of those in an hour is that hour's `score:<column>`. Those of a further table may lie
# outside the stay's hours, even before hour 0; they add hours for their own model alone.
GIVEN_SCORES = pl.Schema(
    {"admission": pl.UInt32, "column": pl.String, "time": pl.Float64, "score": pl.Float64}
)

# The unit from each time on, sorted. An admission's first row is no later than its first hour.
TRANSFERS = pl.Schema({"admission": pl.UInt32, "time": pl.Float64, "unit": pl.String})

# What was read, left out and kept, in order. `action` is read, left out, noted, kept or caution.
# A caution's `reason` is a sentence for the first screen, and its counts are zero.
FLOW = pl.Schema(
    {
        "site": pl.String,
        "action": pl.String,
        "reason": pl.String,
        "admissions": pl.Int64,
        "rows": pl.Int64,
        "cases": pl.Boolean,  # whether it counts only admissions with an event, or their rows
    }
)


@dataclass(frozen=True)
class SiteData:
    """What every reader returns."""

    admissions: pl.DataFrame
    hours: pl.DataFrame
    flow: pl.DataFrame
    scores: pl.DataFrame = field(default_factory=GIVEN_SCORES.to_frame)
    transfers: pl.DataFrame = field(default_factory=TRANSFERS.to_frame)
