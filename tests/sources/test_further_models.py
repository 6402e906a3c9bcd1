"""Every score counts for its own model, and for no other."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from crossward import api
from sources.exports import COLUMNS, SPAN, hospital, saved

STAYS, ROWS = hospital()
AT, ONSET = pl.col("at"), pl.col("onset_at")
STAYS = STAYS.with_columns(ONSET + pl.duration(minutes=40))
INSIDE = (pl.int_range(pl.len()).over("csn") - 4).is_between(0, 15)
FIRST = ROWS.filter(INSIDE).select("csn", "at", "risk", "pulse")
SECOND = ROWS.select("csn", AT + pl.duration(minutes=20), other="risk")
GIVEN = {name: {"kind": "given", "column": name, "threshold": 6} for name in ("risk", "other")}


def audited(folder, rows, models, *, listed, **site):
    saved(folder, stays=STAYS, second=SECOND)
    site |= {"admissions" if listed else "outcomes": str(folder / "stays.csv")}
    columns = COLUMNS | (SPAN if listed else {})
    models = {name: GIVEN[name] for name in models}
    return api.audit(rows, sites={"site": site}, columns=columns, models=models, resamples=20)


def own_rows(table, model):
    others = [name for name in GIVEN if name != model]
    own = table.filter(~pl.col("versus").is_in(others).fill_null(False), model=model)
    return own.sort(pl.all())


@pytest.mark.parametrize("listed", [False, True])
def test_a_further_table_counts_in_full_and_moves_no_other_model(tmp_path, listed):
    alone = audited(tmp_path, FIRST, ["risk"], listed=listed)
    both = audited(tmp_path, FIRST, GIVEN, listed=listed, predictions=str(tmp_path / "second.csv"))
    assert_frame_equal(own_rows(both, "risk"), own_rows(alone, "risk"))

    rows = SECOND.join(STAYS, "csn").filter((AT < ONSET).fill_null(True))
    rows = rows.filter(pl.col("out_at") >= AT) if listed else rows
    hour_ends = AT + pl.duration(minutes=40)
    label = (pl.duration(hours=6) >= ONSET - hour_ends).fill_null(False)
    found = own_rows(both, "other").filter(metric="auroc", subgroup="all", analysis="performance")[
        "estimate"
    ][0]
    assert found == pytest.approx(roc_auc_score(rows.select(label), rows["other"]))


def test_another_models_row_in_the_hour_of_onset_adds_no_hour(tmp_path):
    first = ROWS["csn", "at", "risk"]
    rows = pl.concat([first, SECOND], how="diagonal")
    alone, both = (
        audited(tmp_path, own, models, listed=True)
        for own, models in ((first, ["risk"]), (rows, GIVEN))
    )
    # The clock scores every row, and so has that hour.
    alone, both = (own.filter(pl.col("versus").ne_missing("clock")) for own in (alone, both))
    assert_frame_equal(own_rows(both, "risk"), own_rows(alone, "risk"))
