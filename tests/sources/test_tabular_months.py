"""Exports that grow: no outcomes yet, or a file for each month."""

from datetime import timedelta
from itertools import pairwise

import polars as pl
import pytest

from crossward.errors import InputError
from sources.exports import (
    COLUMNS,
    SPAN,
    START,
    assert_same,
    cautions,
    hospital,
    read,
    read_export,
    saved,
)

STAYS, ROWS = hospital(count=120, days=12)
ENDS = [START + timedelta(days=days) for days in (0, 3, 8, 20)]


@pytest.mark.parametrize("top", [{}, {"label": None}])
def test_a_site_with_no_outcomes(tmp_path, top):
    saved(tmp_path, rows=ROWS)
    data = read(tmp_path, "rows.csv", columns=COLUMNS | {"onset": None} | top)
    assert (data.admissions["onset"].count(), data.scores.height) == (0, ROWS.height)
    assert "no outcomes" in cautions(data)
    with pytest.raises(InputError, match=r"No column 'onset'.*`onset: null`"):
        read(tmp_path, "rows.csv", columns={"admission": "csn", "time": "at"})
    with pytest.raises(InputError, match="has `outcomes`"):
        read_export(tmp_path, ROWS, STAYS, columns={"onset": None})


@pytest.mark.parametrize("overlap", [0, 30])
@pytest.mark.parametrize("facts", ["rows", "stays", "onsets"])
def test_a_file_for_each_month_reads_as_one(tmp_path, facts, overlap):
    for name in ("rows", "stays", "onsets"):
        (tmp_path / name).mkdir()
    for month, (begins, ends) in enumerate(pairwise(ENDS)):
        begins -= timedelta(hours=overlap)
        known = STAYS.filter(pl.col("in_at") < ends, pl.col("out_at") >= begins).with_columns(
            pl.when(pl.col(name) < ends).then(name) for name in ("out_at", "onset_at")
        )
        rows = ROWS.filter(pl.col("at").is_between(begins, ends, "left"))
        saved(tmp_path / "rows", **{f"m{month}": rows.join(known, "csn")})
        saved(tmp_path / "stays", **{f"m{month}": known})
        saved(tmp_path / "onsets", **{f"m{month}": known["csn", "onset_at"]})
    columns = COLUMNS | SPAN | {"unit": "dept", "sex": "sex", "patient": "mrn"}
    columns |= {"channels": {"HR": "pulse"}}
    tables = {} if facts == "rows" else {"admissions": "stays"}
    tables |= {"outcomes": "onsets"} if facts == "onsets" else {}
    monthly = read(tmp_path, "rows", columns=columns, **tables)
    whole = read_export(tmp_path, ROWS, STAYS, listed=True, columns=columns)
    assert_same(monthly, whole)
    assert monthly.scores.equals(whole.scores)
    assert cautions(monthly) == ""
