"""The steps in docs/architecture.md, followed as written on a copy of the workflow."""

import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward.paths import ROOT
from runs import copy_of_the_workflow, edited, estimates, export, pending, python, run

pytestmark = pytest.mark.slow
CONFIG = {
    "name": "small",
    "resamples": 50,
    "sites": {"north": {"path": "north.csv"}},
    "columns": {"admission": "csn", "time": "scored_at", "onset": "sepsis_at"},
    "models": {"vendor": {"kind": "given", "column": "risk", "threshold": 0.03}},
    "long_stays": {"hours": 40},
}


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    root, folder = (
        copy_of_the_workflow(tmp_path_factory.mktemp("code")),
        tmp_path_factory.mktemp("run"),
    )
    page, package = (ROOT / "docs/architecture.md").read_text(), root / "scripts/crossward"
    metric, question, section = re.findall(r"```python\n(.*?)```", page, re.S)
    measures = package / "questions/measures.py"
    measures.write_text(
        measures.read_text().replace("\nMEASURES = (", f"\n{metric}MEASURES = (QUIET,")
    )
    (package / "questions/long_stays.py").write_text(question)
    (package / "report/sections/long_stays.py").write_text(section)
    export(admissions=900).write_csv(folder / "north.csv")
    run(folder, CONFIG, root=root)
    return root, folder


def test_they_reach_the_estimates_and_the_report(extended):
    rows = pl.read_csv(extended[1] / "north.csv", try_parse_dates=True)
    others = rows.filter(pl.col("sepsis_at").is_null()).group_by("csn").agg(pl.col("risk").max())
    found = estimates(extended[1]).filter(model="vendor")
    quiet = found.filter(metric="quiet_share", analysis="burden")["estimate"].item()
    assert quiet == pytest.approx((others["risk"] < 0.03).mean())
    assert 0.5 < found.filter(metric="auroc_late")["estimate"].item() < 1
    page = (extended[1] / "results/small/report.html").read_text()
    assert "Non-cases left in peace" in page and "AUROC, late in a stay" in page


def test_they_reach_the_api(extended):
    root, folder = extended
    settings = {key: CONFIG[key] for key in CONFIG if key != "sites"}
    call = f"api.audit({{'north': pl.read_csv('north.csv')}}, curves=True, **{settings})"
    python(
        f"import polars as pl; from crossward import api; {call}.write_parquet('api')", folder, root
    )
    stored = pl.read_parquet(folder / "results/small/private/estimates.parquet")
    assert_frame_equal(pl.read_parquet(folder / "api"), stored)


def test_the_new_setting_reruns_its_question_alone(extended):
    root, folder = extended
    found = pending(folder, edited(CONFIG, {"long_stays.hours": 30}), root)
    assert found == {"long_stays/north/north/vendor", "compare", "verdict", "disclose", "report"}
