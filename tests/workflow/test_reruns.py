"""Exactly the jobs whose settings, inputs or code changed run again."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward import api, inline
from crossward.ledger import kept_as
from crossward.load import validated
from crossward.plan import Plan
from runs import SMALL, copy_of_the_workflow, edited, estimates, exported, pending, run

pytestmark = pytest.mark.slow
FINAL = {"compare", "verdict", "disclose", "report"}
RULED = FINAL | {"policies", "replay"}
HOME, AWAY = "move/north", "move/south"
OWN = "move/own/both"  # in the path of a policy


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return copy_of_the_workflow(tmp_path_factory.mktemp("workflow"))


@pytest.fixture(scope="module")
def done(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("run")
    run(folder, SMALL, root=root)
    return folder


def jobs(rules, places, *batches):
    return {f"{rule}/{at}/{own}" for rule in rules.split() for at in places for own in batches}


def at_the_rule(*batches):
    return jobs("freeze alerts", [HOME], *batches) | jobs(
        "alerts curves case_mix remedies", [AWAY], *batches
    )


def test_a_second_run_does_nothing(done, root):
    assert pending(done, dict(reversed(SMALL.items())), root) == set()


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"limits.min_utility": 0.2}, {"verdict", "disclose", "report"}),
        ({"families.vitals.label": "Vital signs"}, {"disclose", "report"}),
        ({"models.own.threshold": 0.05}, at_the_rule("own") | RULED),
        ({"models.vendor.threshold": 0.05}, at_the_rule("vendor") | FINAL | {"policies"}),
        (
            {"sweep.thresholds": 50},
            jobs("alerts", [HOME, AWAY], "own", "vendor") | {f"leakage/{HOME}/own"} | FINAL,
        ),
        (
            {"alerts.mute": 4},
            at_the_rule("own", "vendor")
            | jobs("alerts", [HOME, AWAY], "-rules")
            | {f"freeze/{HOME}/-rules"}
            | RULED,
        ),
        (
            {"case_mix.trim": 0.05},
            {f"reweighting/{AWAY}/-cohort"} | jobs("case_mix", [AWAY], "own", "vendor") | FINAL,
        ),
        (
            {
                "families.added": {"provenance": "context", "features": [{"transform": "age"}]},
                "boundaries.alone.families": ["vitals", "added"],
            },
            {"features/north/added", "features/south/added", "ranking/alone/north/added"}
            | jobs("fit", ["alone/north"], "logistic/added", "boosted/added")
            | jobs("score ranking probe refits spread", ["alone/south"], "added")
            | FINAL,
        ),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_an_edit_reruns_only_what_it_touches(done, root, edits, expected):
    assert pending(done, edited(SMALL, edits), root) == expected


@pytest.mark.parametrize(
    ("addition", "stale"), [("# a remark\n", set()), ("RIDGE = 2.0\n", {"reweighting", "case_mix"})]
)
def test_imported_code_counts_but_not_its_comments(done, root, addition, stale):
    module = root / "scripts/crossward/stats/balance.py"
    before = module.read_text()
    module.write_text(before + addition)
    found = {job.split("/")[0] for job in pending(done, SMALL, root)}
    module.write_text(before)
    assert found - RULED == stale


def test_scores_exported_and_read_back_give_the_same_estimates(done):
    private = done / "results/small/private"
    scores = pl.read_parquet(private / f"cohorts/{AWAY}/scores/own.parquet")
    scores = scores.select("admission", "hour", score="own/both")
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
        column = "own/both" if policy == "frozen" else "own/without_operational"
        judged = pl.read_parquet(private / f"cohorts/{AWAY}/scores/own.parquet")[column]
        assert ((applied["score"] - judged).abs() < 1e-9).all()
    else:
        kept = np.load(private / f"answers/updates/{AWAY}/own.npz")
        judged = kept[kept_as({"model": "own", "features": "both"}, policy)]
        # The local third was judged out of fold, and so by other corrections.
        assert ((applied["score"] - judged).abs() < 1e-9).mean() == pytest.approx(2 / 3, abs=0.05)
    threshold = json.loads(file.read_text())["threshold"]
    assert_frame_equal(applied.select(alert=pl.col("score") >= threshold), applied.select("alert"))


def test_the_run_records_what_made_it(done):
    record = (done / "results/small/run.json").read_text()
    assert pl.__version__ in record and '"resamples": 50' in record


def test_a_dry_run_works_before_anything_is_made(tmp_path, root):
    assert {"ingest/north", f"fit/{HOME}/own/both", "report"} <= pending(tmp_path, SMALL, root)


@pytest.mark.parametrize("boundary", ["move", "other"])
def test_a_further_target_does_not_fit_or_evaluate_the_source_again(done, root, boundary):
    west = {"simulate": SMALL["sites"]["south"]["simulate"] | {"seed": 3}}
    targets = {"move": ["south", "west"], "other": "west"}[boundary]
    edits = {"sites.west": west, f"boundaries.{boundary}": {"source": "north", "target": targets}}
    found = pending(done, edited(SMALL, edits), root) - RULED
    assert f"alerts/{boundary}/west/own" in found
    assert not [job for job in found if "/west" not in job]


def test_the_same_plan_in_memory_gives_the_same_estimates(done):
    plan = Plan(validated(SMALL, "test"))
    stored = pl.read_parquet(done / "results/small/private/estimates.parquet")
    assert_frame_equal(inline.estimates(plan, inline.scored(plan, {})), stored)
