"""Exactly the jobs whose settings, inputs or code changed run again."""

import json
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward import api
from crossward.paths import ROOT
from runs import SMALL, edited, estimates, exported, pending, run

FINAL = {"gather", "verdict", "report", "replay"}
OWN, VENDOR, CLOCK = "move/own/both", "move/vendor/scores", "move/clock/scores"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A copy of the workflow, so that its code can be edited."""
    copy = tmp_path_factory.mktemp("workflow")
    for name in ("scripts", "workflow", "profiles", "envs", "resources"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("downloads"))
    shutil.copy(ROOT / "Snakefile", copy)
    return copy


@pytest.fixture(scope="module")
def done(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("run")
    run(folder, SMALL, root=root)
    return folder


def jobs(rules, *scorers):
    return {f"{rule}/{scorer}" for rule in rules.split() for scorer in scorers}


def test_a_second_run_does_nothing(done, root):
    assert pending(done, dict(reversed(SMALL.items())), root) == set()


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"limits.min_utility": 0.2}, {"verdict", "report"}),
        ({"families.vitals.label": "Vital signs"}, {"report"}),
        ({"models.own.threshold": 0.05}, jobs("thresholds case_mix remedies", OWN) | FINAL),
        ({"models.vendor.threshold": 0.05}, jobs("thresholds case_mix remedies", VENDOR) | FINAL),
        (
            {"sweep.thresholds": 50},
            jobs("thresholds", OWN, VENDOR) | {f"leakage/by_hour/{OWN}"} | FINAL,
        ),
        (
            {"alerts.mute": 4},
            jobs("thresholds remedies threshold_grid", OWN, VENDOR)
            | {f"thresholds/{CLOCK}"}
            | FINAL,
        ),
        ({"case_mix.trim": 0.05}, {"reweight/move"} | jobs("case_mix", OWN, VENDOR) | FINAL),
        (
            {
                "families.added": {"provenance": "context", "features": [{"transform": "age"}]},
                "boundaries.alone.families": ["vitals", "added"],
            },
            {"features/north/added", "features/south/added", "probe/alone/added"}
            | jobs("fit discrimination refit spread", "alone/logistic/added")
            | jobs("fit discrimination", "alone/boosted/added")
            | FINAL,
        ),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_an_edit_reruns_only_what_it_touches(done, root, edits, expected):
    assert pending(done, edited(SMALL, edits), root) == expected


@pytest.mark.parametrize(
    ("addition", "stale"), [("# a remark\n", set()), ("RIDGE = 2.0\n", {"reweight", "case_mix"})]
)
def test_imported_code_counts_but_not_its_comments(done, root, addition, stale):
    module = root / "scripts/crossward/stats/balance.py"
    before = module.read_text()
    module.write_text(before + addition)
    found = {job.split("/")[0] for job in pending(done, SMALL, root)}
    module.write_text(before)
    assert found - FINAL == stale


def test_scores_exported_and_read_back_give_the_same_estimates(done):
    private = done / "results/small/private"
    scores = pl.read_parquet(private / f"scores/fitted/{OWN}.parquet").filter(cohort=1)
    frame = exported(pl.read_parquet(private / "sites/south/admissions.parquet"), scores)
    fitted = estimates(done).filter(model="own", features="both", cohort="south", subgroup="all")
    threshold = fitted.filter(analysis="performance", policy="frozen", metric="threshold")
    given = api.audit(
        {"south": frame},
        resamples=SMALL["resamples"],
        outcome=SMALL["outcome"],
        columns={
            "admission": "csn",
            "time": "scored_at",
            "onset": "sepsis_at",
            "admitted": "admitted_at",
        },
        models={
            "m": {
                "kind": "given",
                "column": "risk",
                "probability": True,
                "threshold": threshold["estimate"].item(),
            }
        },
    ).filter(model="m")
    keys = ["analysis", "subgroup", "policy", "versus", "metric"]
    both = given.join(fitted, on=keys, nulls_equal=True).filter(
        pl.col("analysis").is_in(["performance", "burden", "calibration"]),
        pl.col("versus").ne_missing("clock"),  # the clock's threshold is picked at the source
    )
    assert {"auroc", "utility", "utility_gain", "lead_time", "brier"} <= set(both["metric"])
    for column in ("estimate", "low", "high"):
        assert both[column].to_list() == pytest.approx(both[f"{column}_right"].to_list())


@pytest.mark.parametrize("policy", ["frozen", "without_operational", "reestimated", "updated"])
def test_a_saved_policy_gives_the_scores_that_were_judged(done, policy):
    private = done / "results/small/private"
    hours = pl.read_parquet(private / "sites/south/hours.parquet")
    frame = hours.with_columns(pl.col("admission").cast(pl.String).str.zfill(6), time="hour")
    file = private / f"policies/{OWN}/south.{policy}.json"
    applied = api.apply(file, frame, columns={"channels": ["HR", "Temp", "Lactate"]})
    if policy in ("frozen", "without_operational"):
        scorer = OWN if policy == "frozen" else "move/own/without_operational"
        judged = pl.read_parquet(private / f"scores/fitted/{scorer}.parquet").filter(cohort=1)
    else:
        judged = pl.read_parquet(private / f"updates/{OWN}.parquet").filter(variant=policy)
    same = (applied["score"] - judged["score"]).abs() < 1e-9
    # The local third was judged out of fold, and so by other corrections.
    assert same.mean() == pytest.approx(2 / 3, abs=0.05) if "variant" in judged else same.all()
    threshold = json.loads(file.read_text())["threshold"]
    assert_frame_equal(applied.select(alert=pl.col("score") >= threshold), applied.select("alert"))


def test_the_run_records_what_made_it(done):
    record = (done / "results/small/run.json").read_text()
    assert pl.__version__ in record and '"resamples": 50' in record


def test_a_dry_run_works_before_anything_is_made(tmp_path, root):
    assert {"ingest/north", f"fit/{OWN}", "report"} <= pending(tmp_path, SMALL, root)
